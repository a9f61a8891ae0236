"""Finds the user's files that a report depends on, to copy beside its page so that its commands work from there."""

import ast
import os
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path

from bluffsim.sim.compiler import cache
from bluffsim.sim.compiler.inspection.origins import is_library
from bluffsim.sim.errors import InputError
from bluffsim.sim.util.files import read_text
from bluffsim.sim.util.output_guard import caseless, untracked_reads
from bluffsim.sim.util.parsing import is_file
from bluffsim.sim.util.text import join_words, quoted

MAX_BYTES = 100_000_000  # of one file

_PACKAGE = Path(__file__).parents[2]
_DATA_KINDS = (".toml", ".txt", ".csv", ".tsv", ".json", ".py", ".npy", ".npz", ".parquet", ".db", ".pkl")


@dataclass(frozen=True)
class Inputs:
    files: dict[str, bytes] = field(default_factory=dict)  # each file's contents, by its name beside the page
    names: dict[Path, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    folder: Path = field(default_factory=Path.cwd)  # where relative paths start from

    @classmethod
    @untracked_reads()
    def of(cls, typed: Iterable[str], loaded: Iterable[str], read: Iterable[str]) -> "Inputs":
        """Collect the files to copy.

        `typed` holds the arguments that may name files, `loaded` the files that bluffsim read for them, and `read`
        every file that was opened. The loaded files and the modules that they import are copied in their original
        layout, so that they still find each other. Anything else that their code opened may be private, so it is only
        listed.
        """
        here = Path.cwd()
        opened = {_absolute(path, here): Path(path) for path in read}  # the originals matter: `..` may follow a link
        sources = {_absolute(path, here): Path(path) for path in loaded}
        if not (named := {path for text in typed for path in _paths_in(text, here).values()} & sources.keys()):
            return cls()
        sources = {path: source for path, source in sources.items() if path in named or _is_users_file(source)}
        others = {path: source for path, source in opened.items() if path not in sources and _is_users_file(source)}
        homes = {home for path, source in sources.items() for home in (path.parent, source.resolve().parent)}
        modules = [path for path in others if path.suffix == ".py" and {here, *homes} & set(path.parents)]
        sources |= {path: others.pop(path) for path in _imported(sources.values(), modules)}
        try:
            root = Path(os.path.commonpath([path.parent for path in sources]))
            root = here if root.is_relative_to(here) else root
        except ValueError:
            return cls(warnings=["The input files are on different drives, so they are not copied beside the page."])
        names, files = {path: path.relative_to(root).as_posix() for path in sorted(sources)}, {}
        for path, name in names.items():
            with suppress(OSError):
                if sources[path].stat().st_size <= MAX_BYTES:
                    files[name] = sources[path].read_bytes()
        needed = [_relative_name(root, path) for path in sorted(others) if _is_needed(path, homes, files.values())]
        return cls(
            files, {path: name for path, name in names.items() if name in files}, _warnings(names, files, needed)
        )

    def copies(self, out: str | Path, taken: Collection[str]) -> dict[str, bytes]:
        """Return the files to write in the folder `out`, except any whose original is already in place there.

        Raise `InputError` if one has a name in `taken`, which holds the names of the report's own files.
        """
        if clash := next((name for name in self.files if caseless(name) in map(caseless, taken)), None):
            raise InputError(f"The input {quoted(clash)} has the name of one of the report's own files. Rename it.")
        there = {name for path, name in self.names.items() if _is_same(path, _absolute(f"{out}/{name}", Path.cwd()))}
        return {name: data for name, data in self.files.items() if name not in there}

    def beside(self, text: str) -> str:
        """Rewrite the paths in an argument so that it works from the page's folder."""
        spans = sorted(_paths_in(text, self.folder).items(), key=lambda item: item[0][0] - item[0][1])
        for (start, stop), path in spans:
            if path in self.names:
                return self.beside(text[:start]) + self.names[path] + self.beside(text[stop:])
        return text


def _is_same(one: Path, other: Path) -> bool:
    with suppress(OSError, ValueError):
        return one.samefile(other)
    return False


def _absolute(path: str, folder: Path) -> Path:
    return Path(os.path.normpath(folder / os.path.expanduser(path)))  # noqa: PTH111  (Path's may raise)


def _paths_in(text: str, folder: Path) -> dict[tuple[int, int], Path]:
    """Map each span of an argument that lies between separators (+ : , =) to the file that it would name."""
    marks = [-1, *(mark.start() for mark in re.finditer("[+:,=]", text)), len(text)]
    spans = ((start + 1, stop) for start, stop in combinations(marks, 2) if stop > start + 1)
    return {(start, stop): _absolute(text[start:stop].strip(), folder) for start, stop in spans}


def _is_users_file(path: Path) -> bool:
    ours = [(_PACKAGE / part).resolve() for part in ("sim", "strategies", "analyses", "reports")]
    with suppress(RuntimeError):  # there is no home folder
        ours.append(cache.folder().resolve())
    if path.suffix == ".pyc" or any(path.resolve().is_relative_to(folder) for folder in (_PACKAGE, *ours)):
        return False
    return is_file(str(path)) and not is_library("", str(path))


def _imported(files: Iterable[Path], modules: Collection[Path]) -> set[Path]:
    """Return those of `modules` that the files import, directly or through one another."""
    imported: set[Path] = set()
    pending = [file for file in files if file.suffix.lower() == ".py"]
    while pending:
        names = set(_import_names(pending.pop()))
        for module in set(modules) - imported:
            parts = (module.parent if module.stem == "__init__" else module.with_suffix("")).parts
            if any(parts[-len(name) :] == name for name in names):
                imported.add(module)
                pending.append(module)
    return imported


def _import_names(file: Path) -> Iterator[tuple[str, ...]]:
    """Yield each dotted name that a file may import. `from a.b import c` may name the modules a, a.b and a.b.c."""
    with suppress(InputError, SyntaxError, ValueError):
        for node in ast.walk(ast.parse(read_text(file, "Python file", MAX_BYTES))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                for alias in node.names:
                    parts = f"{getattr(node, 'module', None) or ''}.{alias.name}".strip(".").split(".")
                    yield from (tuple(parts[: count + 1]) for count in range(len(parts)))


def _is_needed(path: Path, homes: set[Path], copied: Iterable[bytes]) -> bool:
    """Return whether a file looks like the user's data, unlike one that a library opened, such as /proc/cpuinfo."""
    is_mentioned = any(os.fsencode(path.name) in data for data in copied)
    return is_mentioned or path.suffix.lower() in _DATA_KINDS or bool(homes & set(path.parents))


def _relative_name(root: Path, path: Path) -> str:
    return Path(os.path.relpath(path, root)).as_posix() if path.drive == root.drive else path.name


def _warnings(names: dict[Path, str], files: dict[str, bytes], needed: list[str]) -> list[str]:
    warnings = []
    if needed:
        warnings.append(
            f"To repeat this report, a reader also needs {join_words(map(quoted, needed))}. "
            "What a strategy or a rule opens for itself may be private, so it is not copied beside the page."
        )
    if missing := [quoted(name) for name in names.values() if name not in files]:
        warnings.append(f"Too large or unreadable, and so not copied beside the page: {join_words(missing)}.")
    absolute_paths = [os.fsencode(form) for path in names for form in (path, path.as_posix())]
    if unportable := [quoted(name) for name, data in files.items() if any(path in data for path in absolute_paths)]:
        warnings.append(
            f"A file is named by its whole path in {join_words(unportable)}, which a reader will have to change."
        )
    return warnings
