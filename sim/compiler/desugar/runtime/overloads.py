"""Three ways to give numba a function. It is compiled with the checks that an author's own has."""

from collections.abc import Callable, Mapping
from typing import Any

from numba.extending import overload

from bluffsim.sim.compiler.checks.bounds import CHECKED_OPTIONS
from bluffsim.sim.compiler.checks.strict import StrictCompiler

STRICT_OPTIONS = {**CHECKED_OPTIONS, "pipeline_class": StrictCompiler}


def register_overload(function: Any, choose: Callable[..., Any], options: Mapping[str, Any] = STRICT_OPTIONS) -> None:
    """`choose` gets the types of the arguments, and gives a function that takes them, or None."""
    overload(function, strict=False, jit_options=dict(options))(lambda *kinds: choose(*kinds))


def polyfill(function: Callable[..., Any]) -> Callable[..., Any]:
    """A function that compiled code can call."""
    register_overload(function, lambda *kinds: function)
    return function


def polyfill_by_type(choose: Callable[..., Any]) -> Callable[..., Any]:
    """The same for a function that gets the types of its arguments, and gives what to do with them."""
    register_overload(choose, choose)
    return choose
