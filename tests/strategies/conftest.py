from pathlib import Path
from textwrap import dedent

import pytest

import bluffsim

HEAD = "import enum, math, numpy as np; from bluffsim.{game} import *; BASE = 'simple'"
VARIANTS = {"cheat": "multi-card:max_turns=60", "donut": "number-bluff"}


@pytest.fixture
def rows_of(tmp_path, monkeypatch):
    """Writes `bot.py` in an empty folder, with the source from its second line on, and plays it."""
    monkeypatch.chdir(tmp_path)

    def play(source, compile=True, game="cheat", options="", falls_back=False):
        if source is not None:
            Path("bot.py").write_text(f"{HEAD.format(game=game)}\n{dedent(source).strip()}\n")
        arguments = {"games": 6, "seed": 5, "rows": True, "threads": 1, "progress": False}
        arguments["require_compile"] = compile and not falls_back
        return bluffsim.run(VARIANTS[game], strategy=f"bot.py{options}", compile=compile, **arguments).rows

    return play
