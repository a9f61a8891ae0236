"""A report's folder. It is replaced whole or not at all, and a file that no report wrote is never touched."""

import hashlib
import json
import os
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from bluffsim.sim.errors import InputError, RunError
from bluffsim.sim.text import quoted

MANIFEST = ".bluffsim-report.json"  # each file that the last report wrote, and its digest


def check_folder(path: str | Path, names: Iterable[str]) -> Path:
    """Find out before the games are played whether files of these names could be written. It creates nothing."""
    problem = f"The report cannot be written to {quoted(path)}"
    try:
        folder = Path(path).expanduser()
        existing = next(each for each in (folder, *folder.absolute().parents) if os.path.lexists(each))
        if not existing.is_dir():
            raise InputError(f"{problem}: {quoted(existing)} is not a folder.")
        tempfile.TemporaryFile(dir=existing).close()
        written = _written(folder)
        for name in names:
            if os.path.lexists(folder / name) and (name not in written or (folder / name).is_dir()):
                raise InputError(f"{problem}: its {name} is not from a report. Move that, or choose another folder.")
    except OSError as error:
        raise InputError(f"{problem}: {error.strerror}.") from None
    except (ValueError, RuntimeError, TypeError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(f"{problem}: it is not a valid path.") from None
    return folder


def _written(folder: Path) -> dict[str, object]:
    try:
        listed = json.loads((folder / MANIFEST).read_bytes())
    except (OSError, ValueError):
        return {}
    return {name: listed[name] for name in listed if Path(name).name == name} if isinstance(listed, dict) else {}


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def write_folder(path: str | Path, files: Mapping[str, bytes]) -> None:
    """Files go in in the order given, so put the page last."""
    folder = check_folder(path, files)
    earlier = _written(folder)
    manifest = json.dumps({name: _digest(data) for name, data in files.items()}, indent=1).encode()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder, prefix=".draft-") as draft:
            _swap_in(folder, Path(draft), {MANIFEST: manifest, **files})
    except OSError as error:
        raise RunError(
            f"The report could not be written to {quoted(path)}: {error.strerror}. What was there is unchanged."
        ) from None
    for name in earlier.keys() - files.keys():
        with suppress(OSError):  # a file that was edited since is the user's now
            if not (folder / name).is_symlink() and _digest((folder / name).read_bytes()) == earlier[name]:
                (folder / name).unlink()


def _swap_in(folder: Path, draft: Path, files: Mapping[str, bytes]) -> None:
    for name, data in files.items():
        (draft / name).write_bytes(data)
        if (folder / name).exists():
            (draft / f"{name}.old").write_bytes((folder / name).read_bytes())
    try:
        for name in files:
            (draft / name).replace(folder / name)
    except BaseException:  # Ctrl-C too
        for name in [name for name in files if not (draft / name).exists()]:
            if (old := draft / f"{name}.old").exists():
                old.replace(folder / name)
            else:
                (folder / name).unlink()
        raise
