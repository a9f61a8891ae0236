"""Compiles in several processes at once, since numba compiles one function at a time. `precompile` calls it.

The workers' results reach this process through the disk cache. `multiprocessing` will not do: its workers import the
user's script again, which would start its games again.
"""

import os
import pickle
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from subprocess import DEVNULL, PIPE, Popen

CompileJob = Callable[[], object]  # it must pickle

_MAX_WORKERS = 5  # each takes some 300 MB, and with more the longest job sets the time anyway
_READY = b"ready\n"


def compile_in_parallel(jobs: Sequence[CompileJob], cores: int, here: Sequence[Callable[[], object]] = ()) -> None:
    """Run the jobs here and in workers, in order, so list the longest first. This process starts with those of `here`.

    A job that fails in a worker leaves nothing in the cache, so its code is compiled when it is needed.
    """
    waiting, done = deque(jobs), threading.Semaphore(0)
    workers = min(cores - 1, len(jobs) - (not here), _MAX_WORKERS)
    for _ in range(workers):
        threading.Thread(target=_feed_worker, args=(waiting, done), daemon=True).start()
    left = len(jobs)
    try:
        for job in here:
            job()
        for job in _drain(waiting):
            job()
            left -= 1
    finally:
        waiting.clear()
    for _ in range(left):
        done.acquire()


def _drain(waiting: deque[CompileJob]) -> Iterator[CompileJob]:
    with suppress(IndexError):
        while True:
            yield waiting.popleft()


def _feed_worker(waiting: deque[CompileJob], done: threading.Semaphore) -> None:
    """Start a worker, and send it jobs until none is left or it dies."""
    command = [sys.executable, "-P", "-m", __name__]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    with suppress(OSError), Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=environment) as worker:
        assert worker.stdin
        assert worker.stdout
        is_ready = _READY in worker.stdout
        while is_ready and (job := next(_drain(waiting), None)):
            try:
                pickle.dump(job, worker.stdin)
                worker.stdin.flush()
                is_ready = _READY in worker.stdout
            finally:
                done.release()


def _serve() -> None:
    """Run jobs from standard input until the pipe closes, as it also does if the parent is killed."""
    from numba.core.registry import cpu_target

    cpu_target.target_context.refresh()  # so that no job waits for what the parent has already loaded
    try:
        while os.write(1, _READY):
            pickle.load(sys.stdin.buffer)()
    finally:
        os._exit(0)  # tidying up would take a core from the games


if __name__ == "__main__":
    _serve()
