"""The ways to name a strategy. Nothing here imports numba."""

from collections.abc import Callable, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any, TypeAlias

DEFAULT = "regular"
LADDER = ("casual", DEFAULT, "expert")  # the strategies that resemble people, by skill


class Strategy:
    """Some plain functions, as one strategy: `Strategy(play, doubt=my_doubt, name="mine", base="simple")`.

    A function given by position is the decision that it is named after, and a class makes those that it has methods
    for. Decisions left out come from `base`, or
    else from the default strategy. `parameters` replaces the functions' keyword defaults, and `memory_size` asks for
    more than 128 numbers in `view.memory`.
    """

    def __init__(
        self,
        *functions: Callable[..., Any],
        name: str | None = None,
        base: "Spec | None" = None,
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


Spec: TypeAlias = str | Path | Strategy | ModuleType | Callable[..., Any] | Mapping[str, "Spec"]  # by player's name


def _name(function: object) -> str:
    return str(getattr(function, "__name__", type(function).__name__))
