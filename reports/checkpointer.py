"""Saves a result while it grows, so that an interruption loses a few seconds of work at most.

`run`, `compare`, `sweep` and `learn` each pass their `out`, `resume` and `overwrite` to a `Checkpointer`.
"""

import time
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, TypeVar

from bluffsim.analyses.execution.resumable import ReplayMismatchError
from bluffsim.reports.common.result import Result
from bluffsim.reports.storage import result_file
from bluffsim.sim.errors import InputError, Interrupted, RunError
from bluffsim.sim.util.files import FileInUseError, check_writable, write_file
from bluffsim.sim.util.output_guard import untracked_reads
from bluffsim.sim.util.streams import print_stderr
from bluffsim.sim.util.text import quoted

R = TypeVar("R", bound=Result)
T = TypeVar("T")

FIRST_SAVE_SECONDS, SAVE_SECONDS = 0.5, 3.0
SAVING_SHARE = 0.1  # of the time, at most: a large result is saved less often
_RESUME_HINT = "The same command with --resume (resume=True) carries on"


class Checkpointer:
    """Checks the result file, reads any checkpoint in it, and saves to it.

    `earlier` is the JSON to resume from. It is None for a new run, and for one that was killed before its first save.
    """

    def __init__(
        self, out: str | Path | None, resume: bool, overwrite: bool, progress: bool, *, command: str | None = None
    ) -> None:
        if resume and overwrite:
            raise InputError("--resume and --overwrite contradict each other. Choose one.")
        if resume and out is None:
            raise InputError("--resume needs --out FILE (out=), the result to carry on from.")
        self.path = None if out is None else check_writable(out, "result file")
        self.earlier: dict[str, Any] | None = None
        if self.path and resume and self.path.exists():
            with untracked_reads():
                self.earlier = result_file.read(self.path)
        elif self.path and not overwrite:
            remedy = f"{_RESUME_HINT} with it; --overwrite (overwrite=True) discards it."
            result_file.check_replaceable(self.path, remedy, command=command)
        if resume and self.earlier is None and progress:
            print_stderr(f"There is no {quoted(out)} to resume, so this starts from the first game.")

    def earlier_as(self, read: Callable[[dict[str, Any], Path], T]) -> T | None:
        """Return the checkpoint as `read` parses it, or None if there is nothing to resume."""
        return read(self.earlier, self.path) if self.path and self.earlier else None

    def refuse(self, differences: Sequence[str]) -> None:
        """Raise `InputError` if there are any differences between the saved run and the one now asked for."""
        if differences:
            raise InputError(f"{quoted(self.path)} cannot be resumed: {'; '.join(differences)}. It is unchanged.")

    def run(self, steps: Generator[bool, None, None], result: Callable[[], R | None]) -> R:
        """Run `steps` to the end, saving periodically, and return the final result.

        A step that yields true is saved at once. `result` returns the result of the games so far, or None if there
        are none. Ctrl-C saves and raises `Interrupted`.
        """
        due, last_cost = None, 0.0
        try:
            with closing(steps):
                for save_now in steps:
                    due = due or time.monotonic() + FIRST_SAVE_SECONDS
                    if self.path and ((started := time.monotonic()) >= due or save_now):
                        with suppress(FileInUseError):  # a reader will let go, and the next save has these games too
                            self._save(result())
                        cost = time.monotonic() - started  # one slow save may only have imported something
                        due, last_cost = started + max(SAVE_SECONDS, min(cost, last_cost) / SAVING_SHARE), cost
            final = result()
            assert final is not None
            self._save(final)
            return final
        except ReplayMismatchError:
            version = quoted((self.earlier or {}).get("version"))
            why = "its games now have different outcomes, so the engine or a strategy plays differently"
            self.refuse([f"{why} (it was saved by version {version})"])
            raise
        except KeyboardInterrupt:
            if (so_far := result()) is None:
                raise
            if due:
                self._save(so_far)
            hint = f" {_RESUME_HINT} from {quoted(self.path)}." if self.path else ""
            raise Interrupted(f"Interrupted.{hint}", so_far) from None

    def _save(self, result: Result | None) -> None:
        if self.path and result:
            try:
                write_file(self.path, result._saved_json().encode())
            except RunError as error:
                failure = type(error)(f"{error} {_RESUME_HINT} from there.")
                failure.result = result
                raise failure from None
