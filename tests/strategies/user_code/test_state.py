"""The homes for what a strategy learns in a game."""

from dataclasses import dataclass, field

import numpy as np
import pytest

import bluffsim
from bluffsim import InputError, StrategyError
from bluffsim.analyses.setup import fingerprint
from bluffsim.sim.engine.match import Match
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.loading.loader import line_up

COUNTING = """
def doubt(view):
    view.memory[4999] += 1
    return view.memory[4999] + view.memory[0] + len(view.memory) == 5003 + view.me.seat
"""


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(source, name="bot.py"):
        (tmp_path / name).write_text(f"BASE = 'simple'\n{source}")
        return name

    return write


def calls(strategies, games=20, compile=False):
    """By seat and game."""
    rules = ruleset("multi-card")
    return Match(rules, line_up(strategies, rules, compile=compile)).play(1, range(games)).counts["calls"]


def test_a_large_memory_is_a_seats_own_and_starts_each_game_empty(write):
    """So each seat calls just once. 600 games need the lanes of a block more than once."""
    bot = write(f"MEMORY_SIZE = 5000\n{COUNTING}")
    assert np.all(calls([bot, "simple", bot, bot], 600, compile=True)[[0, 2, 3]] == 1)
    assert np.all(calls([bot, "simple", bot, bot])[[0, 2, 3]] == 1)


def test_each_strategy_has_the_memory_that_it_asked_for(write):
    sizes = {}

    def doubt(view):
        sizes[view.me.seat] = len(view.memory)
        return view.luck < 0.1

    large = write("from bluffsim.strategies.cheat.simple import play\nMEMORY_SIZE = 300")
    asked = [{"memory_size": "1k"}, {"memory_size": 5}, {}, {"base": large}]
    calls([bluffsim.Strategy(doubt, **{"base": "simple"} | each) for each in asked], 1)
    assert sizes == {1: 1000, 2: 128, 3: 128, 4: 300}


def test_too_little_memory_says_how_to_ask_for_more(write):
    with pytest.raises(StrategyError, match=r"size 128.*set MEMORY_SIZE"):
        calls(write(COUNTING))


def test_an_empty_history_is_explained(write):
    with pytest.raises(StrategyError, match="empty until the first turn is over"):
        calls(write("def doubt(view): return view.history[-1].called"))


@pytest.mark.parametrize("size", ["2**20", "0.5", "-1", "'plenty'"])
def test_a_wrong_size_of_memory(write, size):
    with pytest.raises(InputError, match=r"'bot\.py', MEMORY_SIZE"):
        calls(write(f"MEMORY_SIZE = {size}\n{COUNTING}"))


ONCE = """
class Once:
    def __init__(self, at=3):
        self.at, self.asked = at, []

    def doubt(self, view, step=1):
        self.asked.append(view.me.seat)
        assert len(set(self.asked)) == 1
        return self._is_time(step)

    def _is_time(self, step):
        return len(self.asked) in (self.at, self.at + step)
"""


@pytest.mark.parametrize(("options", "wanted"), [("", 2), (":step=0", 1), (":at=0", 1), (":at=0,step=0", 0)])
def test_a_class_is_made_afresh_for_each_seat_and_game(write, options, wanted):
    assert np.all(calls(write(ONCE) + options) == wanted)


def test_one_object_makes_all_of_a_seats_decisions():
    @dataclass
    class Parent:
        claimed: list = field(default_factory=list)

        def claim(self, view):
            self.claimed.append(view.turn)
            return view.truth

    class Child(Parent):
        BASE = "simple"

        def guess(self, view):
            assert self.claimed == [turn.turn for turn in view.history if turn.speaker == view.me.seat]
            return view.claim.believed

    result = bluffsim.run("open-season", strategy=[Child, "simple"], games=20, seed=1, compile=False, decisions=20)
    assert set(result.decisions["strategy"]) == {"Child", "simple"} and result.warnings == []
    assert not result.decisions.query("strategy == 'Child' and decision == 'claim'")["true_lie"].any()


def test_a_class_may_ask_for_memory(write):
    class Wide:
        BASE, MEMORY_SIZE = "simple", 500

        def doubt(self, view):
            return len(view.memory) != 500

    source = "class Wide:\n    MEMORY_SIZE = 500\n    def doubt(self, view): return len(view.memory) != 500"
    assert not calls([Wide, write(source)], 2).any()


def test_a_replay_tells_a_classs_game(write):
    table = {"variant": "multi-card", "strategy": write(ONCE), "seed": 1}
    rows = bluffsim.run(**table, games=2, rows=True, compile=False).rows
    assert f"after {rows['turns'][1]} turns" in str(bluffsim.replay(**table, game=2))


@pytest.mark.parametrize("edit", [("in (self.at,", "in (9, self.at,"), ("at, []", "at + 1, []")])
def test_every_method_is_in_the_fingerprint(write, edit):
    def fingerprint_of(source):
        rules = ruleset("multi-card")
        return fingerprint(line_up(write(f"{source}\nclass Heir(Once):\n    pass"), rules)[0], rules)

    assert fingerprint_of(ONCE) == fingerprint_of(ONCE) != fingerprint_of(ONCE.replace(*edit))


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (ONCE.replace("at=3", "at"), r"Once\(\) needs a default for 'at'"),
        (ONCE.replace("doubt", "dout"), "Did you mean 'doubt'"),
        (ONCE.replace("doubt", "guess"), "plays Dog Hat Donut"),
        (ONCE.replace("self, view, step=1", "view"), "must take self and the view"),
        (ONCE.replace("step=1", "at=1"), "Keep it in one"),
        (ONCE + ONCE.replace("Once", "Twice"), "STRATEGY = Once"),
        (f"{ONCE}\nSTRATEGY = Once(at=5)", "no brackets"),
        (f"{ONCE}\ndoubt = Once().doubt", "Give its class"),
    ],
)
def test_a_wrong_class(write, source, cause):
    with pytest.raises(InputError, match=cause):
        bluffsim.run(strategy=write(source), games=1)


def test_one_of_several_classes_is_named(write):
    assert np.all(calls(write(ONCE + ONCE.replace("Once", "Never").replace("=3", "=-9") + "STRATEGY = Never")) == 0)


def test_a_failure_in_making_it_is_told_with_its_line(write):
    with pytest.raises(StrategyError, match=r"(?s)ZeroDivisionError.*bot.py, line 5.*game 1, seat 2"):
        calls(write(ONCE.replace("at, []", "at / 0, []")))
