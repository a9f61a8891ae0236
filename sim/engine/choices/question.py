"""One of a game's or a rule's own choices, put to one seat in plain Python."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import FrozenInstanceError, dataclass, fields
from enum import Enum
from numbers import Integral
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bluffsim.sim.engine.batch.rng import Dice
from bluffsim.sim.util.text import suggest

_LONGEST_LIST = 20  # items, in a message


class View:
    """What a seat knows when it is asked. Each fact that the game gave is a field, beside those below.

    At a rule's choice it also has every field of the game's usual view. A fact hides a field of the same name.
    """

    __slots__ = ("__dict__", "_usual")

    options: list[Any]  # return one of these
    seat: int  # from 1
    luck: float  # a random number from 0 up to 1, new for each decision
    dice: Dice  # for more random numbers
    memory: NDArray[np.float64]  # the seat's own, and all zeros when a game starts

    def __init__(self, usual: Any = None, /, **own: Any) -> None:
        object.__setattr__(self, "_usual", usual)
        vars(self).update(own)

    def __getattr__(self, name: str) -> Any:
        usual = [] if name.startswith("_") or self._usual is None else [field.name for field in fields(self._usual)]
        if name in usual:
            return getattr(self._usual, name)
        raise AttributeError(f"the view has no '{name}'. {suggest(name, [*vars(self), *usual])}")

    if not TYPE_CHECKING:

        def __setattr__(self, name, value):
            raise FrozenInstanceError(f"cannot assign to field {name!r}")

    def __repr__(self) -> str:
        shown = (f"{name}={_briefly(value)}" for name, value in vars(self).items() if not _is_hidden(value))
        return f"View({', '.join(shown)})"


class Said(NamedTuple):
    """A line that a game or a rule told with `table.say`."""

    turn: int
    text: str
    seat: int | None  # from 0, if it is for one seat alone


class Leave(BaseException):
    """Leaves a game's or a rule's function, past any `except` of its own: with an error, or to wait for an answer."""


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
    usual_view: Callable[[], Any] = lambda: None  # at a rule's choice; call it first while the choice is open

    @property
    def fact_lines(self) -> list[str]:
        """Each fact as a person reads it."""
        return [f"{name}: {label(fact)}" for name, fact in self.facts.items()]

    @property
    def answer_text(self) -> str:
        """The choice's name and the option that was taken, as a person reads them."""
        assert self.place is not None
        return f"{self.name.replace('_', ' ')}: {label(self.options[self.place])}"

    @property
    def fact_cells(self) -> dict[str, Any]:
        """The facts for a row of a table. Lists and members of an enum become text."""
        return {
            name: label(self.facts[name]) if isinstance(self.facts[name], Enum) or isinstance(plain, list) else plain
            for name, plain in self.plain_facts.items()
        }

    @property
    def answer_cells(self) -> dict[str, Any]:
        """The options and the answer for a row of a table."""
        assert self.place is not None
        chosen = {"chose": label(self.options[self.place]), "chose_number": int(self.numbers[self.place])}
        return {"options": label(self.options), **chosen}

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
