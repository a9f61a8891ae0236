"""Reads a user's small text file, however it was saved, and writes files so that nothing is lost."""

import os
import re
import tempfile
import time
import uuid
from math import inf
from pathlib import Path

from bluffsim.sim.errors import InputError, RunError
from bluffsim.sim.guard import check_outputs
from bluffsim.sim.text import quoted

MOST_BYTES = 1_000_000
READER_SECONDS = 5.0  # to wait for a reader to let go of a file

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_NOT_TEXT = {
    b"PK\x03\x04": "a workbook or an archive (.xlsx, .ods, .numbers, .zip)",
    b"\xd0\xcf\x11\xe0": "an Office document (.xls, .doc)",
    b"\x1f\x8b": "a compressed file",
    b"%PDF-": "a PDF",
    b"{\\rtf": "rich text (.rtf)",
}
_SAVE_AGAIN = "Save it as plain UTF-8 text (from a spreadsheet: as CSV)."


class FileInUse(RunError):
    """Another program keeps a file from being replaced."""


def read_text(path: str | Path, what: str, most_bytes: int = MOST_BYTES) -> str:
    """The file's text, with no byte-order mark and `\\n` line endings. `what` names it in messages: "deck file"."""
    name = f"The {what} {quoted(path)}"
    data = read_bytes(path, name, most_bytes)
    for start, kind in _NOT_TEXT.items():
        if data.startswith(start):
            raise InputError(f"{name} is {kind}, not plain text. {_SAVE_AGAIN}")
    if len(data) > most_bytes:
        raise InputError(f"{name} is over {most_bytes // 10**6} MB, which is too large. Is it the right file?")
    return decoded(data, name)


def decoded(data: bytes, name: str) -> str:
    """`name` starts any message."""
    from charset_normalizer import from_bytes  # here, since most commands read no file

    readings = from_bytes(data, threshold=inf, cp_isolation=_ENCODINGS, preemptive_behaviour=False)
    text = max(map(str, readings), key=_plainness, default=None)
    if text is None or (text and not _plainness(text)):
        raise InputError(f"{name} is not a text file in UTF-8, UTF-16 or Windows-1252. {_SAVE_AGAIN}")
    # Some tools add a second mark, and old Windows ones end a file with Ctrl-Z.
    return re.sub(r"\r\r?\n|\r", "\n", text.lstrip("\ufeff").removesuffix("\x1a"))


def read_bytes(path: str | Path, name: str, most: int) -> bytes:
    """At most one byte more than `most`. `name` starts any message."""
    try:
        file = Path(path).expanduser()
        if file.is_dir():
            raise IsADirectoryError
        with file.open("rb") as stream:
            data = stream.read(most + 1)  # a pipe has no size to ask for
    except FileNotFoundError:
        raise InputError(f"{name} does not exist.") from None
    except IsADirectoryError:
        raise InputError(f"{name} is a folder, not a file.") from None
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}.") from None
    except (ValueError, RuntimeError):  # a NUL in the name, or `~nobody`
        raise InputError(f"{name} is not a valid path.") from None
    check_outputs()
    return data


def _plainness(text: str) -> float:
    """Users' files are mostly ASCII. The library's own first choice can turn a UTF-8 `Č` or `™` into Windows-1252."""
    return 0 if "\0" in text else len(text.encode("ascii", "ignore")) / max(len(text), 1)


def write_atomically(path: Path, data: bytes) -> None:
    """Replace a file whole or not at all, whatever kills the process or fills the disk."""
    path = path.resolve()  # through a link, so that the link stays one
    draft = path.with_name(f".{path.name[:100]}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        with draft.open("xb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        move_over(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def move_over(draft: Path, path: Path) -> None:
    """Windows replaces no file that is open, as it is for a moment to `show` or to a virus scanner."""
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
    """Find out before the games are played, not after, that their result has nowhere to go."""
    name = f"The {what} {quoted(path)} cannot be written"
    try:
        file = Path(path).expanduser()
        if file.exists() and not file.is_file():
            raise InputError(f"{name}: it is {'a folder' if file.is_dir() else 'not an ordinary file'}.")
        if not file.parent.is_dir():
            raise InputError(f"{name}: there is no folder {quoted(file.parent)}.")
        if file.exists() and not os.access(file, os.W_OK):
            raise InputError(f"{name}: it is read-only.")
        tempfile.NamedTemporaryFile(dir=file.resolve().parent).close()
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
    """`write_atomically`, with a message for the user if it fails."""
    check_outputs()  # uncompiled, a strategy may open a file in the middle of a game
    problem, solace = f"{quoted(path)} could not be written", "What was there is unchanged."
    try:
        write_atomically(path, data)
    except PermissionError as error:
        raise FileInUse(f"{problem}: {error.strerror}. Is it open in another program? {solace}") from None
    except OSError as error:
        raise RunError(f"{problem}: {error.strerror}. {solace}") from None
