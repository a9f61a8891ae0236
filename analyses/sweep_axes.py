"""Parses the values that a sweep varies, as in `lives=1..5`, `recall=0..1:0.25` or `direction=up,down`.

`sweep_grid.py` calls it for each `--vary`, once it knows what the name refers to.
"""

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

_DEFAULT_STEPS = 10  # of a range of fractions that names no step

# In a list, a comma separates values. But no value starts with 0 and a digit, so 1,000 and 0,05 are one number each.
_WITHIN_A_NUMBER = r"(?<=\d),(?=0\d)"
_PERHAPS_THOUSANDS = r"(?<![\d.])[1-9]\d{0,2},[1-9]\d\d(?![\d.])"
_LIKELY_THOUSANDS = r"(?<![\d.])[1-9],[1-9]\d\d(?![\d.])"
_LIKELY_DECIMALS = r"0,(?!1$)[1-9]\d*(,\s*[01],\d+)*"


@dataclass(frozen=True)
class StepRange:
    """An arithmetic range whose size is known without listing it, so that a huge one can be rejected."""

    start: Decimal
    step: Decimal
    size: int

    def listed(self) -> list[int | float]:
        return [_number(self.start + place * self.step) for place in range(self.size)]


def read_values(name: str, typed: object, *, fractional: bool) -> StepRange | list[Any]:
    """Return the range or the list of values that was typed for `name`, or raise `InputError`.

    `fractional` says whether the setting or parameter takes fractions, which decides a range's default step.
    """
    if isinstance(typed, range) and typed:
        return StepRange(Decimal(typed.start), Decimal(typed.step), (typed[-1] - typed.start) // typed.step + 1)
    if isinstance(typed, str) and (ends := parsing.range_ends(typed)):
        return _step_range(f"range {quoted(typed)} of {name}", ends, fractional)
    if isinstance(typed, str):
        if re.fullmatch(r"[\d\s.:-]*\.\.[\d\s.:-]*", typed):
            raise InputError(f"The range {quoted(typed)} of {name} needs the form LOW..HIGH or LOW..HIGH:STEP.")
        typed = _items(name, typed)
    if not isinstance(typed, Collection) or len(typed) == 0:
        raise InputError(f"Give {name} a list of values such as 1,2,3, or a range such as 1..5 or 0..1:0.25.")
    return [_normalised(value, fractional) for value in typed]


def _items(name: str, text: str) -> list[str]:
    """Split a list at its commas. `100,200` is two values, and so are `1,000,2,000` and `1,500, 2,500`."""
    inner_comma = re.search(_WITHIN_A_NUMBER, text) and not re.match(r"\s*0\d", text)  # but not 01,02,03
    if re.search(r",\s", text) and (inner_comma or re.search(_LIKELY_THOUSANDS, text)):
        items = re.split(r",\s", text)
    elif inner_comma and (ambiguous := re.search(_PERHAPS_THOUSANDS + r"|(?<=,0\d\d),[1-9]\d\d(?![\d.])", text)):
        raise InputError(
            f"The list {quoted(text)} of {name} is ambiguous: the comma in {quoted(ambiguous[0])} may separate two "
            "values or mark thousands. Write numbers without commas, as 1000 or 1k."
        )
    elif parsing.is_file(text.strip()):  # a deck, with a comma in its name
        items = [text]
    else:
        items = re.split(rf"(?!{_WITHIN_A_NUMBER})," if inner_comma else ",", text)
    return [item for part in items if (item := part.strip().strip(","))]


def ambiguity_warning(name: str, typed: object, *, fractional: bool) -> str:
    """Return a warning if a list may have been meant as fewer numbers with commas in them, or else ""."""
    if not isinstance(typed, str) or parsing.range_ends(typed):
        return ""
    items = _items(name, typed)
    if any("," in item for item in items):
        return ""
    if thousands := re.search(_LIKELY_THOUSANDS, typed):
        advice = f"For one number, write {thousands[0].replace(',', '')}."
    elif fractional and re.fullmatch(_LIKELY_DECIMALS, typed.strip()):
        advice = f"For a decimal comma, write a point: {items[0]}.{items[1]}."
    else:
        return ""
    return f"The commas of {name}={typed} part the values {join_words(items)}. {advice}"


def _step_range(description: str, ends: tuple[str, str, str | None], fractional: bool) -> StepRange:
    def read(end: str) -> Decimal:
        with parsing.parse_context(
            f"In the {description}, an end or a step", end, "a number" if fractional else "a whole number"
        ):
            return parsing.parse_decimal(end, fractional=fractional)

    low, high = read(ends[0]), read(ends[1])
    if low >= high:
        raise InputError(f"The {description} must go from a lower value to a higher one.")
    step = read(ends[2]) if ends[2] else (high - low) / _DEFAULT_STEPS if fractional else Decimal(1)
    if step <= 0:
        raise InputError(f"The {description} needs a step above 0.")
    return StepRange(low, step, int((high - low) / step) + 1)


def size(values: StepRange | list[Any]) -> int:
    return values.size if isinstance(values, StepRange) else len(values)


@dataclass(frozen=True)
class Axis:
    """One dimension of a sweep: what is varied, and the values that it takes."""

    name: str  # as typed
    key: str  # the setting or the parameter
    values: tuple[Any, ...]
    owner: int | None = None  # for a parameter or a handicap, its strategy's first index in the line-up
    kind: AxisKind = "setting"
    objects: Mapping[str, object] = field(default_factory=dict)  # the values that have no text form, by their labels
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
        """Return the object that a label in `values` stands for. Most values stand for themselves."""
        return self.objects.get(value, value)

    @property
    def numeric(self) -> bool:
        return not any(isinstance(value, str) for value in self.values)


def _normalised(value: Any, fractional: bool) -> Any:
    """Return a value as a number if it is one, so that tables sort it and charts space it as one.

    A wrong value passes through, and is rejected when the rules are made.
    """
    value = value.tolist() if hasattr(value, "tolist") else value
    if not has_text_form(value):
        return value
    with suppress(parsing.ParseError):
        return _number(parsing.parse_decimal(value, fractional=fractional))
    return format_value(value)


def _number(number: Decimal) -> int | float:
    return int(number) if number == int(number) else float(number)
