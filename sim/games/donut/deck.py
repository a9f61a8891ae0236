"""The decks of Dog Hat Donut: the assumed one, and a user's own, from a CSV file or from Python.

`rules.py` reads the setting `deck` with `read_deck` or `check_deck`.
"""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from bluffsim.sim.errors import InputError
from bluffsim.sim.util import parsing
from bluffsim.sim.util.files import read_text
from bluffsim.sim.util.text import quoted, suggest

CLOTHING = ("glasses", "hat", "bowtie")
FEWEST_CARDS = 3
MAX_CARDS = 48
HIGHEST_NUMBER = 9999
LONGEST_NAME = 40


class Face(NamedTuple):
    """What is printed on one card."""

    number: int
    animal: str
    clothing: str  # one of CLOTHING, or ""
    donut: bool


_ANIMALS = ("dog", "cat", "cow", "pig", "sheep", "horse", "duck", "owl", "frog", "lion", "monkey", "crocodile")
ASSUMED: tuple[Face, ...] = tuple(
    Face(number, animal, CLOTHING[(number - 1) % 3], number % 2 == 0) for number, animal in enumerate(_ANIMALS, 1)
)

_COLUMNS = Face._fields
_HEADINGS = {column + plural: column for column in _COLUMNS for plural in ("", "s")} | {"doughnut": "donut"}
_NEEDED = "number, animal, clothing and donut"
_BAD_QUOTE = 'a quotation mark (") is unmatched, or a cell is far too long.'
_NO_CLOTHING = {"", "-", "–", "—", "none", "nothing", "no"}
_TICKS = {"✓", "✔"}
# A spreadsheet saves TRUE and FALSE in its own language, and decks that users have stored must still open.
_YES = {*parsing.YES, "1", "x", "donut", "wahr", "vrai", "verdadero", "vero", "waar"} | _TICKS
_NO = {*parsing.NO, "0", "falsch", "faux", "falso", "onwaar"} | _NO_CLOTHING
_JOINERS = "\u200c\u200d"  # invisible, but part of the spelling of some words and emoji

_Cards = dict[str, Sequence[object]]  # each card's four values, keyed by where it came from, such as "row 3"


def read_deck(path: str | Path) -> tuple[Face, ...]:
    """Return the deck in a CSV file, sorted by number. Raise an InputError that names the file, row and cause."""
    text = read_text(path, "deck file")
    try:
        return _check(_cards_in(text))
    except InputError as error:
        raise InputError(f"In the deck file {quoted(path)}, {error}") from None


def check_deck(cards: Iterable[Mapping[str, object] | Sequence[object]]) -> tuple[Face, ...]:
    """Return the deck, sorted by number, from a DataFrame, mappings or (number, animal, clothing, donut) tuples.

    Raise an InputError that names the card and the cause if it is invalid.
    """
    if hasattr(cards, "reset_index") and hasattr(cards, "columns"):  # pandas is too slow to import here
        cards = _rows_of_frame(cards)
    if isinstance(cards, str | bytes | Mapping) or not isinstance(cards, Iterable):
        raise InputError(f"A deck is a list of cards, each with {_NEEDED}.")
    try:
        values: _Cards = {}
        for index, card in zip(range(1, MAX_CARDS + 2), cards, strict=False):
            values[f"card {index}"] = _values_of(card, f"card {index}")
        return _check(values)
    except InputError as error:
        raise InputError(f"In the deck, {error}") from None


def _rows_of_frame(frame: Any) -> list[list[object]]:
    """Return a DataFrame's four columns as rows, even if one is the index, and without blank rows."""
    table = frame.reset_index(drop=not set(frame.index.names) - {None, *frame.columns}).dropna(how="all")
    columns = _find_columns(list(table.columns), "In the deck")
    rows: list[list[object]] = table.astype(object).where(table.notna(), None).to_numpy()[:, columns].tolist()
    return rows


def _values_of(card: object, place: str) -> Sequence[object]:
    if isinstance(card, Mapping):
        values = list(card.values())
        return [values[index] for index in _find_columns(list(card), place)]
    if isinstance(card, Sequence) and not isinstance(card, str | bytes) and len(card) == len(_COLUMNS):
        return card
    raise InputError(f"{place}: a card has four values ({_NEEDED}), not {_shown(card)}.")


def _cards_in(text: str) -> _Cards:
    delimiter, header_row, header = _find_header(text)
    columns = _find_columns(header, f"row {header_row}")
    cards: _Cards = {}
    cut_short = []
    for row, cells in _rows(text, delimiter):
        if row <= header_row or (cells is not None and not _tidy("".join(cells))):
            continue
        if cells is None or any(_contains_rows(cell, delimiter) for cell in cells):
            raise InputError(f"row {row}: {_BAD_QUOTE}")
        if _tidy("".join(cells[len(header) :])):
            raise InputError(f"row {row}: there are more cells than headings. Quote any that holds {delimiter!r}.")
        if len(cells) <= max(columns):
            cut_short.append((row, len(cells)))
        cards[f"row {row}"] = [cells[index] if index < len(cells) else "" for index in columns]
        if len(cards) > MAX_CARDS:
            break
    # Some programs drop a row's empty last cells. But where "no" is spelt out, a missing donut cell was lost.
    if any(_word(donut) in _NO - {""} for *_, donut in cards.values()):
        for row, length in cut_short:
            if length <= columns[-1]:
                raise InputError(f"row {row}: only {length} of the {len(header)} cells are there.")
    return cards


def _rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str] | None]]:
    """Yield each row with the number that a spreadsheet shows. An unparsable row is None, as it may be just a title."""
    unpadded = re.sub(rf'"[ \xa0]+(?={re.escape(delimiter)}|$)', '"', text, flags=re.MULTILINE)
    reader = csv.reader(io.StringIO(unpadded), delimiter=delimiter, skipinitialspace=True, strict=True)
    for row in range(1, text.count("\n") + 2):
        try:
            yield row, next(reader, [])
        except csv.Error:
            yield row, None


def _contains_rows(cell: str, delimiter: str) -> bool:
    """Return whether a cell holds whole rows, as happens between two stray quotation marks."""
    later_lines = (line.split(delimiter) for line in cell.split("\n")[1:])
    return any(len(parts) >= len(_COLUMNS) and any(part.strip().isdigit() for part in parts) for parts in later_lines)


def _find_header(text: str) -> tuple[str, int, list[str]]:
    """Return the delimiter, row number and cells of the first row that names the most columns."""
    if not text.strip():
        raise InputError(f"there is nothing. It needs the headings {_NEEDED}, then a row for each card.")
    most_named, best = 0, None
    for delimiter in ",;\t|":
        for row, cells in _rows(text, delimiter):
            named = len({_heading(cell) for cell in cells if cell} - {None}) if cells else 0
            if cells and named > most_named:
                most_named, best = named, (delimiter, row, cells)
            if most_named == len(_COLUMNS):
                break
    if best is None or most_named < 2:
        for row, cells in _rows(text, ","):
            if cells is None and "donut" in text.lower():
                raise InputError(f"row {row}: {_BAD_QUOTE}")
        raise InputError(f"no row has the headings {_NEEDED}, separated by commas, semicolons or tabs.")
    return best


def _find_columns(headings: Sequence[object], place: str) -> list[int]:
    names = [_heading(heading) for heading in headings]
    for column in _COLUMNS:
        if column not in names:
            found = _shown(", ".join(map(str, headings)), 100)
            raise InputError(f"{place}: the column '{column}' is missing. A deck needs {_NEEDED}; found {found}.")
        if names.count(column) > 1:
            raise InputError(f"{place}: the column '{column}' is there twice. Remove or rename one.")
    return [names.index(column) for column in _COLUMNS]


def _check(cards: _Cards) -> tuple[Face, ...]:
    faces: list[Face] = []
    first_seen: dict[str, str] = {}
    for place, (number, animal, clothing, donut) in cards.items():
        try:
            face = Face(_number(number), _animal(animal), _clothing(clothing), _donut(donut))
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
        if len(faces) == MAX_CARDS:
            raise InputError(f"{place}: too many cards. A deck has at most {MAX_CARDS}.")
        for unique in (f"the number {face.number}", f"the animal {quoted(face.animal)}"):
            if first_seen.setdefault(unique, place) != place:
                raise InputError(f"{place}: {unique} is repeated from {first_seen[unique]}. Each card needs its own.")
        faces.append(face)
    if len(faces) < FEWEST_CARDS:
        raise InputError(f"there are too few cards: {len(faces)}. A deck needs at least {FEWEST_CARDS}.")
    _refuse_ambiguous_cross(cards)
    return tuple(sorted(faces))


def _refuse_ambiguous_cross(cards: _Cards) -> None:
    """Raise an InputError if `x` could mean "no". It marks a donut, but not beside ticks, or beside only yeses."""
    marks = {_word(donut): place for place, (*_, donut) in reversed(cards.items())}
    if "x" in marks and len(marks) > 1 and (marks.keys() & _TICKS or marks.keys() <= _YES):
        raise InputError(f"{marks['x']}: beside the other donut marks, 'x' could mean yes or no. Write yes or no.")


def _number(value: object) -> int:
    why = ""
    try:
        # A spreadsheet may write seven as 7,00. A footnoted 7² is not 72.
        number = parsing.parse_int(re.sub(r",00?$", "", _tidy(value)))
        if 0 <= number <= HIGHEST_NUMBER and "No" not in map(unicodedata.category, str(value)):
            return number
    except parsing.ParseError as error:
        why = str(error)
    found = f"is {_shown(value)}" if _tidy(value) else "is empty"
    advice = why or f"Write a whole number from 0 to {HIGHEST_NUMBER}, in digits alone."
    raise InputError(f"the number {found}. {advice}")


def _animal(value: object) -> str:
    name = _tidy(value)
    if not name:
        raise InputError("the animal is empty. Each card needs its own.")
    if not isinstance(value, str):
        raise InputError(f"the animal must be a name, not {_shown(value)}.")
    if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        raise InputError(f"the animal {_shown(value)} holds a control character.")
    if len(name) > LONGEST_NAME:
        raise InputError(f"the animal {_shown(value)} is longer than {LONGEST_NAME} characters.")
    return name


def _clothing(value: object) -> str:
    if _word(value) in _NO_CLOTHING:
        return ""
    kind = parsing.match_choice(_tidy(value), CLOTHING)
    if kind not in CLOTHING:
        raise InputError(f"unknown clothing {_shown(value)}. {suggest(kind[:LONGEST_NAME], CLOTHING)}")
    return kind


def _donut(value: object) -> bool:
    if _word(value) not in _YES | _NO:
        raise InputError(f"the donut is {_shown(value)}. Write yes or no, true or false, 1 or 0, x or nothing.")
    return _word(value) in _YES


def _heading(cell: object) -> str | None:
    return _HEADINGS.get(_tidy(cell).strip("#?:* "))


def _word(value: object) -> str:
    """Return a mark such as yes, 1.0 or a tick in the spelling that `_YES` and `_NO` use."""
    return re.sub(r"(?<=^[01])[.,]00?$|\ufe0f", "", _tidy(value))


def _tidy(value: object) -> str:
    """Return the value as normalised text: lower case, single spaces, composed accents and no invisible marks."""
    if value is None or (isinstance(value, float) and value != value):  # pandas holds an empty cell as NaN
        return ""
    visible = "".join(c for c in str(value) if unicodedata.category(c) != "Cf" or c in _JOINERS)
    return " ".join(unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", visible).casefold()).split())


def _shown(value: object, max_length: int = LONGEST_NAME) -> str:
    text = str(value).strip()
    return quoted(text if len(text) <= max_length else text[:max_length] + "…")
