"""A later release may keep more counts than the one that saved a result. It then plays the saved games again."""

from functools import partial
from pathlib import Path

import numpy as np
import pytest

import bluffsim
from bluffsim.analyses.balance.case import Case
from bluffsim.reports import checkpointer
from bluffsim.sim.engine.jobs import runner
from bluffsim.sim.games.donut import GAME

USUAL = {"variant": "number-bluff", "seed": 1, "threads": 1, "progress": False}
COMMANDS = {
    "run": partial(bluffsim.run, strategy="simple", **USUAL),
    "compare": partial(bluffsim.compare, "simple", "random", **USUAL),
    "sweep": partial(bluffsim.sweep, vary={"lives": [1, 2]}, strategy="simple", **USUAL),
}
MORE = {
    "sum": lambda tally, units: tally.add("units", [len(units)]),
    "histogram": lambda tally, units: tally.count("remainders", np.array(units, int) % 3),
}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def upgrade(monkeypatch):
    """Makes every job add more to its tally."""

    def keep_more(add, timed=runner.timed):
        def with_more(job, units):
            tally, seconds = timed(job, units)
            add(tally, units)
            return tally, seconds

        monkeypatch.setattr(runner, "timed", with_more)

    return keep_more


def resumes_as_unbroken(command):
    return command(out="r.json", games=2000, resume=True).to_json() == command(games=2000).to_json()


@pytest.mark.parametrize("more", MORE)
@pytest.mark.parametrize("games", [100, 1500])
@pytest.mark.parametrize("name", COMMANDS)
def test_more_tallies(name, games, more, upgrade):
    COMMANDS[name](out="r.json", games=games)
    upgrade(MORE[more])
    assert resumes_as_unbroken(COMMANDS[name])


def test_a_longer_sum(upgrade):
    COMMANDS["run"](out="r.json", games=1500)
    upgrade(lambda tally, units: tally.add("games", [0, 0, len(units)]))
    assert resumes_as_unbroken(COMMANDS["run"])


def test_another_rate(monkeypatch):
    rates = type(GAME).rates_under
    with monkeypatch.context() as earlier:
        earlier.setattr(type(GAME), "rates_under", lambda game, rules: rates(game, rules)[1:])
        fewer = COMMANDS["run"](out="r.json", games=1500)
    assert len(fewer.rates) < len(COMMANDS["run"](games=1).rates)
    assert bluffsim.load("r.json").seats.equals(fewer.seats)
    assert bluffsim.replay("r.json", game=3).turns
    assert resumes_as_unbroken(COMMANDS["run"])


def test_more_games_to_measure_a_point_by(monkeypatch):
    COMMANDS["sweep"](out="r.json", games=100)
    parts = Case.work_items_for
    monkeypatch.setattr(Case, "work_items_for", lambda case, *given: [*parts(case, *given), case.comebacks_item(10)])
    assert resumes_as_unbroken(COMMANDS["sweep"])


def test_the_file_is_kept_until_its_games_have_been_played_again(upgrade, monkeypatch):
    def ctrl_c(tally, units):
        MORE["sum"](tally, units)
        if 4999 in units:
            raise KeyboardInterrupt

    before = COMMANDS["run"](out="r.json", games=5000).to_json()
    monkeypatch.setattr(checkpointer, "FIRST_SAVE_SECONDS", 0)
    upgrade(ctrl_c)
    with pytest.raises(KeyboardInterrupt):
        COMMANDS["run"](out="r.json", games=6000, resume=True)
    assert Path("r.json").read_text() == before
