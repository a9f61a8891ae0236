"""Recognises the charts, rows and rule files that bluffsim wrote, so that `check_replaceable` spares a user's files."""

import hashlib
from contextlib import suppress
from pathlib import Path

_ROW_COLUMNS = ["deal", "seating"]  # every table of games or of decisions starts so
_SIGNATURE = "\n# Once you edit this file, bluffsim will not replace it. Checksum: "


def signed(text: str) -> str:
    """Return a rule file's text with a last line whose checksum shows whether it has been edited since."""
    return f"{text}{_SIGNATURE}{hashlib.sha256(text.encode()).hexdigest()[:12]}\n"


def is_own_output(path: Path) -> bool:
    """Return whether bluffsim wrote this chart, table of rows or unedited rule file. JSON is not judged here."""
    with suppress(ImportError, OSError, ValueError), path.open("rb") as stream:
        match path.suffix.lower():
            case ".png" | ".svg":
                return b"matplotlib.org" in stream.read(4096)
            case ".csv":
                return stream.read(4096).startswith(",".join([*_ROW_COLUMNS, ""]).encode())
            case ".parquet":
                return stream.read(4) == b"PAR1" and _holds_rows_or_nothing(path)
            case ".toml":
                text = path.read_text("utf-8")
                return text == signed(text.rpartition(_SIGNATURE)[0])
    return False


def _holds_rows_or_nothing(path: Path) -> bool:
    import pyarrow.parquet

    try:
        return bool(pyarrow.parquet.read_schema(path).names[:2] == _ROW_COLUMNS)
    except ValueError:  # it was cut off before its index, so nothing can read it
        return True
