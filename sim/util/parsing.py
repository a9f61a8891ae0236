"""Parses values as people type them, or as Python holds them. Options, settings, parameters and files all use it."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from decimal import Decimal
from math import isfinite
from os.path import expanduser, isfile  # unlike Path's, these raise for no name, however odd
from typing import TypeVar

from bluffsim.sim.errors import InputError
from bluffsim.sim.util.text import format_value, quoted

T = TypeVar("T")

MULTIPLES = {"k": 3, "m": 6, "b": 9, "g": 9, "t": 12}  # each suffix's power of ten
PERCENT = {"%": -2}
YES, NO = ("true", "t", "yes", "y", "on"), ("false", "f", "no", "n", "off")

_NUMBER = re.compile(
    r"(?P<sign>[-+]?)(?=\.?\d)(?P<units>\d{0,400}|[1-9]\d{0,30}(?:[, '’]\d{3}){1,30})(?P<fraction>\.\d{0,400})?"
    r"(?:e(?P<power>[-+]?\d{1,3}))? ?(?P<suffix>[a-z%]?)"
)
_LIKE_A_NUMBER = r"\s*([-+−]?\.?\d+(?:[.,_'’\s]\d+)*(?:e[-+]?\d+)?\s?[a-z%]?)\s*"
_RANGE = re.compile(rf"{_LIKE_A_NUMBER}(?:\.\.|[-–:…]){_LIKE_A_NUMBER}(?::{_LIKE_A_NUMBER})?", re.IGNORECASE)
_REST_OF_A_PATH = r"[^=]*?(?:[\\/]|\.[A-Za-z]\w*\s*(?:[:,+]|$))"


class ParseError(ValueError):
    """A value cannot be parsed. The message, if there is one, is a sentence that says why."""


@contextmanager
def parse_context(what: str, value: object, must_be: str) -> Iterator[None]:
    """Turn a `ParseError` in the block into an `InputError` that names `what` was wrong and what it `must_be`."""
    try:
        yield
    except ParseError as why:
        raise invalid_value(what, value, must_be, str(why)) from None


def invalid_value(what: str, value: object, must_be: str, why: str = "") -> InputError:
    return InputError(f"{what} cannot be {quoted(format_value(value))}: it must be {must_be}. {why}".rstrip())


def parse_int(value: object) -> int:
    """Return an integer from a form such as `1000000`, `1_000_000`, `1,000,000`, `1 000 000`, `1e6` or `1M`."""
    number = parse_decimal(value, fractional=False)
    if number != int(number):
        raise ParseError
    return int(number)


def parse_int_in_range(value: object, what: str, low: int, high: int, example: str = "") -> int:
    with parse_context(what, value, f"a whole number from {low:,} to {high:,}{example}"):
        if not low <= (number := parse_int(value)) <= high:
            raise ParseError
    return number


def parse_float(value: object, suffixes: Mapping[str, int] = MULTIPLES | PERCENT) -> float:
    """Return a finite float from any form that `parse_int` takes, or from one such as `0.25`, `.25` or `25%`."""
    number = float(parse_decimal(value, fractional=True, suffixes=suffixes))
    if not isfinite(number):
        raise ParseError
    return number


def parse_decimal(value: object, *, fractional: bool, suffixes: Mapping[str, int] | None = None) -> Decimal:
    """Return a number exactly. `fractional` says whether fractions are expected, which decides what is ambiguous."""
    if suffixes is None:
        suffixes = MULTIPLES | PERCENT if fractional else MULTIPLES
    text = re.sub(r"(?<=\d)_(?=\d)", "", _tidy(value).replace("−", "-"))
    if isinstance(value, str):  # Python's own numbers have one meaning
        _reject_ambiguous(text, fractional)
    elif hasattr(value, "denominator") and "/" in text:  # a Fraction
        text = str(float(value))  # type: ignore[arg-type]
    match = _NUMBER.fullmatch(text)
    if not match or (match["suffix"] and match["suffix"] not in suffixes):
        raise ParseError
    units, power = re.sub(r"\D", "", match["units"]), int(match["power"] or 0) + suffixes.get(match["suffix"], 0)
    return Decimal(f"{match['sign']}0{units}{match['fraction'] or ''}e{power}")


def _reject_ambiguous(text: str, fractional: bool) -> None:
    """Raise if a point or comma has two meanings: many countries write 10.000 for ten thousand and 0,5 for a half."""
    bare = text.replace(".", "").replace(",", ".")
    if re.fullmatch(r"[-+]?[1-9]\d{0,2}(\.\d{3})+,\d+|[-+]?[1-9]\d{0,2}(\.\d{3}){2,}", text):
        raise ParseError(f"A point between digits is ambiguous: it may mark thousands or decimals. Write {bare}.")
    if not fractional and re.fullmatch(r"[-+]?[1-9]\d{0,2}\.\d{3}", text):
        other = f"{bare} or {text[:-4]}" if text.endswith(".000") else bare
        raise ParseError(f"The point is ambiguous: it may mark thousands or decimals. Write {other}.")
    if fractional and re.fullmatch(r"[-+]?[1-9]\d{0,2},(?!000)\d{3} ?%?", text):
        raise ParseError(
            f"The comma is ambiguous: it may mark thousands or decimals. Write {text.replace(',', '')} or {bare}."
        )
    if re.fullmatch(r"[-+]?\d*,\d+ ?[a-z%]?", text) and not _NUMBER.fullmatch(text):
        raise ParseError(f"A comma marks only thousands. For a decimal comma, write a point: {bare}.")


def range_ends(text: str) -> tuple[str, str, str | None] | None:
    """Return the two ends and any step of `1..5`, `1-5` or `0..1:0.25` as text, or None if it is not a range."""
    match = _RANGE.fullmatch(text)
    return (match[1], match[2], match[3]) if match else None


def parse_bool(value: object) -> bool:
    """Return a bool from true, yes, on or 1, or from their opposites."""
    if (text := _tidy(value)) in YES + NO:
        return text in YES
    if (digit := parse_decimal(value, fractional=True, suffixes={})) not in (0, 1):
        raise ParseError
    return bool(digit)


def match_choice(value: object, choices: Iterable[str]) -> str:
    """Return the one choice that differs from a value only in case, spaces, hyphens or underscores.

    If there is no such choice, or more than one, return the value as text.
    """
    text, choices = str(value), set(choices)
    alike = [] if text in choices else [choice for choice in choices if _folded(choice) == _folded(text)]
    return alike[0] if len(alike) == 1 else text


def normalise_keys(mapping: Mapping[str, T], keys: Iterable[str]) -> dict[str, T]:
    """Return a copy with each key spelt as in `keys`, where it matches one. Raise if two then conflict."""
    normalised: dict[str, T] = {}
    keys = list(keys)
    for key, value in mapping.items():
        _put(normalised, match_choice(key, keys), value)
    return normalised


def _put(mapping: dict[str, T], key: str, value: T, where: str = "") -> None:
    if (first := format_value(mapping.setdefault(key, value))) != format_value(value):
        raise InputError(
            f"{where}{quoted(key)} is given twice, as {quoted(first)} and as {quoted(format_value(value))}."
        )


def _tidy(value: object) -> str:
    """Return a value as lower-case text, without the odd spaces and invisible marks that come with pasted text."""
    return " ".join("".join(letter for letter in str(value) if unicodedata.category(letter) != "Cf").lower().split())


def _folded(text: str) -> str:
    return re.sub(r"(?<=[^\W\d_])[-\u2010-\u2015_ ]+(?=\w)", "", _tidy(text))


def is_file(path: str) -> bool:
    return isfile(expanduser(path))  # noqa: PTH111, PTH113


def split_name(text: str) -> tuple[str, str]:
    """Split `name:options` in two. The name may be a path with colons, as in `C:\\bots` or `12:30/bot.py`."""
    colons = [colon.start() for colon in re.finditer(":", text)]
    files = [end for end in (*colons, len(text)) if is_file(text[:end].strip())]
    likely = (end for end in colons if not re.match(_REST_OF_A_PATH, text[end + 1 :]))
    end = files[-1] if files else next(likely, len(text))
    return text[:end].strip(), text[end + 1 :]


def split_options(text: str) -> tuple[str, dict[str, str]]:
    """Return the name and the pairs of `name:key=value,…`. A comma within a number or a path is kept."""
    name, options = split_name(text)
    pairs = re.split(rf"(?!(?<=[\d=]),\d),(?!{_REST_OF_A_PATH})", options)
    return name, parse_pairs([pair for pair in pairs if pair.strip()], f"In {quoted(text)}, ")


def parse_pairs(pairs: Iterable[str], where: str = "") -> dict[str, str]:
    parsed: dict[str, str] = {}
    for pair in pairs:
        key, equals, value = (part.strip() for part in pair.partition("="))
        if not (key and equals):
            raise InputError(f"{where}{quoted(pair)} needs the form key=value.")
        _put(parsed, key, value, where)
    return parsed
