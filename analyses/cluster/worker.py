"""What runs on a Dask worker. As a program, it is a worker of `--scheduler local`."""

import asyncio
import hashlib
import logging
import os
import pickle
import sys
import threading
import time
from contextlib import suppress
from functools import cache, lru_cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from bluffsim.sim.errors import InputError, RunError

if TYPE_CHECKING:
    from bluffsim.sim.engine.runner import Job


class CannotUnpack(RunError):
    """As when it was packed with another version of a library."""


@cache
def build() -> str:
    """A digest of the code that plays, counts and spells rows. Two checkouts can share a version number."""
    found = hashlib.sha256()
    for package in ("sim", "strategies", "analyses", "reports.render"):
        folder = Path(import_module(f"bluffsim.{package}").__file__ or "").parent
        for file in sorted(folder.rglob("*.py"), key=lambda file: file.parts):
            found.update(file.read_bytes().replace(b"\r\n", b"\n"))
    return found.hexdigest()[:8]


@lru_cache(maxsize=8)
def _unpacked(parcel: bytes) -> "Job":
    from bluffsim.sim.engine.runner import compile_all

    try:
        job: Job = pickle.loads(parcel)
    except ImportError as error:
        raise CannotUnpack(f"A worker lacks something that a strategy imports: {error}. Install it there.") from None
    except Exception as error:  # an object's own unpickling may raise anything
        raise CannotUnpack(f"A worker cannot read what it was sent: {type(error).__name__}: {error}.") from None
    compile_all(job.tables, lambda name: None)
    return job


def play(parcel: bytes, units: range) -> bytes:
    """The tally and the seconds taken, or the error. As bytes, so that the scheduler needs no bluffsim."""
    from bluffsim.sim.engine.runner import timed

    try:
        return pickle.dumps(timed(_unpacked(parcel), units))
    except (InputError, RunError) as error:
        return pickle.dumps(error)


async def _serve(address: str, folder: str) -> None:
    from distributed import Worker

    logging.disable()
    here = {"host": "127.0.0.1", "dashboard": False, "dashboard_address": "127.0.0.1:0", "local_directory": folder}
    async with Worker(address, nthreads=1, memory_limit=0, **here) as worker:  # type: ignore[arg-type]
        await worker.finished()


def _leave_with(parent: int) -> None:
    """However it dies. Waiting for its pipe to close would, on Windows, deadlock the import of numpy."""
    import psutil

    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.2)
    os._exit(0)


if __name__ == "__main__":
    threading.Thread(target=_leave_with, args=[int(sys.argv[3])], daemon=True).start()
    asyncio.run(_serve(*sys.argv[1:3]))
