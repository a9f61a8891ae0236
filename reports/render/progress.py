"""Shows progress on stderr while games are played or solved. The public functions in `bluffsim.api` set it up."""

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

_DELAY_SECONDS = 0.7  # before a bar is worth showing


class ProgressBar(Progress):
    """Prints a line when something compiles and, on a terminal or in a notebook, shows a bar with the time left."""

    def __init__(self) -> None:
        self._announced: set[str] = set()
        self._total = self._done = 0.0
        self._started: float | None = None
        self._bar: rich.progress.Progress | None = None
        self._is_interactive = _is_interactive()
        self._stage = "Playing"
        self._is_slow = self._has_estimated = False
        self._first_chunk: tuple[float, float] | None = None  # when it came, and the games done by then

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._bar:
            self._bar.stop()

    def compiling(self, name: str) -> None:
        if name not in self._announced:
            self._announced.add(name)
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
        if self._is_interactive and not self._bar and time.monotonic() - self._started > _DELAY_SECONDS:
            self._bar = _start_bar(self._stage)
        if self._bar:
            self._bar.update(self._bar.task_ids[0], total=max(self._total, self._done), completed=self._done)

    def _estimate(self) -> None:
        """Print once how long plain Python will take, since a log or a pipe has no bar to show that."""
        if not self._is_slow or self._has_estimated or self._done >= self._total:
            return
        started, done_then = self._first_chunk = self._first_chunk or (time.monotonic(), self._done)  # omits start-up
        if (seconds := time.monotonic() - started) > _DELAY_SECONDS and self._done > done_then:
            self._has_estimated = True
            total_seconds = seconds * (self._total - done_then) / (self._done - done_then)
            print_stderr(f"As plain Python, this will take about {duration(total_seconds)}.")


def duration(seconds: float) -> str:
    """Format a time roughly, in the largest unit of which it is at least two."""
    units = {"day": 86_400, "hour": 3600, "minute": 60}
    unit, size = next((item for item in units.items() if seconds >= 2 * item[1]), ("second", 1))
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
def solving(enabled: bool) -> Iterator[Callable[[float], None]]:
    """Yield a callback that shows the exploitability so far, on a terminal or in a notebook."""
    if not enabled or not _is_interactive():
        yield lambda exploitability: None
        return
    from rich import progress
    from rich.console import Console

    columns = (progress.SpinnerColumn(), "{task.description}", progress.TimeElapsedColumn())
    with progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as line:
        task = line.add_task("Solving (the first time, compiling too)", total=None)
        yield lambda exploitability: line.update(task, description=f"Solving: exploitability {exploitability:.4f}")


def _is_interactive() -> bool:
    with suppress(AttributeError, ValueError):  # there is no stderr, or it is closed
        return sys.stderr.isatty() or "ipykernel" in sys.modules
    return False
