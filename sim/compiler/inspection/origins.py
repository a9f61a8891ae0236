"""Tells a user's own code from a library's, however that was installed. Fingerprints and cluster payloads need this."""

import os
import sys
import sysconfig
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import FunctionType, ModuleType

_CORE_PACKAGES = {"bluffsim", "cloudpickle", "llvmlite", "numba", "numpy", "pandas", "scipy"}
_MAX_DEPTH = 6  # folders, within a package
_STANDARD = sysconfig.get_path("stdlib")
_USUAL_FOLDERS = (_STANDARD, sysconfig.get_path("purelib"), sysconfig.get_path("platlib"))


def origin(obj: object) -> tuple[str, str] | None:
    """Return the module name and the file of a function, a module or a class, or None for anything else."""
    if isinstance(obj, FunctionType):
        return obj.__module__ or "", obj.__code__.co_filename
    if isinstance(obj, ModuleType):
        return obj.__name__, getattr(obj, "__file__", None) or ""
    if isinstance(obj, type):
        return obj.__module__, getattr(sys.modules.get(obj.__module__), "__file__", None) or ""
    return None


def is_core_library(module: str, file: str) -> bool:
    """Return whether a module is in the standard library, in bluffsim, or in a package that bluffsim builds on."""
    package = module.partition(".")[0]
    if package in sys.stdlib_module_names:  # a user may have a `statistics.py` too
        return not os.path.isabs(file) or file.startswith(_STANDARD) or "lib-dynload" in file  # noqa: PTH117
    return package in _CORE_PACKAGES


@cache
def is_library(module: str, file: str) -> bool:
    """Return whether a module is a core library or was installed: in an environment, by `--user` or `--target`."""
    path = Path(file)
    if is_core_library(module, file) or {"site-packages", "dist-packages"} & set(path.parts):
        return True
    if any(path.is_relative_to(folder) for folder in _USUAL_FOLDERS):
        return True
    return path.is_absolute() and any(_is_recorded(folder, path) for folder in path.parents[:_MAX_DEPTH])


def _is_recorded(folder: Path, file: Path) -> bool:
    """Return whether an installer's record in `folder` names the file. A user's files may lie beside a library."""
    line = f"\n{file.relative_to(folder).as_posix()},".encode()
    with suppress(OSError):
        return any(line in b"\n" + record.read_bytes() for record in folder.glob("*.dist-info/RECORD"))
    return False


def is_bluffsims(function: FunctionType) -> bool:
    return (function.__module__ or "").startswith("bluffsim.")
