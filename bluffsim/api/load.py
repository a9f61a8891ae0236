"""`bluffsim.load`."""

from pathlib import Path
from typing import Any

from bluffsim.reports import saved
from bluffsim.reports.run import RunResult
from bluffsim.reports.saved_run import run_in


def load(path: str | Path) -> Any:
    """Open a result that `--out` or `save` wrote, finished or not. It runs no code and reads no other file."""
    return RunResult(run_in(saved.read(path), path))
