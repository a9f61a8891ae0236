"""Whether some code is an author's own, or a library's, however that was installed."""

import os
import sys
import sysconfig
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import FunctionType, ModuleType

_FOUNDATIONS = {"bluffsim", "cloudpickle", "llvmlite", "numba", "numpy", "pandas", "scipy"}
_DEEPEST = 6  # folders, within a package
_STANDARD = sysconfig.get_path("stdlib")
_USUAL_FOLDERS = (_STANDARD, sysconfig.get_path("purelib"), sysconfig.get_path("platlib"))


def origin(thing: object) -> tuple[str, str] | None:
    """The module's name and the file of a function, a module or a class."""
    if isinstance(thing, FunctionType):
        return thing.__module__ or "", thing.__code__.co_filename
    if isinstance(thing, ModuleType):
        return thing.__name__, getattr(thing, "__file__", None) or ""
    if isinstance(thing, type):
        return thing.__module__, getattr(sys.modules.get(thing.__module__), "__file__", None) or ""
    return None


def is_core_library(module: str, file: str) -> bool:
    """Python's own library, and what bluffsim stands on."""
    package = module.partition(".")[0]
    if package in sys.stdlib_module_names:  # an author may have a `statistics.py` too
        return not os.path.isabs(file) or file.startswith(_STANDARD) or "lib-dynload" in file  # noqa: PTH117
    return package in _FOUNDATIONS


@cache
def is_library(module: str, file: str) -> bool:
    """A foundation, or whatever an installer put in place: in an environment, with `--user` or with `--target`."""
    path = Path(file)
    if is_core_library(module, file) or {"site-packages", "dist-packages"} & set(path.parts):
        return True
    if any(path.is_relative_to(folder) for folder in _USUAL_FOLDERS):
        return True
    return path.is_absolute() and any(_lists(folder, path) for folder in path.parents[:_DEEPEST])


def _lists(folder: Path, file: Path) -> bool:
    """An author's files may lie beside a library, but no installer's record names them."""
    line = f"\n{file.relative_to(folder).as_posix()},".encode()
    with suppress(OSError):
        return any(line in b"\n" + record.read_bytes() for record in folder.glob("*.dist-info/RECORD"))
    return False


def is_bluffsims(function: FunctionType) -> bool:
    return (function.__module__ or "").startswith("bluffsim.")
