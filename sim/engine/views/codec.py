"""Generates the source code that encodes a value as 64-bit words and decodes it, from its type annotations.

The view encoder, the view decoder and the decision log use it.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any, get_args, get_origin, get_type_hints

from bluffsim.sim.engine.hooks.rule_counters import Counters


def is_sequence(hint: Any) -> bool:
    return hint is Counters or get_origin(hint) is tuple


def item_of(sequence: Any) -> Any:
    return int if sequence is Counters else get_args(sequence)[0]


@dataclass(frozen=True)
class Codec:
    """Returns pieces of source in which `w` is the array of words. No text of a user's is ever put into them."""

    constants: Collection[type]  # the classes whose one value is the same in every game, and so takes no word

    def numbers(self, hint: Any, value: str = "") -> list[str]:
        """Return an expression for each word of a value."""
        if hint in (int, bool):
            return [value]
        parts = {} if hint in self.constants else get_type_hints(hint)
        return [number for name, part in parts.items() for number in self.numbers(part, f"{value}.{name}")]

    def encode_source(self, hint: Any, variable: str) -> str:
        """Return statements that store a variable at `w[at]`, and advance `at` past it."""
        numbers = self.numbers(hint, variable)
        stores = [f"w[at + {place}] = {number}" for place, number in enumerate(numbers)]
        return "; ".join([*stores, f"at += {len(numbers)}"])

    def decode_source(self, hint: Any, places: Iterator[int], scope: dict[str, Any], count: int = 0) -> str:
        """Return an expression that decodes a value from the next `places`, and add the names it needs to `scope`.

        If the value is a sequence, it has `count` items.
        """
        if hint in (int, bool):
            return f"w[{next(places)}]" if hint is int else f"w[{next(places)}] != 0"
        if is_sequence(hint):
            items = "".join(f"{self.decode_source(item_of(hint), places, scope)}, " for _ in range(count))
            scope["Counters"] = Counters
            return f"Counters(({items}), {count}, False)" if hint is Counters else f"({items})"
        scope[hint.__name__] = hint
        if hint in self.constants:
            return f"constants[{hint.__name__}]"
        parts = [self.decode_source(part, places, scope) for part in get_type_hints(hint).values()]
        return f"{hint.__name__}({', '.join(parts)})"
