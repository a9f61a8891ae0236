"""One of a game's or a rule's own choices, put to one seat in plain Python."""

from collections.abc import Mapping, Sequence
from dataclasses import FrozenInstanceError, dataclass
from enum import Enum
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from bluffsim.sim.engine.batch.rng import Dice
from bluffsim.sim.util.text import suggest

_LONGEST_LIST = 20  # items, in a message


class View:
    """What a seat knows when it is asked. Each fact that the game gave is a field, beside those below.

    A fact hides a field of the same name.
    """

    options: list[Any]  # return one of these
    seat: int  # from 1
    luck: float  # a random number from 0 up to 1, new for each decision
    dice: Dice  # for more random numbers
    memory: NDArray[np.float64]  # the seat's own, and all zeros when a game starts

    def __init__(self, **fields: Any) -> None:
        vars(self).update(fields)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"the view has no '{name}'. {suggest(name, vars(self))}")

    if not TYPE_CHECKING:

        def __setattr__(self, name, value):
            raise FrozenInstanceError(f"cannot assign to field {name!r}")

    def __repr__(self) -> str:
        shown = (f"{name}={_briefly(value)}" for name, value in vars(self).items() if not _is_hidden(value))
        return f"View({', '.join(shown)})"


def choose_evenly(view: View) -> Any:
    """How a strategy with no function of a choice's name makes it. The engine does the same without calling this."""
    return view.options[int(view.luck * len(view.options))]


@dataclass
class ChoiceQuestion:
    name: str
    seat: int  # from 0
    turn: int
    options: Sequence[Any]  # as the game gave them, so an `IntEnum`'s have their names
    facts: Mapping[str, Any]  # likewise
    numbers: list[Any]  # the options as Python's own numbers
    plain_facts: dict[str, Any]
    place: int | None = None  # of the option that was chosen

    def place_of(self, answer: Any) -> int | None:
        """Return the place of the first option that equals an answer, if any does."""
        is_whole = isinstance(answer, Integral | np.bool_)
        return self.numbers.index(answer) if is_whole and answer in self.numbers else None


def label(value: Any) -> str:
    """Return an option or a fact as a person reads it."""
    if isinstance(value, Enum):
        return value.name.lower().replace("_", " ")
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, list | tuple | range | np.ndarray):
        return ", ".join(map(label, value)) or "none"
    return str(value) if isinstance(value, Integral) else f"{value:g}"


def _is_hidden(value: object) -> bool:
    return isinstance(value, Dice | np.ndarray)


def _briefly(value: Any) -> str:
    if isinstance(value, list) and len(value) > _LONGEST_LIST:
        return f"{repr(value[:_LONGEST_LIST])[:-1]}, … {value[-1]!r}]"
    return repr(value)
