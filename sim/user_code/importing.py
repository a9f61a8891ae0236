"""Runs a user's file afresh, so that an edit to it, or to a module beside it, always takes effect.

The loaders of strategies and rule files call `run_file`.
"""

import linecache
import sys
import threading
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.machinery import FileFinder, ModuleSpec, SourceFileLoader
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

from bluffsim.sim.engine.isolation.seeding import seeded
from bluffsim.sim.errors import InputError
from bluffsim.sim.util.files import read_text
from bluffsim.sim.util.output_guard import check_outputs
from bluffsim.sim.util.roles import STRATEGY, Role
from bluffsim.sim.util.text import quoted

_lock = threading.RLock()
_NEVER_SHADOWED = {*sys.stdlib_module_names, "__main__", "bluffsim", "llvmlite", "numba", "numpy", "pandas", "scipy"}
_TABLE_READERS = {"read_parquet", "read_table", "scan_parquet", "ParquetFile.__init__"}


def run_file(path: str, role: Role = STRATEGY) -> ModuleType:
    """Execute a file and return it as a module, or raise `InputError`. The file is trusted, as any program is."""
    text, name = read_text(path, f"{role.noun} file"), f"The {role.noun} file {quoted(path)}"
    file = Path(path).expanduser().resolve()
    module = ModuleType(f"{role.noun}_{file.stem}")
    module.__file__ = str(file)
    try:
        with _lock, _importing_from(file.parent), _registered(module), _parquet_reads(text) as tables:  # noqa: SIM117
            with seeded("the top of a file"):  # the same for every run, so that the file is one strategy or rule
                exec(_compile(text, str(file)), vars(module))
    except SyntaxError as error:
        where = f"line {error.lineno}" if error.filename == str(file) else f"{error.filename}, line {error.lineno}"
        raise InputError(f"{name} is not valid Python: {error.msg} ({where}).") from None
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(file)]
        where = f" at line {lines[-1]}" if lines else ""
        raise InputError(f"{name} failed{where}: {type(error).__name__}: {error}") from None
    check_outputs(tables)
    return module


@contextmanager
def _parquet_reads(source: str) -> Iterator[list[str]]:
    """Collect the paths of the Parquet files that the block reads, which C opens unseen by the output guard.

    This takes a profile hook, which is slow, so it is done only if the source mentions Parquet.
    """
    paths: list[str] = []

    def on_call(frame: FrameType, event: str, _: object) -> None:
        if event == "call" and frame.f_code.co_qualname in _TABLE_READERS:
            paths.extend(str(value) for value in frame.f_locals.values() if isinstance(value, str | Path))

    if watching := "parquet" in source.lower() and sys.getprofile() is None:
        sys.setprofile(on_call)
    try:
        yield paths
    finally:
        if watching:
            sys.setprofile(None)


def _compile(text: str, file: str) -> Any:
    """Compile a file's text, and cache its lines so that messages and fingerprints use the text that ran."""
    linecache.cache[file] = (len(text), None, text.splitlines(keepends=True), file)
    return compile(text, file, "exec", dont_inherit=True)


@contextmanager
def _registered(module: ModuleType) -> Iterator[None]:
    """Keep a module in `sys.modules` during the block, because a dataclass looks its module up as it is defined."""
    sys.modules[module.__name__] = module
    try:
        yield
    finally:
        sys.modules.pop(module.__name__, None)


class _UncachedLoader(SourceFileLoader):
    """Ignores bytecode caches, which miss an edit that keeps a file's size within the same second."""

    def get_code(self, fullname: str) -> Any:
        return _compile(self.get_source(fullname) or "", self.path)


class _SiblingFinder:
    """Finds the modules beside a user's file. A `random.py` or a `numpy.py` there does not shadow the real one."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def holds(self, name: str) -> bool:
        top = self.folder / name.partition(".")[0]
        if top.name in _NEVER_SHADOWED:
            return False
        return top.with_suffix(".py").is_file() or (top / "__init__.py").is_file()

    def find_spec(self, name: str, path: Sequence[str] | None = None, target: object = None) -> ModuleSpec | None:
        if path is None and not self.holds(name):
            return None
        for folder in [str(self.folder)] if path is None else path:
            inside = path is None or self.owns(name, folder)
            if inside and (spec := FileFinder(folder, (_UncachedLoader, [".py"])).find_spec(name)):
                return spec
        return None

    def owns(self, name: str, place: str) -> bool:
        """Return whether the module that was found at this place is a sibling, or part of one."""
        top, path = self.folder / name.partition(".")[0], Path(place)
        return top.name not in _NEVER_SHADOWED and (path == top.with_suffix(".py") or path.is_relative_to(top))

    def pop_loaded(self) -> dict[str, ModuleType]:
        """Remove the siblings from `sys.modules`, and return them."""
        beside, names = {entry.stem for entry in self.folder.iterdir()}, []
        for name, module in list(sys.modules.items()):
            if name.partition(".")[0] in beside:
                place = getattr(module, "__file__", None) or next(iter(getattr(module, "__path__", ())), "")
                if self.owns(name, place):
                    names.append(name)
        return {name: sys.modules.pop(name) for name in names}


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    """Let the file import its siblings afresh, even those that a notebook has imported, and then forget them."""
    siblings = _SiblingFinder(folder)
    earlier = siblings.pop_loaded()
    sys.meta_path.insert(0, siblings)
    sys.path.append(str(folder))  # for a plain folder of modules
    try:
        yield
    finally:
        siblings.pop_loaded()
        sys.modules.update(earlier)
        sys.meta_path.remove(siblings)
        del sys.path[len(sys.path) - 1 - sys.path[::-1].index(str(folder))]
        sys.path_importer_cache.pop(str(folder), None)
