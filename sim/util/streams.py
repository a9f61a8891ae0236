"""Prints safely to a standard stream, which may be closed or full, or unable to encode some characters."""

import codecs
import sys
from contextlib import suppress

ERROR_HANDLER = "bluffsim.stand-ins"  # for `errors=`
_PLAIN = {"−": "-", "–": "-", "—": "-", "†": "*", "‡": "**", "·": ".", "×": "x", "±": "+/-", "…": "...", "’": "'"}
_PLAIN |= dict.fromkeys("“”", '"')


def _ascii_substitutes(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    lacking = error.object[error.start : error.end]
    return "".join(_PLAIN.get(c) or c.encode("ascii", "backslashreplace").decode() for c in lacking), error.end


codecs.register_error(ERROR_HANDLER, _ascii_substitutes)


def for_stdout(text: str) -> str:
    """Return the text with an ASCII substitute for each character that stdout cannot encode."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    with suppress(LookupError, TypeError):  # a replaced stdout may have any value as its encoding
        return text.encode(encoding, ERROR_HANDLER).decode(encoding)
    return text


def print_stderr(message: str) -> None:
    """Print a line on stderr. A failure is ignored, because no work should stop for want of a message."""
    if sys.stderr:
        with suppress(OSError, ValueError):
            print(message, file=sys.stderr, flush=True)
