"""Defines `Parameter`: a number or bool that a function takes as a keyword, with its range.

A strategy's parameters and a rule file's settings are both of this kind. `user_code/functions.py` finds them.
"""

import sys
from dataclasses import dataclass, replace
from math import inf, isfinite
from typing import Annotated, Any

from bluffsim.sim.util import parsing

Number = float | int | bool


@dataclass(frozen=True)
class Between:
    """A parameter's range, ends included: `nerve: Annotated[float, Between(0, 5)] = 1`."""

    low: float
    high: float


Chance = Annotated[float, Between(0, 1)]


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: type[Number]
    value: Number
    low: float = -inf
    high: float = inf

    @property
    def span(self) -> str:
        return f"{self.low:g} to {self.high:g}" if isfinite(self.low) or isfinite(self.high) else ""

    @property
    def values(self) -> str:
        """The allowed values in words, to complete "It must be …"."""
        if self.kind is bool:
            return "true or false"
        noun = "a whole number" if self.kind is int else "a number"
        return f"{noun} from {self.span}" if self.span else noun

    def set_to(self, value: Any, owner: str, noun: str = "parameter") -> "Parameter":
        """Return a copy with the value that a user gave, or raise an `InputError` that names `owner` and `noun`."""
        with parsing.parse_context(f"The {noun} {self.name} of {owner}", value, self.values):
            number: Any = (
                parsing.parse_bool(value)
                if self.kind is bool
                else parsing.parse_decimal(value, fractional=self.kind is float)
            )
            if self.kind is int and number != int(number):
                advice = "" if self.span else f"To allow fractions, write its default as {self.value}.0."
                raise parsing.ParseError(advice)
            # Kernels are given every parameter as a float.
            limit: float = 2**53 if self.kind is int else sys.float_info.max
            if not -limit <= number <= limit or not self.low <= self.kind(number) <= self.high:
                raise parsing.ParseError
        return replace(self, value=self.kind(number))
