"""What the facts and the options of a choice are like, and the checks that plain Python makes on them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from numbers import Integral, Real
from typing import Any

import numpy as np

from bluffsim.sim.compiler.desugar.table_calls import names_code
from bluffsim.sim.compiler.sequences import FLAG, LIST, NUMBER
from bluffsim.sim.engine.choices.buffer import LARGEST_NUMBER, MAX_FACTS, MAX_NUMBERS, MAX_OPTIONS, signature_part
from bluffsim.sim.engine.choices.question import ChoiceQuestion, label
from bluffsim.sim.engine.hooks.rule_table import RuleUsageError
from bluffsim.sim.util.text import join_words, quoted

_SEQUENCES = (list, tuple, range, np.ndarray)
_SHAPES = {NUMBER: "a number", FLAG: "True or False", LIST: "a list"}


@dataclass
class Field:
    """One fact, or the options, as far as it has been seen."""

    shape: int
    item: type = bool  # bool, int or float: the widest that it, or any item of it, has been
    low: float = math.inf
    high: float = -math.inf
    longest: int = 1

    def observe(self, value: Any) -> None:
        items = value if self.shape == LIST else [value]
        kinds = {self.item, *map(type, items)}
        self.item = float if float in kinds else int if int in kinds else bool
        self.low, self.high = min([self.low, *items]), max([self.high, *items])
        self.longest = max(self.longest, len(items))

    @property
    def kind(self) -> type:
        """The type of its numbers. A list that was always empty is taken for one of whole numbers."""
        return self.item if self.low <= self.high else int


@dataclass
class Signature:
    """The facts of one decision, in the order of their slots, which is alphabetical."""

    facts: dict[str, Field]
    options: Field = field(default_factory=lambda: Field(LIST))
    labels: dict[int, str] = field(default_factory=dict)  # of each option that has been offered

    @classmethod
    def of(cls, facts: Mapping[str, Any]) -> "Signature":
        return cls({name: Field(_shape(facts[name])) for name in sorted(facts)})

    @property
    def code(self) -> int:
        """A number for its names and shapes, which compiled code works out too."""
        parts = (signature_part(slot, fact.shape) for slot, fact in enumerate(self.facts.values()))
        return 1 + names_code(self.facts) + sum(parts)

    def check(self, name: str, facts: Mapping[str, Any]) -> None:
        """Raise unless these facts have the names and the shapes that the decision had before."""
        if facts.keys() != self.facts.keys():
            now, before = (join_words(sorted(names)) or "no facts" for names in (facts, self.facts))
            raise RuleUsageError(
                f"asks {quoted(name)} with {now}, but before it was with {before}. Give a decision the same facts each "
                "time, or make it two decisions"
            )
        for key, fact in self.facts.items():
            if _shape(facts[key]) != fact.shape:
                raise RuleUsageError(
                    f"gives the fact {quoted(key)} of {quoted(name)} as {facts[key]!r}, but before it was "
                    f"{_SHAPES[fact.shape]}. A fact keeps one type"
                )

    def observe(self, question: ChoiceQuestion) -> None:
        self.options.observe(question.numbers)
        for name, fact in self.facts.items():
            fact.observe(question.plain_facts[name])
        for number, option in zip(question.numbers, question.options, strict=True):
            if number not in self.labels and len(self.labels) < MAX_OPTIONS:
                self.labels[number] = label(option)


def plain_choice(name: str, options: Any, facts: Mapping[str, Any]) -> tuple[list[Any], dict[str, Any]]:
    """Return the options and the facts as Python's own numbers, in new lists. Raise if they are not allowed."""
    asks = f"asks {quoted(name)}"
    if not isinstance(options, _SEQUENCES):
        raise RuleUsageError(f"{asks} with a {type(options).__name__} of options. Give a list, a tuple or a range")
    if not 0 < len(options) <= MAX_OPTIONS:
        many = f"{len(options):,} options, and the most is {MAX_OPTIONS:,}" if len(options) else "no options"
        raise RuleUsageError(f"{asks} with {many}")
    if len(facts) > MAX_FACTS:
        raise RuleUsageError(f"{asks} with {len(facts)} facts, and the most is {MAX_FACTS}. Put some in a list")
    numbers = [_number(option, Integral, asks, "") for option in options]
    told = {
        key: [_number(item, Real, asks, key) for item in value]
        if isinstance(value, _SEQUENCES)
        else _number(value, Real, asks, key)
        for key, value in facts.items()
    }
    if len(numbers) + sum(len(value) if type(value) is list else 1 for value in told.values()) > MAX_NUMBERS:
        raise RuleUsageError(f"{asks} with over {MAX_NUMBERS:,} numbers in its facts and options")
    return numbers, told


def _number(value: Any, allowed: type, asks: str, fact: str) -> Any:
    if type(value) is not int:
        if isinstance(value, bool | np.bool_):
            return bool(value)
        if not isinstance(value, allowed):
            what = f"{value!r} in the fact {quoted(fact)}" if fact else f"the option {value!r}"
            wanted = (
                "A fact is a number, a flag, or a list of them" if fact else "An option is a whole number or a flag"
            )
            names = ". To give numbers names, use an IntEnum" if isinstance(value, str | Enum) else ""
            raise RuleUsageError(f"{asks} with {what}. {wanted}{names}")
        value = int(value) if isinstance(value, Integral) else float(value)  # type: ignore[arg-type]
    if not -LARGEST_NUMBER < value < LARGEST_NUMBER:
        raise RuleUsageError(f"{asks} with the number {value}, but a number must lie within ±2**53")
    return value


def _shape(value: Any) -> int:
    return LIST if type(value) is list else FLAG if type(value) is bool else NUMBER
