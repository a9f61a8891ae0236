"""Finds the templates of strategies, rules and games, and writes one to a user's file, for `bluffsim new`."""

import os
from importlib.resources import files
from pathlib import Path

from bluffsim.sim.errors import InputError
from bluffsim.sim.util.files import check_writable, write_file
from bluffsim.sim.util.text import quoted

_EXAMPLES = {"strategy": "my_bot.py", "rule": "my_rule.py", "game": "my_game.py"}


def template(package: str, kind: str) -> str:
    """Return the text of a "strategy", a "rule" or a "game" that comes with a package of strategies."""
    return files(f"bluffsim.strategies.{package}.templates").joinpath(f"{kind}.py").read_text(encoding="utf-8")


def write_template(path: str, kind: str, text: str) -> None:
    what = f"{kind} file"
    if Path(path).suffix.lower() != ".py":
        raise InputError(f"A {what}'s name must end in .py, as {_EXAMPLES[kind]}: not {quoted(path)}.")
    if Path(path).stem in ("bluffsim", "numba", "numpy"):
        raise InputError(f"A file named {quoted(path)} would hide the package of that name. Choose another name.")
    if os.path.lexists(file := check_writable(path, what)):
        raise InputError(f"{quoted(path)} already exists, and is left as it is. Choose another name.")
    write_file(file, text.encode())
