"""Copies a game's `templates/strategy.py` or `templates/rule.py` to a user's file, for `bluffsim new`."""

import os
from importlib.resources import files
from pathlib import Path

from bluffsim.sim.core.game import Game
from bluffsim.sim.errors import InputError
from bluffsim.sim.util.files import check_writable, write_file
from bluffsim.sim.util.text import quoted


def write_template(path: str, game: Game, *, rule: bool) -> None:
    what, example = ("rule file", "my_rule.py") if rule else ("strategy file", "my_bot.py")
    if Path(path).suffix.lower() != ".py":
        raise InputError(f"A {what}'s name must end in .py, as {example}: not {quoted(path)}.")
    if Path(path).stem in ("bluffsim", "numba", "numpy"):
        raise InputError(f"A file named {quoted(path)} would hide the package of that name. Choose another name.")
    text = (
        files(f"bluffsim.strategies.{game.name}.templates").joinpath("rule.py" if rule else "strategy.py").read_bytes()
    )
    if os.path.lexists(file := check_writable(path, what)):
        raise InputError(f"{quoted(path)} already exists, and is left as it is. Choose another name.")
    write_file(file, text)
