"""Reads a user's small text file, however it was saved, and writes files so that nothing is lost."""

import codecs
import os
import re
import tempfile
import uuid
from pathlib import Path

from bluffsim.sim.errors import InputError, RunError
from bluffsim.sim.text import quoted

MOST_BYTES = 1_000_000

# UTF-32 comes first because its little-endian mark begins with UTF-16's.
_MARKS = {
    codecs.BOM_UTF32_LE: "UTF-32-LE",
    codecs.BOM_UTF32_BE: "UTF-32-BE",
    codecs.BOM_UTF16_LE: "UTF-16-LE",
    codecs.BOM_UTF16_BE: "UTF-16-BE",
    codecs.BOM_UTF8: "UTF-8",
}
_NOT_TEXT = {
    b"PK\x03\x04": "a workbook or an archive (.xlsx, .ods, .numbers, .zip)",
    b"\xd0\xcf\x11\xe0": "an Office document (.xls, .doc)",
    b"\x1f\x8b": "a compressed file",
    b"%PDF-": "a PDF",
    b"{\\rtf": "rich text (.rtf)",
}
_SAVE_AGAIN = "Save it as plain UTF-8 text (from a spreadsheet: as CSV)."


def read_text(path: str | Path, what: str, most_bytes: int = MOST_BYTES) -> str:
    """The file's text, with no byte-order mark and `\\n` line endings. `what` names it in messages: "deck file"."""
    name = f"The {what} {quoted(path)}"
    data = read_bytes(path, name, most_bytes)
    for start, kind in _NOT_TEXT.items():
        if data.startswith(start):
            raise InputError(f"{name} is {kind}, not plain text. {_SAVE_AGAIN}")
    if len(data) > most_bytes:
        raise InputError(f"{name} is over {most_bytes // 10**6} MB, which is too large. Is it the right file?")
    text = _decode(data, name)
    if "\0" in text:
        raise InputError(f"{name} is not a text file. {_SAVE_AGAIN}")
    # Some tools add a second mark, and old Windows ones end a file with Ctrl-Z.
    return re.sub(r"\r\r?\n|\r", "\n", text.lstrip("\ufeff").removesuffix("\x1a"))


def read_bytes(path: str | Path, name: str, most: int) -> bytes:
    """At most one byte more than `most`. `name` starts any message."""
    try:
        file = Path(path).expanduser()
        if file.is_dir():
            raise IsADirectoryError
        with file.open("rb") as stream:
            return stream.read(most + 1)  # a pipe has no size to ask for
    except FileNotFoundError:
        raise InputError(f"{name} does not exist.") from None
    except IsADirectoryError:
        raise InputError(f"{name} is a folder, not a file.") from None
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}.") from None
    except (ValueError, RuntimeError):  # a NUL in the name, or `~nobody`
        raise InputError(f"{name} is not a valid path.") from None


def _decode(data: bytes, name: str) -> str:
    encodings = _likely_encodings(data)
    for encoding in encodings:
        try:
            return data.decode(encoding)
        except UnicodeDecodeError:
            continue
    raise InputError(f"{name} is not valid {' or '.join(encodings)} text. {_SAVE_AGAIN}")


def _likely_encodings(data: bytes) -> tuple[str, ...]:
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return (encoding,)
    # Unmarked UTF-16 shows itself by the zero half of each digit, comma and Latin letter.
    even, odd = data[::2].count(0), data[1::2].count(0)
    if abs(even - odd) > len(data) / 8:
        return ("UTF-16-BE" if even > odd else "UTF-16-LE",)
    return "UTF-8", "Windows-1252"


def write_atomically(path: Path, data: bytes) -> None:
    """Replace a file whole or not at all, whatever kills the process or fills the disk."""
    path = path.resolve()  # through a link, so that the link stays one
    draft = path.with_name(f".{path.name[:100]}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        with draft.open("xb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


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
    try:
        write_atomically(path, data)
    except OSError as error:
        raise RunError(f"{quoted(path)} could not be written: {error.strerror}. What was there is unchanged.") from None
