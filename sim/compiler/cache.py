"""Stores compiled code in the user's cache folder, for `jit` and `array_kernels`.

numba's own cache checks only one source file, so it can serve an old release's code. Here a key covers every source
that goes in, and the toolchain, its settings and the CPU. A file that is missing, damaged or cannot be written only
costs a compile. So does an upgrade under a running process, which from then on leaves the cache alone.
"""

import hashlib
import os
import pickle
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from bluffsim.sim import sources as source_files
from bluffsim.sim.util.files import write_atomically

_CHECKSUM = hashlib.sha256().digest_size
_MAX_FILES = 2000


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


@cache
def sources(game: str = "") -> str:
    """Return a digest of every source file in `sim/`, except those of games other than `game`."""
    return digest(source_files.digest("sim", without="sim/games"), game and source_files.digest(f"sim/games/{game}"))


@cache
def _toolchain() -> str:
    import numba
    import numpy
    from numba.core.registry import cpu_target

    from bluffsim.sim.compiler.backend.numba_config import CONFIG, pinned_config

    with pinned_config():
        cpu = cpu_target.target_context.codegen().magic_tuple()
    return digest(sys.version, numba.__version__, numpy.__version__, cpu, CONFIG)


def folder() -> Path:
    return Path(os.environ.get("BLUFFSIM_CACHE") or user_cache_path("bluffsim"))


def _path(key: str) -> Path:
    return folder() / f"{digest(key, _toolchain())}.kernel"


def load(key: str) -> Any:
    """Return what `save` stored under this key, or None."""
    try:
        if not source_files.are_as_imported():
            return None
        stored = _path(key).read_bytes()
    except (OSError, RuntimeError):  # RuntimeError: there is no home folder
        return None
    checksum, body = stored[:_CHECKSUM], stored[_CHECKSUM:]
    return pickle.loads(body) if hashlib.sha256(body).digest() == checksum else None


def save(key: str, code: object) -> None:
    body = pickle.dumps(code)
    with suppress(OSError, RuntimeError):
        if not source_files.are_as_imported():
            return
        path = _path(key)
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        write_atomically(path, hashlib.sha256(body).digest() + body)
        # Every edit of a strategy leaves a file behind.
        for old in sorted(path.parent.glob("*.kernel"), key=os.path.getmtime)[:-_MAX_FILES]:
            old.unlink()
