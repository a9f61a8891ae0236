"""Defines `bluffsim.load`, which opens a saved result. The command `show` calls it."""

from pathlib import Path
from typing import Any

from bluffsim.reports.common.result import Result
from bluffsim.reports.results.loaded import SavedResult
from bluffsim.reports.results.run import RunResult
from bluffsim.reports.results.solve import SolveResult
from bluffsim.reports.storage import result_file
from bluffsim.reports.storage.checkpoints import run_in
from bluffsim.reports.storage.solution import solution_in


def load(path: str | Path) -> Any:
    """Open a result that `--out` or `save` wrote, finished or not. It runs no code and reads no other file.

    A result of `run` or `solve` is restored in full. Any other prints as it did and has each key of its JSON as an
    attribute, with its tables as DataFrames, but cannot draw a chart.
    """
    result = _result_in(result_file.read(path), path)
    result._loaded_from = str(Path(path).expanduser().absolute())
    return result


def _result_in(data: dict[str, Any], path: str | Path) -> Result:
    if data.get("command") == "run":
        return RunResult(run_in(data, path))
    solution = solution_in(data, path) if data.get("command") == "solve" else None
    with result_file.reading(path):
        result_file.verify_checksum(data)
        return SolveResult(*solution) if solution else SavedResult(data)
