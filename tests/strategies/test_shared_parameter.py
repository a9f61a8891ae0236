"""Two decisions may have a parameter of one name, with two defaults. Setting it sets both."""

import inspect
from pathlib import Path

import pytest

import bluffsim
from bluffsim.analyses.tuning.cma_search import _without
from bluffsim.analyses.tuning.search_space import relabelled
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.loading.loader import load


def claim(view, nerve=0.9, idle=1):
    return view.truth if view.luck < nerve else view.lies.pick(view.dice)


def guess(view, nerve=0.1):
    return view.claim.believed if view.luck < nerve else view.claim.answers.pick(view.dice)


@pytest.fixture(autouse=True)
def bot_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("bot.py").write_text("\n".join(map(inspect.getsource, (claim, guess))))


def run(strategy, **more):
    given = {"games": 10, "seed": 1, "out": "r.json", "progress": False} | more
    return bluffsim.run("number-bluff", strategy=[strategy, "simple"], **given)


@pytest.mark.parametrize(
    ("played", "given"),
    [
        ("bot.py", "bot.py"),
        ("bot.py", "bot.py:nerve=0.5"),
        ("bot.py:nerve=0.9", "bot.py"),
        ("bot.py:nerve=0.3", "bot.py"),
        (bluffsim.Strategy(claim, guess), bluffsim.Strategy(claim, guess)),
        (bluffsim.Strategy(claim, guess, parameters={"nerve": 0.9}), bluffsim.Strategy(claim, guess)),
    ],
)
def test_a_saved_result_replays_as_it_was_played(played, given):
    rows = run(played, rows=True).rows
    games = [bluffsim.replay("r.json", strategy=given, game=game) for game in rows["deal"]]
    assert [[game.winner, game.turns] for game in games] == rows[["winner", "turns"]].to_numpy().tolist()


def test_resuming_needs_both_values():
    run("bot.py")
    with pytest.raises(bluffsim.InputError, match=r"nerve of 'bot.py', in guess\(\), was 0.1 and is now 0.9"):
        run("bot.py:nerve=0.9", games=20, resume=True)
    assert run("bot.py", games=20, resume=True).to_json() == run("bot.py", games=20, out=None).to_json()


def test_a_search_labels_and_takes_back_what_it_sets():
    rules = ruleset("number-bluff")
    start = load("bot.py", rules)
    tuned = start.set_to({"nerve": 0.9, "idle": 2})
    assert relabelled(tuned, start).label == "bot.py:nerve=0.9,idle=2"
    back = _without(tuned, "nerve", start)
    assert (back.values_of("nerve"), relabelled(back, start).label) == ([0.9, 0.1], "bot.py:idle=2")
