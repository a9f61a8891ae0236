"""A worker plays a game file that it does not have."""

import shutil
from pathlib import Path

import pytest

import bluffsim
from tests.processes import ROOT


def test_a_worker_plays_the_same_games_of_a_game_file(shared, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "examples" / "games" / "number_bluff.py", "mine.py")
    Path("bot.py").write_text("def guess(view):\n    return 0 if view.claim > 6 else 1\n")
    arguments = {"strategy": ["bot.py", "random"], "games": 3000, "seed": 1, "require_compile": True, "rows": True}
    here, there = (bluffsim.run("mine.py:lives=2", scheduler=where, **arguments) for where in (None, shared.client))
    assert there.to_dict()["seats"] == here.to_dict()["seats"] and there.rows.equals(here.rows)


def test_a_mistake_in_a_games_function_comes_back_with_its_line(shared):
    def game(table):
        return table.ask(1, "pick", range(1, 1 + table.dice.below(50)))

    with pytest.raises(bluffsim.RunError, match=r"(?s)failed: it .*line \d+:\n    return table.ask"):
        bluffsim.run(game, games=100, seed=1, compile=False, scheduler=shared.client)
