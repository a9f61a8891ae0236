"""The game that a report on two variants tells. Each is checked against `replay`."""

from pathlib import Path

import pytest

import bluffsim
from bluffsim.analyses.balance.case import Case, play_items
from bluffsim.analyses.balance.changes import Change
from bluffsim.analyses.balance.example_game import example_game
from bluffsim.sim.engine.jobs.runner import Runner, ThreadPool
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.loading.loader import line_up

EXAMPLES = Path(__file__).parents[3] / "examples"
DICE = f"{EXAMPLES}/games/liars_dice.py"


def played(before, after):
    cases = [Case(rules, line_up(None, rules), 1, 10) for rules in map(ruleset, (before, after))]
    change = Change(*cases)
    with Runner(ThreadPool(1)) as runner:
        play_items([*(case.seats_item(range(200)) for case in cases), change.work_item(200)], runner)
    return change


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        ("number-bluff", "number-bluff:lives=2", "and is out"),
        ("number-bluff", "donut-round", "declares a Donut Round"),
        ("classic", "passing", "passes"),
        ("classic", "classic:jokers=2", "joker"),
        ("classic", f"classic+{EXAMPLES}/rules/soft_call.py", "By soft_call.py"),
        (DICE, f"{DICE}:dice=3", "total: 12"),
    ],
)
def test_the_game_is_typical_and_shows_the_new_rule(before, after, words):
    change = played(before, after)
    game = example_game(change)
    assert words in game.after[0].text
    assert change.after.turns(25).value <= game.endings[1].turns <= change.after.turns(75).value
    for variant, lines, ending in zip((before, after), (game.before, game.after), game.endings, strict=True):
        replay = bluffsim.replay(variant=variant, seed=1, game=game.number)
        assert (replay.turns, [f"seat {seat}" for seat in replay.winners]) == (ending.turns, ending.winners)
        told = set(zip(replay.lines.turn, replay.lines.text, strict=True))
        assert lines is None or {(line.turn, line.text) for line in (*game.shared, *lines)} <= told


def test_a_rule_that_is_dropped_is_shown_where_it_applied():
    assert "as the Judge" in example_game(played("judge", "number-bluff")).before[0].text


def test_a_change_that_alters_no_game_has_no_example():
    assert example_game(played("number-bluff", "number-bluff:forget=0.5")) is None
