"""What a sweep varies: `lives=1..5`, `recall=0..1:0.25`, `direction=up,down` or `simple.doubt=0,0.1`."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from bluffsim.sim.errors import InputError
from bluffsim.sim.text import as_typed, quoted

_NUMBER = r"\s*(-?(?:\d{1,30}(?:\.\d{1,30})?|\.\d{1,30})(?:e[-+]?\d{1,2})?)\s*"
_RANGE = re.compile(rf"{_NUMBER}(?:\.\.|[-–:]){_NUMBER}(?::{_NUMBER})?", re.ASCII)
_STEPS = 10  # of a range of fractions that names no step


@dataclass(frozen=True)
class Steps:
    """A range that knows its size without being listed, for it may be absurd."""

    start: Decimal
    step: Decimal
    size: int

    def listed(self) -> list[str]:
        return [f"{(self.start + place * self.step).normalize():f}" for place in range(self.size)]


def read_values(name: str, given: object, *, fractional: bool) -> Steps | list[Any]:
    """`fractional` says whether the thing varied takes fractions, which decides a range's usual step."""
    if isinstance(given, range) and given:
        return Steps(Decimal(given.start), Decimal(given.step), (given[-1] - given.start) // given.step + 1)
    if isinstance(given, str) and (match := _RANGE.fullmatch(given)):
        return _steps(f"The range {quoted(given)} of {name}", match, fractional)
    if isinstance(given, str):
        if re.fullmatch(r"[\d\s.:-]*\.\.[\d\s.:-]*", given):
            raise InputError(f"The range {quoted(given)} of {name} needs the form LOW..HIGH or LOW..HIGH:STEP.")
        given = [value.strip() for value in given.split(",") if value.strip()]
    if not isinstance(given, Collection) or len(given) == 0:
        raise InputError(f"Give {name} a list of values such as 1,2,3, or a range such as 1..5 or 0..1:0.25.")
    return [value.item() if hasattr(value, "item") else value for value in given]


def _steps(what: str, match: re.Match[str], fractional: bool) -> Steps:
    low, high = Decimal(match[1]), Decimal(match[2])
    if low >= high:
        raise InputError(f"{what} must go from a lower value to a higher one.")
    step = Decimal(match[3]) if match[3] else (high - low) / _STEPS if fractional else Decimal(1)
    if step <= 0:
        raise InputError(f"{what} needs a step above 0.")
    return Steps(low, step, int((high - low) / step) + 1)


def size(values: Steps | list[Any]) -> int:
    return values.size if isinstance(values, Steps) else len(values)


@dataclass(frozen=True)
class Axis:
    name: str  # as typed
    key: str  # the setting or the parameter
    values: tuple[Any, ...]
    owner: int | None = None  # for a parameter, the first place of its strategy in the line-up

    @classmethod
    def of(cls, name: str, key: str, values: Steps | Sequence[Any], owner: int | None) -> "Axis":
        listed = values.listed() if isinstance(values, Steps) else values
        plain = tuple(_plain(as_typed(value)) for value in listed)
        if twice := [value for place, value in enumerate(plain) if value in plain[:place]]:
            raise InputError(f"The value {quoted(twice[0])} of {name} is given twice.")
        return cls(name, key, plain, owner)

    @property
    def numeric(self) -> bool:
        return not any(isinstance(value, str) for value in self.values)


def _plain(text: str) -> int | float | str:
    """A number where it is one, so that tables sort and charts space it as one."""
    if not re.fullmatch(_NUMBER, text, re.ASCII):
        return text
    number = Decimal(text)
    return int(number) if number == int(number) else float(number)
