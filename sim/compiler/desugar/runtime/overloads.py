"""Registers the functions of this package with numba, to be compiled with the same checks as a user's code."""

from collections.abc import Callable, Mapping
from typing import Any

from numba.extending import overload

from bluffsim.sim.compiler.checks.bounds import CHECKED_OPTIONS
from bluffsim.sim.compiler.checks.strict import StrictCompiler

STRICT_OPTIONS = {**CHECKED_OPTIONS, "pipeline_class": StrictCompiler}


def register_overload(function: Any, choose: Callable[..., Any], options: Mapping[str, Any] = STRICT_OPTIONS) -> None:
    """Overload `function`. `choose` takes the types of the arguments, and returns an implementation or None."""
    overload(function, strict=False, jit_options=dict(options))(lambda *arg_types: choose(*arg_types))


def polyfill(function: Callable[..., Any]) -> Callable[..., Any]:
    """Make a function callable from compiled code."""
    register_overload(function, lambda *arg_types: function)
    return function


def polyfill_by_type(choose: Callable[..., Any]) -> Callable[..., Any]:
    """Make a function callable from compiled code, where it takes the argument types and returns the body."""
    register_overload(choose, choose)
    return choose
