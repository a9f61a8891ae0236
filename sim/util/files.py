"""Reads users' text files in the usual encodings, and writes files atomically so that nothing is lost.

Its errors are worded for users.
"""

import hashlib
import io
import os
import shutil
import time
import uuid
from contextlib import suppress
from math import inf
from pathlib import Path

from bluffsim.sim.errors import InputError, RunError
from bluffsim.sim.util.output_guard import check_outputs, note_loaded
from bluffsim.sim.util.text import quoted

MAX_BYTES = 1_000_000
READER_SECONDS = 5.0  # how long to wait for another program to close a file

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


class FileInUseError(RunError):
    """Another program keeps a file from being replaced."""


def read_text(path: str | Path, what: str, max_bytes: int = MAX_BYTES, *, is_source: bool = True) -> str:
    """Return a file's text with `\\n` line endings and no byte-order mark, or raise `InputError`.

    `what` names the file in messages, as in "deck file". `is_source` marks a file of rules or a strategy, which a
    report copies for its readers.
    """
    name = f"The {what} {quoted(path)}"
    text = _decoded(_read_bytes(path, name, max_bytes), name)
    if is_source:
        note_loaded(path)
    return text


def _decoded(data: bytes, name: str) -> str:
    from charset_normalizer import from_bytes  # here, since most commands read no file

    # With a one-byte sample it takes the first encoding that fits. Its own ranking misreads a lone `€` or `Č`.
    match = from_bytes(
        data, steps=1, chunk_size=1, threshold=inf, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    ).best()
    if match is None or "\0" in str(match):
        raise InputError(
            f"{name} is not a text file in UTF-8, UTF-16 or Windows-1252. "
            "Save it as plain UTF-8 text (from a spreadsheet: as CSV)."
        )
    return io.StringIO(str(match), newline=None).read()


def _read_bytes(path: str | Path, name: str, max_bytes: int) -> bytes:
    try:
        file = Path(path).expanduser()
        if file.is_dir():
            raise IsADirectoryError
        with file.open("rb") as stream:
            data = stream.read(max_bytes + 1)  # a pipe has no size to ask for
    except FileNotFoundError:
        raise InputError(f"{name} does not exist.") from None
    except IsADirectoryError:
        raise InputError(f"{name} is a folder, not a file.") from None
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}.") from None
    except (ValueError, RuntimeError):  # a NUL in the name, or `~nobody`
        raise InputError(f"{name} is not a valid path.") from None
    check_outputs()
    if len(data) > max_bytes:
        raise InputError(f"{name} is over {max_bytes // 10**6} MB, which is too large. Is it the right file?")
    return data


class Draft:
    """A hidden temporary file beside its target. `commit` renames it, so a crash never leaves half a target."""

    def __init__(self, target: Path) -> None:
        self._target = target.resolve()  # through a link, so that the link stays one
        self._prefix = f".bluffsim-{hashlib.sha256(os.fsencode(self._target.name)).hexdigest()[:12]}"
        self.path = self._target.with_name(f"{self._prefix}-{uuid.uuid4().hex[:8]}.tmp")
        self.path.touch(exist_ok=False)

    def commit(self) -> None:
        """Replace the target, and remove any drafts of it that killed processes left."""
        with suppress(OSError):  # a private file stays private
            shutil.copymode(self._target, self.path)
        replace_file(self.path, self._target)
        with suppress(OSError):
            for left in self.path.parent.glob(f"{self._prefix}-*.tmp"):
                left.unlink()

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)


def write_atomically(path: Path, data: bytes) -> None:
    """Replace a file whole or not at all, whatever kills the process or fills the disk."""
    draft = Draft(path)
    try:
        with draft.path.open("wb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        draft.commit()
    except FileNotFoundError:  # two processes may fill the cache at once, and the first removes the other's draft
        if not path.is_file():
            raise
    finally:
        draft.discard()


def replace_file(draft: Path, path: Path) -> None:
    """Rename a draft over a file, retrying for a while if that is refused.

    Windows cannot replace a file that is open, as it briefly is when `show` or a virus scanner reads it.
    """
    deadline = time.monotonic() + READER_SECONDS
    while True:
        try:
            draft.replace(path)
            return
        except PermissionError:
            if time.monotonic() >= deadline:
                raise
        time.sleep(0.02)


def check_writable(path: str | Path, what: str) -> Path:
    """Return the expanded path, or raise `InputError` if it cannot be written. Call this before playing any game."""
    name = f"The {what} {quoted(path)} cannot be written"
    try:
        file = Path(path).expanduser()
        if file.exists() and not file.is_file():
            raise InputError(f"{name}: it is {'a folder' if file.is_dir() else 'not an ordinary file'}.")
        if not file.parent.is_dir():
            raise InputError(f"{name}: there is no folder {quoted(file.parent)}.")
        if file.exists() and not os.access(file, os.W_OK):
            raise InputError(f"{name}: it is read-only.")
        Draft(file).discard()  # on Windows, `tempfile` would retry for hours where it may not write
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}.") from None
    except InputError:
        raise
    except (TypeError, ValueError, RuntimeError):  # not text, a NUL in the name, or `~nobody`
        raise InputError(f"{name}: it is not a valid path.") from None
    return file


def chart_path(path: str | Path) -> Path:
    if Path(str(path)).suffix.lower() not in (".png", ".svg"):
        raise InputError(f"The chart {quoted(path)} cannot be written: its name must end in .png or .svg.")
    return check_writable(path, "chart")


def write_file(path: Path, data: bytes) -> None:
    """Write a file atomically, and raise `RunError` with a message for the user if that fails."""
    check_outputs()  # uncompiled, a strategy may open a file in the middle of a game
    problem, reassurance = f"{quoted(path)} could not be written", "What was there is unchanged."
    try:
        write_atomically(path, data)
    except PermissionError as error:
        raise FileInUseError(f"{problem}: {error.strerror}. Is it open in another program? {reassurance}") from None
    except OSError as error:
        raise RunError(f"{problem}: {error.strerror}. {reassurance}") from None
