"""Players with names, who keep their places while the first turn goes round."""

import json
import re
import shlex
from pathlib import Path

import pytest

import bluffsim
from bluffsim.analyses.scheduling.schedule import Schedule
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.loading.loader import line_up

FAMILY = {"Mum": "simple", "Zoë B": "random", "Joe": "random"}
TABLE = {"variant": "number-bluff", "players": 3, "strategy": FAMILY, "settings": {"lives": "1/4/2"}, "seed": 1}


@pytest.mark.parametrize(("variant", "key"), [("number-bluff", "lives"), ("classic", "deal")])
def test_neighbours_stay_and_a_handicap_follows_its_player(variant, key):
    rules = ruleset(variant, {key: "1/4/2"}, 3)
    matches = Schedule.of(rules, line_up(FAMILY, rules), 1, rotate_dealer=True).matches
    assert [([bot.label for bot in match.bots], getattr(match.ruleset.rules, key)) for match in matches] == [
        (["Mum", "Zoë B", "Joe"], (1, 4, 2)),
        (["Zoë B", "Joe", "Mum"], (4, 2, 1)),
        (["Joe", "Mum", "Zoë B"], (2, 1, 4)),
    ]


def test_each_persons_wins_are_those_of_the_same_tables_set_by_hand():
    result = bluffsim.run(**TABLE, rotate_dealer=True, games=300)
    people, lives, wins = list(FAMILY.items()), [1, 4, 2], dict.fromkeys(FAMILY, 0)
    for first in range(3):
        turned = {"strategy": dict(people[first:] + people[:first]), "settings": {"lives": (lives * 2)[first:][:3]}}
        rows = bluffsim.run(**TABLE | turned, fixed_seats=True, games=300, rows=True).rows
        for winner in rows["winning_strategy"][first::3]:
            wins[winner] += 1
    assert dict(zip(result.strategies["strategy"], result.strategies["wins"], strict=True)) == wins
    assert result.to_dict()["names"] == FAMILY
    assert "Mum plays simple; Zoë B and Joe play random." in str(result)


def test_players_with_no_names_are_told_apart_only_by_a_handicap():
    def labels(lives):
        table = TABLE | {"strategy": ["simple", "random"], "settings": {"lives": lives}}
        return list(bluffsim.run(**table, rotate_dealer=True, games=5).strategies["strategy"])

    assert labels("3/2/2") == ["simple", "random"]
    assert labels("2/3/2") == ["simple", "random #2", "random #3"]


def test_it_is_saved_resumed_and_replayed(tmp_path):
    whole, out = bluffsim.run(**TABLE, rotate_dealer=True, games=50, rows=True), tmp_path / "run.json"
    bluffsim.run(**TABLE, rotate_dealer=True, games=20, out=out)
    with pytest.raises(bluffsim.InputError, match="played with --rotate-dealer"):
        bluffsim.run(**TABLE, games=50, out=out, resume=True)
    bluffsim.run(**TABLE, rotate_dealer=True, games=50, out=out, resume=True)
    assert bluffsim.load(out).to_json() == whole.to_json()
    for row in whole.rows[:3].itertuples():
        for game in bluffsim.replay(out, game=row.deal), bluffsim.replay(**TABLE, rotate_dealer=True, game=row.deal):
            assert (game.winner, game.turns) == (row.winner, row.turns)
            assert json.loads(game.to_json())["line_up"] == [row.seat_1, row.seat_2, row.seat_3]
            assert f"{row.seat_1} claims" in str(game) and f"\n{row.winning_strategy} wins after" in str(game)


def test_the_command_in_a_rules_failure_finds_the_same_game(cli):
    rule = "def after_turn(table):\n    if table.starting_lives(1) == 4:\n        raise ValueError\n"
    Path("rule.py").write_text(rule)
    rules = "--variant number-bluff+rule.py --set lives=1/4/2 --no-compile"
    people = shlex.join(f"--strategy={name}={spec}" for name, spec in FAMILY.items())
    failure = cli(f"run {rules} --players 3 {people} --rotate-dealer --seed 1 --games 9").stderr
    again = cli(f"replay {rules} {re.search('same rules and: (.*)', failure)[1]}")
    assert "Seats: 1 Zoë B, 2 Joe, 3 Mum." in again.stdout and "ValueError" in again.stderr


def test_seats_cannot_be_both_fixed_and_rotated():
    with pytest.raises(bluffsim.InputError, match="Drop one"):
        bluffsim.run(**TABLE, rotate_dealer=True, fixed_seats=True)


def test_tune_keeps_the_name_and_says_the_strategy():
    few = {"variant": "number-bluff", "games": 2000, "seed": 1}
    tuned = bluffsim.tune("Mum=simple", against={"Ann": "random"}, **few)
    assert tuned.values and tuned.strategy.startswith("Mum=simple:") and "Ann plays random" in str(tuned)
    seated = bluffsim.run(strategy=tuned.strategy, **few)
    assert list(seated.strategies["strategy"]) == ["Mum"] and tuned.strategy[4:] in seated.to_csv()
