"""Builds the pieces of messages: a user's text made safe to show, counts, lists and spelling suggestions."""

import re
import shlex
import sys
from collections.abc import Iterable
from difflib import get_close_matches

NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")

# Python calls these unprintable: other spaces, what joins letters or emoji, and emoji that are newer than it is.
_HARMLESS = re.compile("[\xa0\u2000-\u200a\u202f\u205f\u3000\u200c\u200d\U0001f000-\U0001faff\U000e0020-\U000e007f]")


def printable(text: object) -> str:
    """Return the text with every control character escaped, except line breaks."""
    if (text := str(text)).isprintable():
        return text
    return "".join(c if c.isprintable() or c == "\n" or _HARMLESS.match(c) else repr(c)[1:-1] for c in text)


def quoted(text: object) -> str:
    """Return a user's text in quotes, on one line. Invisible characters are escaped, as they may be the mistake."""
    return "'" + "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(text)) + "'"


def command_line(words: Iterable[str]) -> str:
    """Return the arguments joined and quoted, so that they can be pasted into this system's shell."""
    return " ".join(map(_for_windows, words)) if sys.platform == "win32" else shlex.join(words)


def _for_windows(word: str) -> str:
    """Quote a word with double quotes, which suit PowerShell and cmd.exe, or else with PowerShell's single ones."""
    if re.fullmatch(r"[\w+=:./-]+", word):
        return word
    if re.search(r'[$`%!"“”„\n]|\\$', word):
        return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", word) + "'"
    return f'"{word}"'


def format_value(value: object) -> str:
    """Return a setting's value as `--set` takes it."""
    if isinstance(value, list | tuple):
        return "/".join(map(str, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def has_text_form(value: object) -> bool:
    """Return whether `format_value` can write a value. It cannot write a deck that was made in Python."""
    parts = value if isinstance(value, list | tuple) else [value]
    return all(isinstance(part, str) or not isinstance(part, Iterable) for part in parts)


def plural(noun: str, number: float) -> str:
    return noun if number == 1 else f"{noun}s"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {plural(noun, number)}"


def join_words(words: Iterable[object], joiner: str = "and") -> str:
    """Return the words as a list in prose, such as "a, b and c"."""
    *leading, last = map(str, words)
    return f"{', '.join(leading)} {joiner} {last}" if leading else last


def suggest(word: str, choices: Iterable[str]) -> str:
    """Return a sentence about a misspelt word, which offers the closest choice or else lists them all."""
    by_lower = {choice.lower(): choice for choice in choices}
    begun = [choice for choice in by_lower if len(word) > 2 and choice.startswith(word.lower())]
    if close := get_close_matches(word.lower(), begun, n=1, cutoff=0) or get_close_matches(word.lower(), by_lower, n=1):
        return f"Did you mean '{by_lower[close[0]]}'?"
    return f"The choices are: {', '.join(by_lower.values())}." if by_lower else "There are none."
