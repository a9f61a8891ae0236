"""Defines `Position`: as much of one decision as a person has typed, or as a view shows. `advise` and `play` use it.

Each game's `interactive/positions.py` has a `POSITION`, which says which positions of real games are like it, and
changes a view from one of those to agree with it. The game's `position_reader.py` reads and checks what was typed.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.errors import InputError
from bluffsim.sim.interactive.view_builder import words
from bluffsim.sim.util.parsing import parse_int_in_range
from bluffsim.sim.util.text import NUMBERS, join_words

Column = NDArray[np.int64]
Columns = Mapping[str, Column]  # of a `DecisionLog`, by name. A claim or a card is its last number


class Trait(NamedTuple):
    """One respect in which the positions of real games are compared with a `Position`."""

    label: str  # as the reader is told of it; empty if it goes without saying
    read: Callable[[Columns], Any]
    value: int
    step: int = 0  # by how much "like" is widened at a time. With 0, a like position has the same value
    is_required: bool = False  # whether `fit` cannot change it, so that no position that differs is of any use
    text: str = ""  # the value in words, if it is no count


class Unknown(NamedTuple):
    """A number that was not typed, and so varies between the positions that are drawn."""

    label: str
    option: str
    read: Callable[[Any], int]  # from a view


class Certainty(NamedTuple):
    is_lie: bool
    reason: str


@dataclass(frozen=True)
class Position(ABC):
    ruleset: Ruleset
    decision: str

    @classmethod
    @abstractmethod
    def seen_in(cls, ruleset: Ruleset, decision: str, view: Any) -> Self:
        """Return the position that a view shows."""

    @abstractmethod
    def describe(self) -> str:
        """Return the position in a few sentences, so that the reader can check how it was read."""

    @abstractmethod
    def name(self, answer: Any) -> str:
        """Return an answer as a phrase that starts with a verb."""

    @abstractmethod
    def lies(self, answer: Any) -> bool | None:
        """Return whether an answer is a lie, or None if the decision is not a claim."""

    @abstractmethod
    def answers(self) -> Iterable[Any]:
        """Return the answers that are listed even if they are never given."""

    @abstractmethod
    def certainty(self) -> Certainty | None:
        """Return whether the claim in question is a lie, if the position alone settles that."""

    @abstractmethod
    def traits(self) -> Iterator[Trait]: ...

    @abstractmethod
    def fit(self, view: Any, rng: np.random.Generator) -> Any:
        """Return a view from a real game, changed as little as it takes to agree with this position."""

    @abstractmethod
    def unknowns(self) -> Iterator[Unknown]: ...

    @abstractmethod
    def assumptions(self) -> Iterator[str]:
        """Yield a sentence for each thing that was not typed, and that no `Unknown` covers."""


def near(label: str, column: str, value: int) -> Trait:
    """Return a trait for a count. The larger the count, the less one more or fewer matters."""
    return Trait(label, lambda columns: columns[column], value, step=1 + value // 8)


def required(column: str, value: int, label: str = "", text: str = "") -> Trait:
    return Trait(label, lambda columns: columns[column], value, is_required=True, text=text)


def required_up_to(top: int, column: str, value: int) -> Trait:
    """Return a trait for a count that `fit` can change only from `top` up: it cannot bring back a player who is out."""
    return Trait("", lambda columns: np.minimum(columns[column], top), min(value, top), is_required=True)


def reject_parts(parts: Mapping[str, Any], allowed: Iterable[str], where: str) -> None:
    """Raise if any part was typed that has no meaning `where`."""
    if extra := [f"--{name.replace('_', '-')}" for name in parts if name not in allowed]:
        them = "it" if len(extra) == 1 else "them"
        raise InputError(f"{join_words(extra)} cannot be given {where}. Leave {them} out.")


def whole_number(value: object, what: str, low: int, high: int) -> int:
    """Read a number that is in figures or in words."""
    word = str(value).strip().lower()
    number = NUMBERS.index(word) if word in NUMBERS else 0 if word in ("none", "zero", "empty") else value
    return parse_int_in_range(number, what, low, high)


def whole_numbers(value: object, what: str, low: int, high: int) -> tuple[int, ...]:
    """Read a list such as `3 2 1`, `3,2,1` or `3/2/1`."""
    items = words(value.replace("/", " ") if isinstance(value, str) else value)
    return tuple(whole_number(item, what, low, high) for item in items)


def seats_typed(parts: Mapping[str, Any], players: int) -> tuple[int | None, int | None]:
    """Return the reader's seat, and how many places clockwise from it the claimant sits. Either may be unknown."""
    seat = whole_number(parts["seat"], "The seat", 1, players) if "seat" in parts else None
    if "claimant" not in parts:
        return seat, None
    if seat is None:
        raise InputError("--claimant is a seat's number, so give yours too, with --seat.")
    if (claimant := whole_number(parts["claimant"], "The claimant's seat", 1, players)) == seat:
        raise InputError(f"You are in seat {seat}, and cannot answer your own claim. Check --claimant.")
    return seat, (claimant - seat) % players


def seat_traits(seat: int | None, away: int | None, claimant: str, players: int) -> Iterator[Trait]:
    """Yield the traits for the result of `seats_typed`. `claimant` is the view's field for that player."""
    if seat is not None:
        yield required("me_seat", seat, "your seat")
    if away is not None:
        yield Trait(
            "the claimant's place, counted to your left",
            lambda columns: (columns[f"{claimant}_seat"] - columns["me_seat"]) % players,
            away,
            is_required=True,
        )
