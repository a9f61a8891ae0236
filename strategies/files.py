"""Runs a strategy file afresh, so that an edit to it, or to a module beside it, always takes effect."""

import linecache
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import FileFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

from bluffsim.sim.errors import InputError
from bluffsim.sim.files import quoted, read_text

_lock = threading.RLock()


def run_file(path: str) -> ModuleType:
    """A strategy file is a program, and is trusted as one."""
    text = read_text(path, "strategy file")
    file = Path(path).expanduser().resolve()
    module = ModuleType(f"strategy_{file.stem}")
    module.__file__ = str(file)
    try:
        with _lock, _importing_from(file.parent), _known_as(module):
            exec(_compile(text, str(file)), vars(module))
    except SyntaxError as error:
        where = f"line {error.lineno}" if error.filename == str(file) else f"{error.filename}, line {error.lineno}"
        raise InputError(f"The strategy file {quoted(path)} is not valid Python: {error.msg} ({where}).") from None
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(file)]
        where = f" at line {lines[-1]}" if lines else ""
        raise InputError(f"The strategy file {quoted(path)} failed{where}: {type(error).__name__}: {error}") from None
    return module


def _compile(text: str, file: str) -> Any:
    """Messages and fingerprints quote the text that ran, whatever becomes of the file."""
    linecache.cache[file] = (len(text), None, text.splitlines(keepends=True), file)
    return compile(text, file, "exec", dont_inherit=True)


@contextmanager
def _known_as(module: ModuleType) -> Iterator[None]:
    """A dataclass looks its module up while it is being defined."""
    sys.modules[module.__name__] = module
    try:
        yield
    finally:
        sys.modules.pop(module.__name__, None)


class _Fresh(SourceFileLoader):
    """Ignores bytecode caches, which miss an edit that keeps a file's size within the same second."""

    def get_code(self, fullname: str) -> Any:
        return _compile(self.get_source(fullname) or "", self.path)


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    """Let the file import its neighbours, then forget them. They come last, so a `random.py` hides nothing."""
    entry, before = str(folder), set(sys.modules)
    sys.path.append(entry)
    sys.path_importer_cache[entry] = FileFinder(entry, (_Fresh, [".py"]))
    try:
        yield
    finally:
        del sys.path[len(sys.path) - 1 - sys.path[::-1].index(entry)]
        sys.path_importer_cache.pop(entry, None)
        for name in set(sys.modules) - before:
            top = folder / name.partition(".")[0]
            file = Path(getattr(sys.modules[name], "__file__", None) or "/")
            if top.name != "bluffsim" and (file == top.with_suffix(".py") or top in file.parents):
                del sys.modules[name]
