"""Reads and validates a saved result's JSON, and decides whether an existing file may be replaced.

`load` and the checkpoint readers call it. A result is only ever data: no code is run, and no path that it names is
read.
"""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from bluffsim.analyses.setup import Setup, StrategyRecord
from bluffsim.reports.storage.own_files import is_own_output
from bluffsim.sim.core.game_file import saved_game
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.jobs.tally import Tally
from bluffsim.sim.errors import InputError
from bluffsim.sim.util.files import read_text
from bluffsim.sim.util.output_guard import untracked_reads
from bluffsim.sim.util.text import quoted
from bluffsim.sim.version import FORMAT, VERSION

MAX_BYTES = 250_000_000
_MOVE_IT = "Choose another name, or move that file."
_STRATEGIES = {"player": "learn", "policy": "solve"}  # the keys that make a result a strategy, and who writes each
_NO_RESUME = ("solve", "report")  # if partial, these are simply made again, as is a search with --want

Count = Annotated[int, Field(ge=0, lt=2**63)]


class SavedModel(BaseModel):
    """The base of the models that validate parts of a saved file."""

    model_config = ConfigDict(allow_inf_nan=False, defer_build=True)


class _Histogram(SavedModel):
    values: list[Annotated[int, Field(ge=-1, lt=2**31)]]
    counts: list[Count]


class SavedTally(SavedModel):
    sums: dict[str, list[int]]
    histograms: dict[str, _Histogram]

    def tally(self) -> Tally:
        counts = {name: dict(zip(h.values, h.counts, strict=True)) for name, h in self.histograms.items()}
        return Tally(self.sums, {name: Counter(histogram) for name, histogram in counts.items()})


class SavedSetup(SavedModel):
    version: str
    variant: str
    game: str
    rules: dict[str, Any]
    seed: Annotated[int, Field(ge=0, lt=2**64)]

    def setup(self, strategies: list[StrategyRecord]) -> Setup:
        game = saved_game(self.game, self.rules)
        ruleset = Ruleset(self.variant, game, game.rules.saved(self.rules))
        return Setup(ruleset, tuple(strategies), self.seed, self.version)


def read(path: str | Path) -> dict[str, Any]:
    """Return the JSON of any command's result. Raise `InputError` if it is damaged or in a newer format."""
    if not isinstance(path, str | Path):
        raise InputError(f"A result file is given by its path, not as {quoted(path)}.")
    name = f"The result file {quoted(path)}"
    text = read_text(path, "result file", MAX_BYTES, is_source=False)
    try:
        data = json.loads(text, parse_constant=_reject_constant)
    except (ValueError, RecursionError):
        raise InputError(f"{name} is damaged, or is no result: it is {'not JSON' if text else 'empty'}.") from None
    if not isinstance(data, dict) or type(data.get("format")) is not int or data["format"] < 1:
        raise InputError(f"{name} is damaged, or was not saved by bluffsim: it has no format number.")
    if data["format"] > FORMAT:
        raise InputError(
            f"{name} is in format {data['format']}, which is newer than bluffsim {VERSION} reads ({FORMAT}). "
            "Upgrade bluffsim to open it."
        )
    return data


def check_command(data: Mapping[str, Any], path: str | Path, command: str) -> None:
    if data.get("command", command) != command:
        raise InputError(f"The result file {quoted(path)} is from {quoted(data['command'])}, not from '{command}'.")


def _reject_constant(word: str) -> None:
    raise ValueError(word)


@contextmanager
def reading(path: str | Path) -> Iterator[None]:
    """Turn any error in interpreting a file's data into an `InputError` that says the file is damaged."""
    try:
        yield
    except ValidationError as errors:
        error = errors.errors()[0]
        raise _damaged(path, f"{'.'.join(map(str, error['loc']))}: {error['msg'].lower()}") from None
    except KeyError as error:
        raise _damaged(path, f"{error} is missing") from None
    except (ArithmeticError, IndexError, RecursionError, TypeError, ValueError) as error:
        raise _damaged(path, str(error)) from None


def _damaged(path: str | Path, cause: str) -> InputError:
    return InputError(f"The result file {quoted(path)} is damaged: {cause[:300].rstrip('.')}.")


def with_checksum(data: Mapping[str, Any]) -> dict[str, Any]:
    """Return the data with a checksum added, so that a changed digit is not taken for games played."""
    return {**data, "checksum": _checksum(data)}


def verify_checksum(data: Mapping[str, Any]) -> None:
    if data["checksum"] != _checksum(data):
        raise ValueError("its contents do not match its checksum")


def _checksum(data: Mapping[str, Any]) -> str:
    """Return a checksum that stays the same if another program reorders the keys or writes 1.0 as 1."""
    covered = {key: value for key, value in data.items() if key not in ("checksum", "version", "policy", "player")}
    text = re.sub(r"\.0(?=[,\]}])", "", json.dumps(covered, sort_keys=True, separators=(",", ":")))
    return hashlib.sha256(text.encode()).hexdigest()[:24]


@untracked_reads()
def check_replaceable(path: Path, remedy: str = _MOVE_IT, *, command: str | None = None) -> None:
    """Raise `InputError` unless the path is free, an empty file, or a finished output of bluffsim's.

    `remedy` is the advice for a run that could be resumed. A player or a policy is replaced only if `command`,
    whose result is to be written, is the one that makes such files.
    """
    if not path.is_file() or not path.stat().st_size or is_own_output(path):
        return
    try:
        data = read(path)
    except InputError as error:
        if path.suffix.lower() == ".json":
            raise InputError(f"{error} It was left as it is. {_MOVE_IT}") from None
        data = {}
    cannot = f"{quoted(path)} cannot be written"
    if "command" not in data:
        raise InputError(f"{cannot}: that would replace a file that you made or edited. {_MOVE_IT}")
    if data.get("partial") and data["command"] not in _NO_RESUME and "want" not in data:
        raise InputError(f"The result file {quoted(path)} holds an unfinished run. {remedy}")
    for key, writer in _STRATEGIES.items():
        if key in data and command != writer:
            raise InputError(f"{cannot}: it holds a {key}, which only `{writer}` replaces. {_MOVE_IT}")


def free_name(file: Path, label: str = "partial") -> Path:
    """Return the path itself or, if that exists, an unused name beside it such as `result.partial2.json`."""
    others = (file.with_stem(f"{file.stem}.{label}{number if number > 1 else ''}") for number in count(1))
    return next(other for other in others if not other.exists()) if file.exists() else file
