"""`bluffsim.load`."""

from pathlib import Path
from typing import Any

from bluffsim.reports import saved
from bluffsim.reports.run import RunResult
from bluffsim.reports.saved_run import run_in
from bluffsim.reports.saved_solve import solve_in


def load(path: str | Path) -> Any:
    """Open a result that `--out` or `save` wrote, finished or not. It runs no code and reads no other file."""
    data = saved.read(path)
    return solve_in(data, path) if data.get("command") == "solve" else RunResult(run_in(data, path))
