"""Text for a standard stream, which may lack a character, or be closed or full."""

import codecs
import sys
from contextlib import suppress

ERROR_HANDLER = "bluffsim.stand-ins"  # for `errors=`
_PLAIN = {"−": "-", "–": "-", "—": "-", "†": "*", "‡": "**", "·": ".", "×": "x", "±": "+/-", "…": "...", "’": "'"}
_PLAIN |= dict.fromkeys("“”", '"')


def _stand_ins(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    lacking = error.object[error.start : error.end]
    return "".join(_PLAIN.get(c) or c.encode("ascii", "backslashreplace").decode() for c in lacking), error.end


codecs.register_error(ERROR_HANDLER, _stand_ins)


def for_stdout(text: str) -> str:
    """With a stand-in for each character that stdout lacks."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    with suppress(LookupError, TypeError):  # a stand-in for the stream itself may name anything
        return text.encode(encoding, ERROR_HANDLER).decode(encoding)
    return text


def print_stderr(remark: str) -> None:
    """On stderr, if that can be written. No work stops for a remark."""
    if sys.stderr:
        with suppress(OSError, ValueError):
            print(remark, file=sys.stderr, flush=True)
