"""A player learns a game file from its facts alone.

Another CPU learns another player from the same seed, so each bound is well clear of what was measured.
"""

import json
from pathlib import Path

import numpy as np
import pytest

import bluffsim
from benchmarks import liars_dice
from bluffsim.analyses.training.ppo import initial_state
from bluffsim.analyses.training.trainer import Trainer, TrainingBudget
from bluffsim.sim.engine.jobs.runner import Progress
from bluffsim.sim.engine.match import Match
from bluffsim.sim.errors import IncompatibleError, InputError
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.learned import model_store, pilot
from bluffsim.strategies.learned.player_file import read_player
from bluffsim.strategies.loading.loader import load

# Each decision has one right answer, and the seats that give the most right answers win together.
QUIZ = """
    PLAYERS = [3]

    def game(table, most=5):
        scores = [0, 0, 0]
        for seat in table.seats:
            die = table.dice.below(6)
            cards = [table.dice.below(4) for _ in range(1 + table.dice.below(most))]
            copied = table.ask(seat, "copy", [50, 40, 30, 20, 10, 0], die=die) == 10 * die
            counted = table.ask(seat, "count", [False, True], cards=cards) == (3 in cards)
            table.measure("copied", copied)
            table.measure("counted", counted)
            scores[seat - 1] = int(copied) + int(counted)
        return [seat for seat in table.seats if scores[seat - 1] == max(scores)]
"""
NEAREST = """
    PLAYERS = [2]

    def game(table):
        misses = [abs(table.ask(seat, "guess", range(-100, 100), noise=table.dice.random()) - 37) for seat in (1, 2)]
        table.measure("right", misses[0] == 0)
        return 1 if misses[0] + table.dice.random() < misses[1] + 0.5 else 2
"""
# Seat 1 may take the win alone on the toss of a coin, or share it with everybody for certain.
SHARE = """
    PLAYERS = [3]

    def game(table):
        if table.ask(1, "share", [False, True]):
            return [1, 2, 3]
        return [1 + table.dice.below(2)]
"""
WIDE = """
    def game(table):
        options = [table.dice.below(2**30) * table.dice.below(2**22) - 2**50 for _ in range(40)]
        taken = table.ask(1, "pick", options + [7, 7], many=[0.5] * 2000, far=-1e15 * table.dice.random())
        table.measure("place", sorted(options + [7]).index(taken))
        return 1
"""


@pytest.fixture(autouse=True)
def short_pilot(monkeypatch):
    monkeypatch.setattr(pilot, "_ASKS", 1000)


def learned(rules, rounds, start=None):
    return Trainer(rules, start or initial_state(rules), [], 1, TrainingBudget(rounds=rounds)).train(None, Progress())


def mean_measures(rules, player, games=2000):
    rows = Match(rules, [player.bot] * rules.rules.players).play(1, range(games))
    return {name: sums.sum() / counts.sum() / 1e6 for name, (sums, counts) in rows.measures.items()}


def test_it_learns_from_numbers_and_lists_compiled_or_not(write):
    rules = ruleset(write(QUIZ))
    player = learned(rules, 25).player
    assert min(mean_measures(rules, player).values()) > 0.8  # an untrained one has 17% and 50%
    assert mean_measures(rules.uncompiled(), player, 30) == mean_measures(rules, player, 30)


def test_it_finds_one_option_among_200(write):
    rules = ruleset(write(NEAREST))
    assert mean_measures(rules, learned(rules, 50).player)["right"] > 0.6


def test_a_shared_win_is_worth_a_whole_win(write):
    rules = ruleset(write(SHARE))
    rows = Match(rules, [learned(rules, 25).player.bot] * 3).play(1, range(1000))
    assert rows.won(3)[2].mean() > 0.8  # with a third of a win each, it would toss the coin


def test_any_option_can_be_taken_whatever_the_pilot_saw(write):
    rules = ruleset(write(WIDE), compile=False)
    narrow = initial_state(ruleset(write(WIDE.replace("2**30", "2").replace("2**22", "2"), "narrow.py"))).player
    for player in (initial_state(rules).player, narrow):
        rows = Match(rules, [player.bot] * 4).play(1, range(300))
        assert len(np.unique(rows.measures["place"][0, -1])) > 30


def test_liars_dice_nears_its_value_and_leaves_little_to_gain():
    rules = ruleset(str(liars_dice.GAME), players=2)
    start = initial_state(rules)
    player = learned(rules, 40, start).player
    first_seat, gain = liars_dice.exact_figures(player)
    assert first_seat == pytest.approx(liars_dice.PERFECT, abs=0.04)
    assert 0 < gain < 0.15  # 0.39 before training
    played = Match(rules, [player.bot] * 2).play(1, range(40_000))
    assert played.won(2)[0].mean() == pytest.approx(first_seat, abs=0.01)  # four standard errors


def test_learn_saves_a_player_that_plays_resumes_and_fits_only_its_rules(write, crib_sheets):
    result = bluffsim.learn(write(QUIZ), games=10_000, seed=1, out="player.json", progress=False)
    assert set(result.matches["opponent"]) == {"random"} and "When you are asked “copy”" in str(result)
    by_file, by_name = (
        bluffsim.run("my_game.py", strategy=s, games=200, seed=1) for s in ("player.json", result.strategy)
    )
    assert by_file.to_dict()["seats"] == by_name.to_dict()["seats"]
    assert bluffsim.learn("my_game.py", games=1, out="player.json", resume=True, progress=False).games > result.games
    with pytest.raises(IncompatibleError, match=r"other rules \(the difference: most\)"):
        bluffsim.run("my_game.py:most=6", strategy="player.json")
    with pytest.raises(IncompatibleError, match=r"other rules \(the difference: my_game.py\)"):
        bluffsim.run(write(QUIZ.replace("10 * die", "die")), strategy="player.json")
    Path("my_game.py").unlink()
    assert list(read_player(Path("player.json")).layouts) == ["copy", "count"]


@pytest.mark.parametrize(
    ("change", "message"),
    [({"edges": [1, 0]}, "at layouts"), ({"one_hots": 500}, "too many features"), ({"unit": 2}, "its name stands for")],
)
def test_a_damaged_layout_is_refused(write, change, message):
    model_store.write_player(initial_state(ruleset(write(QUIZ))).player, path := Path("player.json"))
    data = json.loads(path.read_text())
    data["player"]["layouts"]["copy"]["facts"]["die"] |= change
    path.write_text(json.dumps(data))
    with pytest.raises(InputError, match=message):
        read_player(path)


def test_a_stored_player_plays_the_same_games_on_every_machine():
    rules = ruleset(str(liars_dice.GAME), players=2)
    rows = Match(rules, [load(str(Path(__file__).with_name("liars_dice_player.json")), rules)] * 2).play(1, range(2000))
    assert (rows.turns.sum(), rows.winner.sum()) == (6423, 1056)


def test_exploit_trains_a_best_response(write, crib_sheets):
    result = bluffsim.exploit("random", variant=write(QUIZ), games=150_000, seed=1, progress=False)
    assert result.exploiter.startswith("learned-") and result.gain.low > 0.2
    assert set(result.crib_sheet["decision"]) == {"copy", "count"} and "how they play" not in str(result)
