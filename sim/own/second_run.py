"""Whether a user's file comes out the same each time that it is run. As a program, this module runs it again.

Another process does that, where the clock, the order of a set and all random numbers are new, and nothing is written.
"""

import ast
import builtins
import io
import json
import linecache
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from bluffsim.sim.jit import cache
from bluffsim.sim.jit.program import Program
from bluffsim.sim.jit.reach import undecorated
from bluffsim.sim.own.classes import as_function, class_in
from bluffsim.sim.own.importing import run_file

Marks = dict[str, str]  # a digest of each variable that the decisions read, and of each decision

# A file that imports only these, and names none of those, need not be run again.
_STEADY = {"__future__", "bluffsim", "collections", "csv", "dataclasses", "enum", "fractions", "functools", "itertools"}
_STEADY |= {"json", "math", "numba", "numpy", "operator", "pathlib", "typing"}
_UNSTEADY = {"__import__", "datetime64", "eval", "exec", "frozenset", "hash", "id", "random", "set"}
_RUNS, _RUNS_SECONDS = 20, 1.0  # a coin may fall the same way twice
_PATIENCE = 120  # seconds
_WRITING = os.O_WRONLY | os.O_RDWR
_OUTWARD = ("os.exec", "os.fork", "os.remove", "os.rename", "os.system", "socket.connect", "sqlite3.", "subprocess.")


def what_varies(found: dict[str, Any], decisions: Sequence[str]) -> str | None:
    """The name of something that is another each time, given the variables that running the file left."""
    file = str(found.get("__file__") or "")
    if found.get("__name__") == "__main__" or not file.lower().endswith(".py") or _is_steady(Path(file), set()):
        return None
    here = _marks(found, decisions)
    key = cache.digest("steady", linecache.getlines(file), here)
    if cache.load(key):
        return None
    runs = _run_elsewhere(file, decisions)
    if runs and runs[0] != here and not _differing(runs):  # by chance, or only because that process is not this one?
        runs += _run_elsewhere(file, decisions)
    if not (name := _differing(runs)):
        cache.save(key, True)
    return name


def _is_steady(file: Path, seen: set[Path]) -> bool:
    seen.add(file)
    try:
        nodes = list(ast.walk(ast.parse("".join(linecache.getlines(str(file))))))
    except SyntaxError:
        return False
    imported = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    imported += [f"{node.module}.{a.name}" for node in nodes if isinstance(node, ast.ImportFrom) for a in node.names]
    named = {part for name in imported for part in name.split(".")}
    named |= {node.id for node in nodes if isinstance(node, ast.Name)}
    dots = (node for node in nodes if isinstance(node, ast.Attribute))
    named |= {node.attr for node in dots if not ast.unparse(node.value).endswith("dice")}
    if named & _UNSTEADY or any(isinstance(node, ast.Set | ast.SetComp) for node in nodes):
        return False
    beside = [file.with_name(f"{top}.py") for top in {name.partition(".")[0] for name in imported} - _STEADY]
    return all(other in seen or (other.is_file() and _is_steady(other, seen)) for other in beside)


def _marks(found: dict[str, Any], decisions: Sequence[str]) -> Marks:
    if cls := class_in(found, decisions, ""):
        found = found | {name: as_function(cls, name, "")[0] for name in decisions}
    programs = {name: Program(found[name]) for name in decisions}
    read = {name for program in programs.values() for name in program.own.names} | {"BASE"}
    data = {name: found[name] for name in sorted(read & found.keys()) if not callable(found[name])}
    defaults = {name: undecorated(found[name]) for name in decisions}
    data |= {name: (function, function.__defaults__, function.__kwdefaults__) for name, function in defaults.items()}
    return {name: _mark(thing) for name, thing in data.items()}


def _mark(thing: object) -> str:
    return Program(lambda: thing).fingerprint


def _differing(runs: Sequence[Marks]) -> str | None:
    return next(
        (name for first in runs[:1] for name in first if any(run.get(name) != first[name] for run in runs)), None
    )


def _run_elsewhere(file: str, decisions: Sequence[str]) -> list[Marks]:
    """Nothing, if it cannot be run there."""
    request = {"file": file, "decisions": list(decisions), "argv": sys.argv, "not_before": time.time() + 1}
    path = os.pathsep.join(str(folder) or "." for folder in sys.path)
    with suppress(OSError, ValueError, subprocess.SubprocessError):
        done = subprocess.run(
            [sys.executable, "-B", "-P", "-m", __name__],
            input=json.dumps(request).encode(),
            capture_output=True,
            timeout=_PATIENCE,
            env=os.environ | {"PYTHONPATH": path, "PYTHONBREAKPOINT": "0", "MPLBACKEND": "agg"},
        )
        return list(json.loads(done.stdout))
    return []


def _leave_no_trace() -> None:
    """The file has run once, and must not write its files again, or send anything. This is no sandbox."""
    usual = io.open

    def open_to_read(file: Any, mode: str = "r", *more: Any, **options: Any) -> Any:
        writes = set(mode) & set("wax+") and not isinstance(file, int)
        return usual(os.devnull if writes else file, mode.replace("x", "w"), *more, **options)

    def refuse(event: str, given: tuple[Any, ...]) -> None:
        writes = event == "open" and given[2] & _WRITING and given[0] != os.devnull and not isinstance(given[0], int)
        if writes or event.startswith(_OUTWARD):
            raise PermissionError(event)

    builtins.open = io.open = open_to_read
    sys.addaudithook(refuse)


def _run_here(file: str, decisions: Sequence[str], argv: list[str], not_before: float) -> None:
    answer = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # for what the file prints
    sys.argv = argv
    time.sleep(max(not_before - time.time(), 0))  # a seed is often the clock's whole seconds
    _leave_no_trace()
    runs, deadline = list[Marks](), time.monotonic() + _RUNS_SECONDS
    while len(runs) < _RUNS and time.monotonic() < deadline and not _differing(runs):
        runs.append(_marks(vars(run_file(file)), decisions))
    with answer:
        json.dump(runs, answer)
    os._exit(0)  # whatever threads it has started


if __name__ == "__main__":
    _run_here(**json.load(sys.stdin))
