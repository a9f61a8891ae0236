"""What a sweep varies: `lives=1..5`, `recall=0..1:0.25`, `direction=up,down` or `simple.doubt=0,0.1`."""

import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Literal

from bluffsim.sim.errors import InputError
from bluffsim.sim.util import parsing
from bluffsim.sim.util.text import format_value, has_text_form, join_words, quoted

AxisKind = Literal["setting", "parameter", "handicap"]  # the last is one player's own value of a setting: `Ann.lives`

_STEPS = 10  # of a range of fractions that names no step

# In a list, a comma parts two values. But no value starts as those after the comma in 1,000 and 0,05 do.
_WITHIN_A_NUMBER = r"(?<=\d),(?=0\d)"
_PERHAPS_THOUSANDS = r"(?<![\d.])[1-9]\d{0,2},[1-9]\d\d(?![\d.])"
_LIKELY_THOUSANDS = r"(?<![\d.])[1-9],[1-9]\d\d(?![\d.])"
_LIKELY_DECIMALS = r"0,(?!1$)[1-9]\d*(,\s*[01],\d+)*"


@dataclass(frozen=True)
class StepRange:
    """A range that knows its size without being listed, for it may be absurd."""

    start: Decimal
    step: Decimal
    size: int

    def listed(self) -> list[int | float]:
        return [_number(self.start + place * self.step) for place in range(self.size)]


def read_values(name: str, given: object, *, fractional: bool) -> StepRange | list[Any]:
    """`fractional` says whether the thing varied takes fractions, which decides a range's usual step."""
    if isinstance(given, range) and given:
        return StepRange(Decimal(given.start), Decimal(given.step), (given[-1] - given.start) // given.step + 1)
    if isinstance(given, str) and (ends := parsing.range_ends(given)):
        return _steps(f"range {quoted(given)} of {name}", ends, fractional)
    if isinstance(given, str):
        if re.fullmatch(r"[\d\s.:-]*\.\.[\d\s.:-]*", given):
            raise InputError(f"The range {quoted(given)} of {name} needs the form LOW..HIGH or LOW..HIGH:STEP.")
        given = _items(name, given)
    if not isinstance(given, Collection) or len(given) == 0:
        raise InputError(f"Give {name} a list of values such as 1,2,3, or a range such as 1..5 or 0..1:0.25.")
    return [_plain(value, fractional) for value in given]


def _items(name: str, text: str) -> list[str]:
    """`100,200` is two values, and so is `1,000,2,000`, and `1,500, 2,500`."""
    marked = re.search(_WITHIN_A_NUMBER, text) and not re.match(r"\s*0\d", text)  # 01,02,03 is three values
    if re.search(r",\s", text) and (marked or re.search(_LIKELY_THOUSANDS, text)):
        items = re.split(r",\s", text)
    elif marked and (doubt := re.search(_PERHAPS_THOUSANDS + r"|(?<=,0\d\d),[1-9]\d\d(?![\d.])", text)):
        raise InputError(
            f"The list {quoted(text)} of {name} is ambiguous: the comma in {quoted(doubt[0])} may part two values or "
            "mark thousands. Write numbers without commas, as 1000 or 1k."
        )
    elif parsing.is_file(text.strip()):  # a deck, with a comma in its name
        items = [text]
    else:
        items = re.split(rf"(?!{_WITHIN_A_NUMBER})," if marked else ",", text)
    return [item for each in items if (item := each.strip().strip(","))]


def ambiguity_warning(name: str, given: object, *, fractional: bool) -> str:
    """A sentence, if a list may well have been meant as fewer numbers, with commas in them."""
    if not isinstance(given, str) or parsing.range_ends(given):
        return ""
    items = _items(name, given)
    if any("," in item for item in items):
        return ""
    if thousands := re.search(_LIKELY_THOUSANDS, given):
        advice = f"For one number, write {thousands[0].replace(',', '')}."
    elif fractional and re.fullmatch(_LIKELY_DECIMALS, given.strip()):
        advice = f"For a decimal comma, write a point: {items[0]}.{items[1]}."
    else:
        return ""
    return f"The commas of {name}={given} part the values {join_words(items)}. {advice}"


def _steps(what: str, ends: tuple[str, str, str | None], fractional: bool) -> StepRange:
    def read(end: str) -> Decimal:
        with parsing.parse_context(
            f"In the {what}, an end or a step", end, "a number" if fractional else "a whole number"
        ):
            return parsing.parse_decimal(end, fractional=fractional)

    low, high = read(ends[0]), read(ends[1])
    if low >= high:
        raise InputError(f"The {what} must go from a lower value to a higher one.")
    step = read(ends[2]) if ends[2] else (high - low) / _STEPS if fractional else Decimal(1)
    if step <= 0:
        raise InputError(f"The {what} needs a step above 0.")
    return StepRange(low, step, int((high - low) / step) + 1)


def size(values: StepRange | list[Any]) -> int:
    return values.size if isinstance(values, StepRange) else len(values)


@dataclass(frozen=True)
class Axis:
    name: str  # as typed
    key: str  # the setting or the parameter
    values: tuple[Any, ...]
    owner: int | None = None  # but for a setting, the first place of its strategy in the line-up
    kind: AxisKind = "setting"
    objects: Mapping[str, object] = field(default_factory=dict)  # the values that have no spelling, by their labels
    is_flag: bool = False

    @classmethod
    def of(
        cls,
        name: str,
        key: str,
        values: StepRange | Sequence[Any],
        owner: int | None,
        kind: AxisKind = "setting",
        is_flag: bool = False,
    ) -> "Axis":
        labels, objects = [], {}
        for place, value in enumerate(values.listed() if isinstance(values, StepRange) else values, 1):
            label = value if isinstance(value, int | float | str) else f"{key} {place}"
            if label in labels:
                raise InputError(f"The value {quoted(label)} of {name} is given twice.")
            if label is not value:
                objects[str(label)] = value
            labels.append(label)
        return cls(name, key, tuple(labels), owner, kind, objects, is_flag)

    def meant(self, value: Any) -> object:
        return self.objects.get(value, value)

    @property
    def numeric(self) -> bool:
        return not any(isinstance(value, str) for value in self.values)


def _plain(given: Any, fractional: bool) -> Any:
    """A number where it is one, so that tables sort and charts space it as one. What is wrong is refused later."""
    given = given.tolist() if hasattr(given, "tolist") else given
    if not has_text_form(given):
        return given
    with suppress(parsing.ParseError):
        return _number(parsing.parse_decimal(given, fractional=fractional))
    return format_value(given)


def _number(number: Decimal) -> int | float:
    return int(number) if number == int(number) else float(number)
