"""Splits jobs into chunks, plays the chunks in parallel, and adds up their tallies in order.

An analysis describes its games as a `Job` and gives that to a `Runner`, which sizes the chunks by timing them.
"""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import partial
from itertools import islice
from queue import SimpleQueue
from typing import Any, Protocol, Self, TypeVar

from bluffsim.sim.engine.batch.record import LANES
from bluffsim.sim.engine.jobs.preparation import prepare
from bluffsim.sim.engine.jobs.tally import Tally
from bluffsim.sim.engine.match import Match
from bluffsim.sim.engine.rollout import cancel

T = TypeVar("T")

_FIRST_CHUNK, _LARGEST_CHUNK = 2048, 65536  # games; the largest bounds a chunk's rows to some tens of MB
_CHUNK_SECONDS, _LONGEST_CHUNK_SECONDS = 0.25, 1.5  # slow games get longer, as a few would leave lanes idle
_GROWTH = 16  # the largest ratio between successive chunks, since a timing predicts little beyond that
_BACKLOG = 16  # finished chunks for each one under way, which may wait behind a slow one
_POLL_SECONDS = 0.2  # on Windows, Ctrl-C does not end a wait
_USUAL_TURNS = 5000  # under a higher turn limit than this, the first chunk is smaller in proportion


class Job(Protocol):
    """Games that come in numbered, independent units. The tallies of two ranges of units add up to that of both."""

    @property
    def matches(self) -> Sequence[Match]: ...

    @property
    def games_per_unit(self) -> int: ...

    def __call__(self, units: range) -> Tally: ...


class Progress:
    """Receives reports of progress. This base class ignores them."""

    def compiling(self, name: str) -> None:
        pass

    def is_slow(self) -> None:
        """Note that some of the coming games run as plain Python."""

    def begin(self, stage: str) -> None:
        """Start a new stage with this name, whose games are counted from zero."""

    def expect(self, games: float) -> None:
        """Note that this many more games are to come."""

    def advance(self, games: float) -> None:
        pass


class Pool(Protocol):
    """The workers that play chunks: local threads, or a cluster."""

    @property
    def size(self) -> int: ...

    @property
    def chunk_scale(self) -> int:
        """How many chunks' worth of units to send at a time."""

    def submit(self, job: Job, units: range) -> "Future[tuple[Tally, float]]": ...

    def close(self) -> None: ...


def timed(job: Job, units: range) -> tuple[Tally, float]:
    """Play some units, in pieces whose rows fit in memory, and return their tally and the seconds taken."""
    start, tally, max_units = time.perf_counter(), Tally(), max(_LARGEST_CHUNK // job.games_per_unit, 1)
    for first in range(0, len(units), max_units):
        tally += job(units[first : first + max_units])
    return tally, time.perf_counter() - start


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class ThreadPool:
    """A pool of daemon threads. `ThreadPoolExecutor` waits for its threads at exit, and a strategy may never end."""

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
            _run_into(*task)

    def close(self) -> None:
        for thread in self._threads:
            cancel(thread)
            self._queue.put(None)


class Runner:
    """Plays jobs on a pool. Use it in a `with` block, so that leaving early, as on Ctrl-C, cancels its games."""

    def __init__(
        self, pool: Pool | None = None, progress: Progress | None = None, require_compile: bool = False
    ) -> None:
        self._require_compile = require_compile
        self.pool: Pool = pool or ThreadPool()
        self.progress = progress or Progress()
        self._safe_games = 1  # the limit on a job's first chunk, as a game may take microseconds or minutes
        self._settled = False  # whether that has stopped growing

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.pool.close()

    def compile(self, matches: Iterable[Match], seed: int = 0) -> None:
        """Prepare some matches. That is done in another thread, because LLVM would keep Ctrl-C waiting."""
        options: Any = {"seed": seed, "cores": min(self.pool.size, cores()), "require_compile": self._require_compile}
        _result(_run_in_thread(partial(prepare, matches, self.progress.compiling, **options)))

    def tally(self, job: Job, units: range) -> Tally:
        return self.tally_each([(job, units)])[0]

    def tally_each(self, work: Sequence[tuple[Job, range]]) -> list[Tally]:
        """Return a tally for each job. Passing many jobs at once keeps the workers from idling between them."""
        totals = [Tally() for _ in work]
        for index, _, tally in self.chunks(work):
            totals[index] += tally
        return totals

    def chunks(self, work: Sequence[tuple[Job, range]]) -> Iterator[tuple[int, range, Tally]]:
        """Yield (job index, units, tally) for each chunk, in order, so that what is done is a prefix of the work.

        The caller tells `progress` how many games to expect, and this reports them as they are played.
        """
        matches = [match for job, _ in work for match in job.matches]
        self.compile(matches)
        in_python = any(match.in_python for match in matches)
        if in_python:
            self.progress.is_slow()
        # Python strategies run on this thread, where a debugger and Ctrl-C reach them, and the GIL allows no more.
        inline = in_python and isinstance(self.pool, ThreadPool)
        submit = _run_inline if inline else self.pool.submit
        pending: deque[tuple[int, range, Future[tuple[Tally, float]]]] = deque()
        sizes: dict[int, int] = {}  # in units, by the id of each job that has been timed
        waiting, backlog = self._split(work, sizes, in_python), 0
        while True:
            ahead = 1 if inline else (3 if self._settled else 1) * self.pool.size
            under_way = [future for *_, future in pending if not future.done()]
            is_held_up = bool(pending) and not pending[0][2].done()
            room = min(ahead - len(under_way), ahead * (1 + backlog * is_held_up) - len(pending))
            for index, units in islice(waiting, max(room, 0)):
                under_way.append(future := submit(work[index][0], units))
                pending.append((index, units, future))
            if not pending:
                return
            if not pending[0][2].done():
                wait(under_way, _POLL_SECONDS, FIRST_COMPLETED)
                continue
            index, units, future = pending.popleft()
            (tally, seconds), job = future.result(), work[index][0]
            backlog = _BACKLOG if self._settled and not (inline or tally.rows) else 0  # rows would fill the memory
            games = len(units) * job.games_per_unit
            size = self._next_chunk(job, games, seconds, bool(tally.rows), in_python)
            sizes[id(job)] = max(size // job.games_per_unit, 1)
            self.progress.advance(games)
            yield index, units, tally

    def _first_chunk(self, job: Job, in_python: bool) -> int:
        """Return the number of games in the first chunk of a job that has not been timed."""
        wanted = 16 if in_python else _min_efficient_games(job) * self.pool.chunk_scale
        cap = max((getattr(match.ruleset.rules, "max_turns", 0) for match in job.matches), default=0)
        return min(self._safe_games, wanted * _USUAL_TURNS // max(cap, _USUAL_TURNS))

    def _next_chunk(self, job: Job, games: int, seconds: float, rows: bool, in_python: bool) -> int:
        """Return the number of games in a job's next chunk, given that `games` of them took `seconds`."""
        scale, pace = self.pool.chunk_scale, games / max(seconds, 1e-6)
        target = int(pace * _CHUNK_SECONDS * scale)
        longest = max(int(pace * _LONGEST_CHUNK_SECONDS), target)
        # Rollouts, and above all their rows, have a fixed cost, so a small chunk looks slower than its games are.
        smallest = _LARGEST_CHUNK // 8 if rows else _min_efficient_games(job)
        size = min(max(target, min(smallest, longest)), _GROWTH * games)
        if longest < games:
            self._safe_games = longest
        else:
            self._safe_games = max(self._safe_games, min(longest, _GROWTH * games))
            size = max(size, self._first_chunk(job, in_python))
        self._settled |= longest < _GROWTH * games or self._safe_games >= _FIRST_CHUNK
        return min(size, _LARGEST_CHUNK // 2 if rows else 4 * _LARGEST_CHUNK * scale**2)  # rows wait in memory

    def _split(
        self, work: Sequence[tuple[Job, range]], sizes: dict[int, int], in_python: bool
    ) -> Iterator[tuple[int, range]]:
        left = sum(len(units) * job.games_per_unit for job, units in work)
        smallest = 16 if in_python else 4 * _FIRST_CHUNK
        for index, (job, units) in enumerate(work):
            while units:
                full = sizes.get(id(job)) or max(self._first_chunk(job, in_python) // job.games_per_unit, 1)
                # Towards the end, chunks shrink so that every worker finishes at about the same time.
                share = max(max(left // self.pool.size, smallest) // job.games_per_unit, full // 8, 1)
                size = min(full, share, len(units))
                yield index, units[:size]
                units, left = units[size:], left - size * job.games_per_unit


def _min_efficient_games(job: Job) -> int:
    """Return a number of games that is enough to fill the lanes of each of a job's matches."""
    return max(_FIRST_CHUNK, LANES * len(job.matches))


def _run_inline(job: Job, units: range) -> "Future[tuple[Tally, float]]":
    future: Future[tuple[Tally, float]] = Future()
    future.set_result(timed(job, units))
    return future


def _run_in_thread(function: Callable[..., T], *arguments: Any) -> "Future[T]":
    future: Future[T] = Future()
    threading.Thread(target=_run_into, args=(future, function, *arguments), daemon=True).start()
    return future


def _run_into(future: "Future[T]", function: Callable[..., T], *arguments: Any) -> None:
    try:
        future.set_result(function(*arguments))
    except BaseException as error:  # whatever it is, the main thread must raise it
        future.set_exception(error)


def _result(future: "Future[T]") -> T:
    while not wait([future], _POLL_SECONDS).done:
        pass
    return future.result()
