"""Cuts a job into chunks, has them played side by side, and adds up what comes back, in order."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, wait
from functools import partial
from queue import SimpleQueue
from typing import Any, Protocol, Self, TypeVar

from bluffsim.sim.engine.batch.record import LANES
from bluffsim.sim.engine.jobs.preparation import prepare
from bluffsim.sim.engine.jobs.tally import Tally
from bluffsim.sim.engine.match import Match
from bluffsim.sim.engine.rollout import cancel

T = TypeVar("T")

_FIRST_CHUNK, _LARGEST_CHUNK = 2048, 65536  # games; the largest bounds a chunk's rows to some tens of MB
_CHUNK_SECONDS, _LONGEST_CHUNK_SECONDS = 0.25, 1.5  # the longest is for slow games, as few would leave lanes idle
_GROWTH = 16  # a chunk's time says little of one that is more than so many times its size
_USUAL_TURNS = 5000  # that a game may last


class Job(Protocol):
    """Games that come in numbered, independent units. The tally of a range of units is the sum of its parts'."""

    @property
    def matches(self) -> Sequence[Match]: ...

    @property
    def games_per_unit(self) -> int: ...

    def __call__(self, units: range) -> Tally: ...


class Progress:
    """Hears how the work goes, and says nothing."""

    def compiling(self, name: str) -> None:
        pass

    def is_slow(self) -> None:
        """Some of what follows plays as plain Python."""

    def begin(self, stage: str) -> None:
        """What follows is counted afresh, under this name."""

    def expect(self, games: float) -> None:
        """This many more games are to come."""

    def advance(self, games: float) -> None:
        pass


class Pool(Protocol):
    """Where chunks are played."""

    @property
    def size(self) -> int: ...

    @property
    def chunk_scale(self) -> int:
        """How many chunks' worth of units to send at a time."""

    def submit(self, job: Job, units: range) -> "Future[tuple[Tally, float]]": ...

    def close(self) -> None: ...


def timed(job: Job, units: range) -> tuple[Tally, float]:
    """Play some units, in pieces whose rows fit in memory. Gives their tally and the seconds taken."""
    start, tally, most = time.perf_counter(), Tally(), max(_LARGEST_CHUNK // job.games_per_unit, 1)
    for first in range(0, len(units), most):
        tally += job(units[first : first + most])
    return tally, time.perf_counter() - start


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class ThreadPool:
    """Daemon threads, where a `ThreadPoolExecutor`'s would be waited for: a strategy may loop for ever."""

    chunk_scale = 1

    def __init__(self, size: int | None = None) -> None:
        self.size = size or cores()
        self._queue: SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None] = SimpleQueue()
        self._threads: list[threading.Thread] = []

    def submit(self, job: Job, units: range) -> "Future[tuple[Tally, float]]":
        return self._start(partial(timed, job, units))

    def run_all(self, tasks: Iterable[Callable[[], T]]) -> list[T]:
        return [_result(future) for future in [self._start(task) for task in tasks]]

    def _start(self, task: Callable[[], T]) -> "Future[T]":
        if len(self._threads) < self.size:
            self._threads.append(threading.Thread(target=self._work, daemon=True))
            self._threads[-1].start()
        future: Future[T] = Future()
        self._queue.put((future, task))
        return future

    def _work(self) -> None:
        while task := self._queue.get():
            _settle(*task)

    def close(self) -> None:
        for thread in self._threads:
            cancel(thread)
            self._queue.put(None)


class Runner:
    """Use it in a `with`, so that leaving early, as on Ctrl-C, stops the games under way."""

    def __init__(
        self, pool: Pool | None = None, progress: Progress | None = None, require_compile: bool = False
    ) -> None:
        self._require_compile = require_compile
        self.pool: Pool = pool or ThreadPool()
        self.progress = progress or Progress()
        self._safe_games = 1  # for a job's first chunk: a game may take microseconds or minutes
        self._settled = False  # whether that has stopped growing

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.pool.close()

    def compile(self, matches: Iterable[Match], seed: int = 0) -> None:
        """Prepare some tables, in another thread, because LLVM would keep Ctrl-C waiting."""
        options: Any = {"seed": seed, "cores": min(self.pool.size, cores()), "require_compile": self._require_compile}
        _result(_aside(partial(prepare, matches, self.progress.compiling, **options)))

    def tally(self, job: Job, units: range) -> Tally:
        return self.tally_each([(job, units)])[0]

    def tally_each(self, work: Sequence[tuple[Job, range]]) -> list[Tally]:
        """A tally for each job. Given many at once, no worker idles between them."""
        totals = [Tally() for _ in work]
        for index, _, tally in self.chunks(work):
            totals[index] += tally
        return totals

    def chunks(self, work: Sequence[tuple[Job, range]]) -> Iterator[tuple[int, range, Tally]]:
        """(which job, which units, their tally), in order, so that what has come is always the start of the work.

        The caller tells `progress` how many games to expect; this reports them as they are played.
        """
        matches = [match for job, _ in work for match in job.matches]
        self.compile(matches)
        in_python = any(match.in_python for match in matches)
        if in_python:
            self.progress.is_slow()
        # Python strategies run on this thread, where a debugger and Ctrl-C reach them, and the GIL allows no more.
        here = in_python and isinstance(self.pool, ThreadPool)
        submit = _here if here else self.pool.submit
        pending: deque[tuple[int, range, Future[tuple[Tally, float]]]] = deque()
        sizes: dict[int, int] = {}  # in units, by the id of each job that has been timed
        waiting = self._cut(work, sizes, in_python)
        while True:
            ahead = 1 if here else (3 if self._settled else 1) * self.pool.size
            while len(pending) < ahead and (chunk := next(waiting, None)):
                pending.append((*chunk, submit(work[chunk[0]][0], chunk[1])))
            if not pending:
                return
            index, units, future = pending.popleft()
            (tally, seconds), job = _result(future), work[index][0]
            games = len(units) * job.games_per_unit
            size = self._next_chunk(job, games, seconds, bool(tally.rows), in_python)
            sizes[id(job)] = max(size // job.games_per_unit, 1)
            self.progress.advance(games)
            yield index, units, tally

    def _first_chunk(self, job: Job, in_python: bool) -> int:
        """In games."""
        wanted = 16 if in_python else _worthwhile(job) * self.pool.chunk_scale
        cap = max((getattr(match.ruleset.rules, "max_turns", 0) for match in job.matches), default=0)
        return min(self._safe_games, wanted * _USUAL_TURNS // max(cap, _USUAL_TURNS))

    def _next_chunk(self, job: Job, games: int, seconds: float, rows: bool, in_python: bool) -> int:
        """In games, after so many took so long."""
        scale, pace = self.pool.chunk_scale, games / max(seconds, 1e-6)
        usual = int(pace * _CHUNK_SECONDS * scale)
        longest = max(int(pace * _LONGEST_CHUNK_SECONDS), usual)
        # Tables, and above all their rows, have a fixed cost, so a small chunk looks slower than its games are.
        fewest = _LARGEST_CHUNK // 8 if rows else _worthwhile(job)
        size = min(max(usual, min(fewest, longest)), _GROWTH * games)
        if longest < games:
            self._safe_games = longest
        else:
            self._safe_games = max(self._safe_games, min(longest, _GROWTH * games))
            size = max(size, self._first_chunk(job, in_python))
        self._settled |= longest < _GROWTH * games or self._safe_games >= _FIRST_CHUNK
        return min(size, _LARGEST_CHUNK // 2 if rows else 4 * _LARGEST_CHUNK * scale**2)  # rows wait in memory

    def _cut(
        self, work: Sequence[tuple[Job, range]], sizes: dict[int, int], in_python: bool
    ) -> Iterator[tuple[int, range]]:
        left = sum(len(units) * job.games_per_unit for job, units in work)
        least = 16 if in_python else 4 * _FIRST_CHUNK
        for index, (job, units) in enumerate(work):
            while units:
                full = sizes.get(id(job)) or max(self._first_chunk(job, in_python) // job.games_per_unit, 1)
                # Towards the end, chunks shrink so that every worker finishes at about the same time.
                share = max(max(left // self.pool.size, least) // job.games_per_unit, full // 8, 1)
                size = min(full, share, len(units))
                yield index, units[:size]
                units, left = units[size:], left - size * job.games_per_unit


def _worthwhile(job: Job) -> int:
    """Enough games to fill the lanes of each table."""
    return max(_FIRST_CHUNK, LANES * len(job.matches))


def _here(job: Job, units: range) -> "Future[tuple[Tally, float]]":
    future: Future[tuple[Tally, float]] = Future()
    future.set_result(timed(job, units))
    return future


def _aside(function: Callable[..., T], *arguments: Any) -> "Future[T]":
    future: Future[T] = Future()
    threading.Thread(target=_settle, args=(future, function, *arguments), daemon=True).start()
    return future


def _settle(future: "Future[T]", function: Callable[..., T], *arguments: Any) -> None:
    try:
        future.set_result(function(*arguments))
    except BaseException as error:  # whatever it is, the main thread must hear of it
        future.set_exception(error)


def _result(future: "Future[T]") -> T:
    while not wait([future], timeout=0.2).done:  # on Windows, Ctrl-C does not end a wait
        pass
    return future.result()
