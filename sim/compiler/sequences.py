"""Compiled functions that take numbers, flags and sequences of any type, for the facts and the options of a choice."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import types
from numba.extending import overload, overload_method

from bluffsim.sim.compiler.backend.numba_config import jit
from bluffsim.sim.compiler.checks.bounds import CHECKED_OPTIONS
from bluffsim.sim.compiler.values import numba_type

F = TypeVar("F", bound=Callable[..., Any])

NUMBER, FLAG, LIST = 1, 2, 3  # the shapes that a fact can have


def allocating(function: F) -> F:
    """Compile a function that makes or reads lists. Unlike a kernel, it counts references."""
    return cast(F, jit(function, **CHECKED_OPTIONS))


def allocating_method(method: F) -> F:
    """Mark a public method of a value class as one that makes or reads lists."""
    method.jit_options = CHECKED_OPTIONS  # type: ignore[attr-defined]
    return method


def compiled_method(cls: type, name: str, function: Callable[..., Any]) -> None:
    """Give a value class a method that exists only in compiled code, and may make or read lists."""
    chooser = lambda *given, **named: function  # noqa: E731
    chooser.__wrapped__ = function  # type: ignore[attr-defined]
    overload_method(type(numba_type(cls)), name, strict=False, jit_options=CHECKED_OPTIONS)(chooser)


def by_shape(**bodies: Callable[..., Any]) -> Callable[..., Any]:
    """Return a compiled function whose body depends on the type of its first argument.

    The keywords are `flag`, `whole`, `fraction`, `range`, `sequence` (of those scalars), `set` and `dict`. A type
    with no body fails to compile, so the code that gives it plays as plain Python, which says what is wrong.
    """

    def function(*given: Any) -> Any:
        raise NotImplementedError("This exists only in compiled code.")

    overload(function, strict=False, jit_options=CHECKED_OPTIONS)(lambda first, *others: bodies.get(_shape(first)))
    return function


def _shape(kind: Any) -> str:
    scalars = {types.Boolean: "flag", types.Integer: "whole", types.Float: "fraction", types.RangeType: "range"}
    if name := next((name for cls, name in scalars.items() if isinstance(kind, cls)), None):
        return name
    if isinstance(kind, types.Set) or hasattr(kind, "value_type"):
        return "set" if isinstance(kind, types.Set) else "dict"
    item = kind.iterator_type.yield_type if isinstance(kind, types.IterableType) else None
    is_indexed = isinstance(kind, types.Sequence | types.Array) or type(kind).__name__ in ("ConstList", "LongTuple")
    return "sequence" if is_indexed and isinstance(item, types.Boolean | types.Integer | types.Float) else ""


def for_each_pair(body: Callable[..., Any]) -> Callable[..., Any]:
    """Return a compiled function that sums `body(value, slot, state)` over a tuple of (slot, value) pairs."""

    def function(pairs: Any, state: Any) -> Any:
        raise NotImplementedError("This exists only in compiled code.")

    def choose(pairs: Any, state: Any) -> Any:
        if len(pairs) == 0:
            return lambda pairs, state: 0
        return lambda pairs, state: body(pairs[0][1], pairs[0][0], state) + function(pairs[1:], state)

    overload(function, strict=False, jit_options=CHECKED_OPTIONS)(choose)
    return function


def returns_whole(compiled: Any) -> bool:
    """Whether a compiled function returns whole numbers or flags. A None is caught when it is returned."""
    kind = compiled.signature.return_type
    return isinstance(kind.type if isinstance(kind, types.Optional) else kind, types.Boolean | types.Integer)


def list_type(item: type) -> Any:
    return types.List(numba_type(item))
