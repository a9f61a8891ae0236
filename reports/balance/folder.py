"""Writes a report's folder, for `ReportResult.write`.

The folder is replaced whole or not at all, and a file that the user made or edited is never touched.
"""

import hashlib
import json
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from bluffsim.reports.balance.website import DATA
from bluffsim.sim.errors import InputError, RunError
from bluffsim.sim.util.files import Draft, replace_file, write_atomically
from bluffsim.sim.util.output_guard import guard_outputs, untracked_reads
from bluffsim.sim.util.text import quoted

MANIFEST = ".bluffsim-report.json"  # each file that the last report wrote, and its digest
PARTIAL = "partial"  # the folder for an interrupted report, within that of an earlier one
_DRAFTS = ".bluffsim-draft"


@contextmanager
def reserved(path: str | Path, names: Iterable[str]) -> Iterator[Path]:
    """Check that files of these names could be written in a folder, guard them, and yield the folder.

    It creates nothing, so it can be called before any game is played.
    """
    folder = _check_folder(path, names := list(names))
    with guard_outputs(out=[folder / name for name in sorted({MANIFEST, *names, *_unedited(folder)})]):
        yield folder


def _check_folder(path: str | Path, names: Iterable[str]) -> Path:
    problem = f"The report cannot be written to {quoted(path)}"
    try:
        folder = Path(path).expanduser()
        existing = next(parent for parent in (folder, *folder.absolute().parents) if os.path.lexists(parent))
        if not existing.is_dir():
            raise InputError(f"{problem}: {quoted(existing)} is not a folder.")
        Draft(existing / MANIFEST).discard()
        written, unedited = _read_manifest(folder), _unedited(folder)
        for name in names:
            if blocked := next((parent for parent in _folders_of(folder, name) if _is_not_a_folder(parent)), None):
                raise InputError(f"{problem}: {quoted(blocked)} is in the way. Move that, or choose another folder.")
            if os.path.lexists(folder / name) and name not in unedited:
                why = "has been edited since the last report" if name in written else "is not from a report"
                raise InputError(f"{problem}: its {name} {why}. Move that, or choose another folder.")
    except OSError as error:
        raise InputError(f"{problem}: {error.strerror}.") from None
    except (ValueError, RuntimeError, TypeError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(f"{problem}: it is not a valid path.") from None
    return folder


def _folders_of(folder: Path, name: str) -> list[Path]:
    """Return the folders between the report's and a file, deepest first. Only a copy of an input has any."""
    return [folder / parent for parent in Path(name).parents[:-1]]


def _is_not_a_folder(path: Path) -> bool:
    return os.path.lexists(path) and (path.is_symlink() or not path.is_dir())


def _stays_inside(folder: Path, name: str) -> bool:
    path = Path(name)
    return not (path.anchor or ".." in path.parts or any(map(_is_not_a_folder, _folders_of(folder, name))))


@untracked_reads()
def _read_manifest(folder: Path) -> dict[str, object]:
    """Return the digest of each file that the last report wrote.

    A file has two, the old and the new, if a report was killed while it replaced the files.
    """
    try:
        listed = json.loads((folder / MANIFEST).read_bytes())
    except (OSError, ValueError):
        return {}
    return {name: listed[name] for name in listed if _stays_inside(folder, name)} if isinstance(listed, dict) else {}


@untracked_reads()
def _unedited(folder: Path) -> dict[str, str]:
    """Return the digests of the files that are as the last report left them. Any other file is now the user's."""
    unedited = {}
    for name, listed in _read_manifest(folder).items():
        with suppress(OSError, ValueError):
            file = folder / name
            digests = listed if isinstance(listed, list) else [listed]
            if file.is_file() and not file.is_symlink() and (digest := _digest(file.read_bytes())) in digests:
                unedited[name] = digest
    return unedited


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def write_folder(path: str | Path, files: Mapping[str, bytes]) -> None:
    """Write the files in the order given, so the caller should put the page last.

    Until all are in place, the manifest lists both reports' files, so that the next report can clean up after a kill.
    """
    with reserved(path, files) as folder:
        old, new = _unedited(folder), {name: _digest(data) for name, data in files.items()}
        both = {name: [digests[name] for digests in (old, new) if name in digests] for name in old | new}
        try:
            with _drafts_in(folder) as drafts:
                _swap_in(folder, drafts, {MANIFEST: json.dumps(both).encode(), **files})
                with suppress(OSError):  # the report is whole, and the next one tries again
                    _remove(folder, old.keys() - new.keys())
                    write_atomically(folder / MANIFEST, json.dumps(new, indent=1).encode())
        except OSError as error:
            raise RunError(
                f"The report could not be written to {quoted(path)}: {error.strerror}. What was there is unchanged."
            ) from None
        _remove_partial(folder)


@untracked_reads()
def _remove_partial(folder: Path) -> None:
    """Remove an interrupted report from within a newer one, whose readers should get neither it nor its inputs."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        inner = folder / PARTIAL
        if not inner.is_symlink() and json.loads((inner / DATA).read_bytes())["partial"]:
            _remove(inner, [*_unedited(inner), MANIFEST])
            inner.rmdir()


def _remove(folder: Path, names: Iterable[str]) -> None:
    for name in names:
        (folder / name).unlink()
        with suppress(OSError):
            for emptied in _folders_of(folder, name):
                emptied.rmdir()


@contextmanager
def _drafts_in(folder: Path) -> Iterator[Path]:
    drafts = folder / _DRAFTS
    shutil.rmtree(drafts, ignore_errors=True)  # left by a report that was killed
    drafts.mkdir(parents=True)
    try:
        yield drafts
    finally:
        shutil.rmtree(drafts, ignore_errors=True)


@untracked_reads()
def _swap_in(folder: Path, draft: Path, files: Mapping[str, bytes]) -> None:
    """Write the files in the draft folder and then move each into place, undoing every move if one fails."""
    drafts = {folder / name: draft / (f".{index}" if "/" in name else name) for index, name in enumerate(files)}
    backups = {file: draft / f".{index}.old" for index, file in enumerate(drafts)}
    for (file, new), data in zip(drafts.items(), files.values(), strict=True):
        new.write_bytes(data)
        if file.exists():
            backups[file].write_bytes(file.read_bytes())
    try:
        for file, new in drafts.items():
            file.parent.mkdir(parents=True, exist_ok=True)
            replace_file(new, file)
    except BaseException:  # Ctrl-C too
        for file in reversed([file for file, new in drafts.items() if not new.exists()]):
            if backups[file].exists():
                backups[file].replace(file)
            else:
                file.unlink()
        raise
