"""Defines the forms in which a user can give a strategy. `import bluffsim` loads it, so it imports no numba."""

from collections.abc import Callable, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any, TypeAlias

from bluffsim.sim.errors import InputError

DEFAULT = "regular"
LADDER = ("casual", DEFAULT, "expert")  # the strategies that resemble people, by skill


class Strategy:
    """A strategy made of plain functions: `Strategy(play, doubt=my_doubt, name="mine", base="simple")`.

    A function given by position makes the decision that it is named after, and a class makes those that it has methods
    for. Decisions left out come from `base`, or else from the default strategy. `parameters` replaces the functions'
    keyword defaults, and `memory_size` asks for more than 128 numbers in `view.memory`.
    """

    def __init__(
        self,
        *functions: Callable[..., Any],
        name: str | None = None,
        base: "StrategyLike | None" = None,
        parameters: Mapping[str, float] | None = None,
        memory_size: int | None = None,
        **decisions: Callable[..., Any],
    ) -> None:
        self.decisions = {_name(function): function for function in functions} | decisions
        self.name = name or "+".join(map(_name, self.decisions.values())) or str(base or DEFAULT)
        self.base = base
        self.parameters = dict(parameters or {})
        self.memory_size = memory_size

    def __repr__(self) -> str:
        return f"Strategy({self.name!r})"


class Policy(Strategy):
    """A function from observations and masks, as `rl.vector_env` gives them, to an action for each row.

    It takes a seat wherever a strategy does, and is asked about many games at once. With `chances`, it returns a
    probability for each action of each row instead. The run's seed then draws from those, so its games can be repeated.
    """

    def __init__(self, function: Callable[[Any, Any], Any], *, name: str = "policy", chances: bool = False) -> None:
        if not callable(function):
            raise InputError(
                f"A policy is a function of observations and masks, but this {type(function).__name__} cannot be "
                "called. For a model, write one that asks it."
            )
        super().__init__(name=str(name))
        self.function, self.chances = function, bool(chances)

    def __repr__(self) -> str:
        return f"Policy({self.name!r})"


# A mapping has one item: a player's name and their strategy.
StrategyLike: TypeAlias = str | Path | Strategy | ModuleType | Callable[..., Any] | Mapping[str, "StrategyLike"]


def _name(function: object) -> str:
    return str(getattr(function, "__name__", type(function).__name__))
