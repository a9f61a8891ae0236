"""The file that `bluffsim new` writes: each game's `_starter.py`, or its `_starter_rule.py`."""

from importlib.resources import files
from pathlib import Path

from bluffsim.sim.errors import InputError
from bluffsim.sim.files import check_writable
from bluffsim.sim.rules.game import Game
from bluffsim.sim.text import quoted


def write_starter(path: str, game: Game, *, rule: bool) -> None:
    what, example = ("rule file", "my_rule.py") if rule else ("strategy file", "my_bot.py")
    if Path(path).suffix.lower() != ".py":
        raise InputError(f"A {what}'s name must end in .py, as {example}: not {quoted(path)}.")
    if Path(path).stem in ("bluffsim", "numba", "numpy"):
        raise InputError(f"A file named {quoted(path)} would hide the package of that name. Choose another name.")
    text = (
        files(f"bluffsim.strategies.{game.name}").joinpath("_starter_rule.py" if rule else "_starter.py").read_bytes()
    )
    try:
        with check_writable(path, what).open("xb") as stream:
            stream.write(text)
    except FileExistsError:
        raise InputError(f"{quoted(path)} already exists, and is left as it is. Choose another name.") from None
    except OSError as error:
        raise InputError(f"The {what} {quoted(path)} cannot be written: {error.strerror}.") from None
