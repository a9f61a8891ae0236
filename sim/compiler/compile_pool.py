"""Other processes that compile beside this one, since numba does one thing at a time. Their work goes to the cache.

`multiprocessing` will not do: its workers import the user's script again, which would start its games again.
"""

import os
import pickle
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from subprocess import DEVNULL, PIPE, Popen

Errand = Callable[[], object]  # it must pickle

_MAX_HELPERS = 5  # each takes some 300 MB, and with more the longest errand sets the time anyway
_READY = b"ready\n"


def compile_in_parallel(jobs: Sequence[Errand], cores: int) -> None:
    """Give the longest first. What a helper fails at is not in the cache, so it is compiled when it is needed."""
    waiting, under_way = deque(jobs), threading.Semaphore(0)
    helpers = min(cores - 1, len(jobs) - 1, _MAX_HELPERS)
    for _ in range(helpers):
        threading.Thread(target=_employ, args=(waiting, under_way), daemon=True).start()
    left = len(jobs)
    try:
        for errand in _taken(waiting):
            errand()
            left -= 1
    finally:
        waiting.clear()
    for _ in range(left):
        under_way.acquire()


def _taken(waiting: deque[Errand]) -> Iterator[Errand]:
    with suppress(IndexError):
        while True:
            yield waiting.popleft()


def _employ(waiting: deque[Errand], done: threading.Semaphore) -> None:
    command = [sys.executable, "-P", "-m", __name__]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    with suppress(OSError), Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=environment) as helper:
        assert helper.stdin
        assert helper.stdout
        is_well = _READY in helper.stdout
        while is_well and (errand := next(_taken(waiting), None)):
            try:
                pickle.dump(errand, helper.stdin)
                helper.stdin.flush()
                is_well = _READY in helper.stdout
            finally:
                done.release()


def _serve() -> None:
    """Until the pipe closes, as it also does if the employer is killed."""
    from numba.core.registry import cpu_target

    cpu_target.target_context.refresh()  # so that no errand waits for what the employer has already loaded
    try:
        while os.write(1, _READY):
            pickle.load(sys.stdin.buffer)()
    finally:
        os._exit(0)  # tidying up would take a core from the games


if __name__ == "__main__":
    _serve()
