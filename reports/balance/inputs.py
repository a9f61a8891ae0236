"""The user's files that a report rests on. They are copied beside its page, so that its commands work from there."""

import os
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path

from bluffsim.sim.errors import InputError
from bluffsim.sim.guard import unwatched
from bluffsim.sim.jit import cache
from bluffsim.sim.jit.origins import is_library
from bluffsim.sim.text import listing, quoted
from bluffsim.sim.typed import is_file

MOST_BYTES = 100_000_000  # of one file

_PACKAGE = Path(__file__).parents[2]
_OUR_KINDS = (".toml", ".txt", ".csv", ".tsv", ".json", ".py")


@dataclass(frozen=True)
class Inputs:
    files: dict[str, bytes] = field(default_factory=dict)  # as they were read, by their names beside the page
    names: dict[Path, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    folder: Path = field(default_factory=Path.cwd)  # that paths were typed in

    @classmethod
    @unwatched()
    def of(cls, typed: Iterable[str], read: Iterable[str]) -> "Inputs":
        """`typed` is the arguments that may name files, and `read` all that was opened to load them.

        The copies lie as the files do, so that one still finds another. A strategy may open anything, so nothing
        hidden is taken, and from far off only the kinds of file that bluffsim reads.
        """
        opened = {_whole(path, Path.cwd()) for path in read}
        named = {path for text in typed for path in _paths_in(text, Path.cwd()).values() if path in opened}
        homes = {path.parent for path in named}
        near = (path for path in opened if path.suffix.lower() in _OUR_KINDS or homes & set(path.parents))
        if not (found := sorted(named | set(filter(_is_theirs, near))) if named else []):
            return cls()
        try:
            root = Path(os.path.commonpath([path.parent for path in found]))
            root = Path.cwd() if root.is_relative_to(Path.cwd()) else root
        except ValueError:
            return cls(warnings=["The input files are on different drives, so they are not copied beside the page."])
        names = {path: path.relative_to(root).as_posix() for path in found}
        names = {path: name for path, name in names.items() if path in named or not re.search(r"(^|/)\.", name)}
        files = {}
        for path, name in names.items():
            with suppress(OSError):
                if path.stat().st_size <= MOST_BYTES:
                    files[name] = path.read_bytes()
        return cls(files, {path: name for path, name in names.items() if name in files}, _warnings(names, files))

    def copies(self, out: str | Path, taken: Collection[str]) -> dict[str, bytes]:
        """Those to write in this folder: not one that lies there already. `taken` is the report's own names."""
        if clash := next((name for name in self.files if name in taken), None):
            raise InputError(f"The input {quoted(clash)} has the name of one of the report's own files. Rename it.")
        there = {name for path, name in self.names.items() if _is_same(path, _whole(f"{out}/{name}", Path.cwd()))}
        return {name: data for name, data in self.files.items() if name not in there}

    def beside(self, text: str) -> str:
        """An argument, as it is typed in the page's folder."""
        spans = sorted(_paths_in(text, self.folder).items(), key=lambda item: item[0][0] - item[0][1])
        for (start, stop), path in spans:
            if path in self.names:
                return self.beside(text[:start]) + self.names[path] + self.beside(text[stop:])
        return text


def _is_same(one: Path, other: Path) -> bool:
    with suppress(OSError, ValueError):
        return one.samefile(other)
    return False


def _whole(path: str, folder: Path) -> Path:
    return Path(os.path.normpath(folder / os.path.expanduser(path)))  # noqa: PTH111  (Path's may raise)


def _paths_in(text: str, folder: Path) -> dict[tuple[int, int], Path]:
    """Each stretch of an argument, between the marks that join its parts, as the file that it would name."""
    marks = [-1, *(mark.start() for mark in re.finditer("[+:,=]", text)), len(text)]
    stretches = ((start + 1, stop) for start, stop in combinations(marks, 2) if stop > start + 1)
    return {(start, stop): _whole(text[start:stop].strip(), folder) for start, stop in stretches}


def _is_theirs(path: Path) -> bool:
    ours = [(_PACKAGE / part).resolve() for part in ("sim", "strategies", "analyses", "reports")]
    with suppress(RuntimeError):  # there is no home folder
        ours.append(cache.folder().resolve())
    if path.suffix == ".pyc" or any(path.resolve().is_relative_to(folder) for folder in (_PACKAGE, *ours)):
        return False
    return is_file(str(path)) and not is_library("", str(path))


def _warnings(names: dict[Path, str], files: dict[str, bytes]) -> list[str]:
    found = []
    if missing := [quoted(name) for name in names.values() if name not in files]:
        found.append(f"Too large or unreadable, and so not copied beside the page: {listing(missing)}.")
    whole = [os.fsencode(spelling) for path in names for spelling in (path, path.as_posix())]
    if bound := [quoted(name) for name, data in files.items() if any(path in data for path in whole)]:
        found.append(f"A file is named by its whole path in {listing(bound)}, which a reader will have to change.")
    return found
