"""Computes digests of bluffsim's own source files, as they were when this process imported the package.

The compile cache and the cluster use them to tell builds apart. They are taken at import, because the package may be
upgraded while a notebook that has imported it stays open.
"""

import hashlib
import sys
from collections.abc import Iterator
from functools import lru_cache
from importlib.resources import files
from importlib.resources.abc import Traversable

_PACKAGES = ("sim", "strategies", "analyses", "reports")


def _walk(folder: Traversable, path: str) -> Iterator[tuple[str, str]]:
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if entry.name.endswith((".py", ".pyc")):
            yield f"{path}/{entry.name}", hashlib.sha256(entry.read_bytes().replace(b"\r\n", b"\n")).hexdigest()
        elif entry.name != "__pycache__" and entry.is_dir():
            yield from _walk(entry, f"{path}/{entry.name}")


def read() -> dict[str, str]:
    """Return a digest of each source file as it is now, by its path in the package. The package may be in a zip."""
    return {path: sha for package in _PACKAGES for path, sha in _walk(files(f"bluffsim.{package}"), package)}


AT_IMPORT = read()


def digest(*folders: str, without: str | None = None) -> str:
    """Return one digest of the sources in some folders, such as "sim/games/cheat", leaving out those in another."""
    wanted = [
        (path, sha)
        for path, sha in AT_IMPORT.items()
        if path.startswith(tuple(f"{folder}/" for folder in folders)) and not path.startswith(f"{without}/")
    ]
    return hashlib.sha256(repr((folders, wanted)).encode()).hexdigest()[:24]


def are_as_imported() -> bool:
    """Return whether the digests describe the loaded code. A module imported after an upgrade would not match."""
    return _unchanged(sum(name.startswith("bluffsim.") for name in list(sys.modules)))


@lru_cache(maxsize=1)
def _unchanged(modules_loaded: int) -> bool:
    """Compare the files with their digests. The argument is the cache key, so they are reread only after an import."""
    return bool(AT_IMPORT) and read() == AT_IMPORT
