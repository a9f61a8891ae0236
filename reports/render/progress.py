"""What is said on stderr while games are played."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Self

from bluffsim.sim.engine.jobs.runner import Progress
from bluffsim.sim.util.streams import print_stderr
from bluffsim.sim.util.text import counted, printable

if TYPE_CHECKING:
    import rich.progress

_PATIENCE = 0.7  # seconds before a bar is worth showing


class ProgressBar(Progress):
    """A word when something compiles; and on a terminal or in a notebook, a bar with the time left."""

    def __init__(self) -> None:
        self._said: set[str] = set()
        self._total = self._done = 0.0
        self._started: float | None = None
        self._bar: rich.progress.Progress | None = None
        self._wanted = _watched()
        self._stage = "Playing"
        self._is_slow = self._has_estimated = False
        self._first_chunk: tuple[float, float] | None = None  # when it came, and the games done by then

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._bar:
            self._bar.stop()

    def compiling(self, name: str) -> None:
        if name not in self._said:
            self._said.add(name)
            print_stderr(f"Compiling {printable(name)} (kept for next time)...")

    def is_slow(self) -> None:
        self._is_slow = True

    def begin(self, stage: str) -> None:
        self.__exit__()
        self._stage, self._total, self._done, self._bar = stage, 0, 0, None
        self._first_chunk = None

    def expect(self, games: float) -> None:
        self._total += games

    def advance(self, games: float) -> None:
        self._done += games
        self._started = self._started or time.monotonic()
        self._estimate()
        if self._wanted and not self._bar and time.monotonic() - self._started > _PATIENCE:
            self._bar = _start_bar(self._stage)
        if self._bar:
            self._bar.update(self._bar.task_ids[0], total=max(self._total, self._done), completed=self._done)

    def _estimate(self) -> None:
        """Say once how long plain Python will take. A log or a pipe has no bar to show that."""
        if not self._is_slow or self._has_estimated or self._done >= self._total:
            return
        started, done_then = self._first_chunk = self._first_chunk or (time.monotonic(), self._done)  # after start-up
        if (seconds := time.monotonic() - started) > _PATIENCE and self._done > done_then:
            self._has_estimated = True
            whole = seconds * (self._total - done_then) / (self._done - done_then)
            print_stderr(f"As plain Python, this will take about {duration(whole)}.")


def duration(seconds: float) -> str:
    """Word a time roughly, in the largest unit that it fills twice."""
    units = {"day": 86_400, "hour": 3600, "minute": 60}
    unit, size = next((each for each in units.items() if seconds >= 2 * each[1]), ("second", 1))
    return counted(max(round(seconds / size), 1), unit)


def _start_bar(stage: str) -> "rich.progress.Progress":
    from rich import progress
    from rich.console import Console

    columns = (stage, progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeRemainingColumn(), "left")
    bar = progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    bar.add_task("")
    bar.start()
    return bar


@contextmanager
def solving(wanted: bool) -> Iterator[Callable[[float], None]]:
    """On a terminal or in a notebook, shows the exploitability so far."""
    if not wanted or not _watched():
        yield lambda exploitability: None
        return
    from rich import progress
    from rich.console import Console

    columns = (progress.SpinnerColumn(), "{task.description}", progress.TimeElapsedColumn())
    with progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as line:
        task = line.add_task("Solving (the first time, compiling too)", total=None)
        yield lambda exploitability: line.update(task, description=f"Solving: exploitability {exploitability:.4f}")


def _watched() -> bool:
    with suppress(AttributeError, ValueError):  # there is no stderr, or it is closed
        return sys.stderr.isatty() or "ipykernel" in sys.modules
    return False
