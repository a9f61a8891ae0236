"""Three ways to give numba a function. It is compiled with the checks that an author's own has."""

from collections.abc import Callable, Mapping
from typing import Any

from numba.extending import overload

from bluffsim.sim.jit.bounds import CHECKED
from bluffsim.sim.jit.strict import StrictCompiler

STRICT = {**CHECKED, "pipeline_class": StrictCompiler}


def teach(function: Any, choose: Callable[..., Any], options: Mapping[str, Any] = STRICT) -> None:
    """`choose` gets the types of the arguments, and gives a function that takes them, or None."""
    overload(function, strict=False, jit_options=dict(options))(lambda *kinds: choose(*kinds))


def stand_in(function: Callable[..., Any]) -> Callable[..., Any]:
    """A function that compiled code can call."""
    teach(function, lambda *kinds: function)
    return function


def by_type(choose: Callable[..., Any]) -> Callable[..., Any]:
    """The same for a function that gets the types of its arguments, and gives what to do with them."""
    teach(choose, choose)
    return choose
