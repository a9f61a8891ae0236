"""The code that `task.py` calls on a Dask worker. Run as a program, it is a worker of `--scheduler local`."""

import asyncio
import logging
import os
import pickle
import sys
import threading
import time
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING

from bluffsim.sim import sources
from bluffsim.sim.errors import InputError, RunError

if TYPE_CHECKING:
    from bluffsim.sim.engine.jobs.runner import Job


class UnpackError(RunError):
    """A worker cannot unpickle its job, as when it has another version of a library."""


def build() -> str:
    """Return a digest of the code that plays games, counts them and formats rows. Checkouts can share a version."""
    return sources.digest("sim", "strategies", "analyses", "reports/render")[:8]


@lru_cache(maxsize=8)
def _unpacked(payload: bytes) -> "Job":
    try:
        job: Job = pickle.loads(payload)
    except ImportError as error:
        raise UnpackError(f"A worker lacks something that a strategy imports: {error}. Install it there.") from None
    except Exception as error:  # an object's own unpickling may raise anything
        raise UnpackError(f"A worker cannot read what it was sent: {type(error).__name__}: {error}.") from None
    for match in job.matches:
        match.compile()
    return job


def play(payload: bytes, units: range) -> bytes:
    """Play a chunk, and return its tally and seconds, or its error.

    They are pickled, so the scheduler needs no bluffsim.
    """
    from bluffsim.sim.engine.jobs.runner import timed

    try:
        return pickle.dumps(timed(_unpacked(payload), units))
    except (InputError, RunError) as error:
        return pickle.dumps(error)


async def _serve(address: str, folder: str) -> None:
    from distributed import Worker

    logging.disable()
    here = {"host": "127.0.0.1", "dashboard": False, "dashboard_address": "127.0.0.1:0", "local_directory": folder}
    async with Worker(address, nthreads=1, memory_limit=0, **here) as worker:  # type: ignore[arg-type]
        await worker.finished()


def _exit_with_parent(parent: int) -> None:
    """Exit when the parent process ends, however it does.

    This polls, because waiting for a pipe to close would deadlock the import of numpy on Windows.
    """
    import psutil

    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.2)
    os._exit(0)


if __name__ == "__main__":
    threading.Thread(target=_exit_with_parent, args=[int(sys.argv[3])], daemon=True).start()
    asyncio.run(_serve(*sys.argv[1:3]))
