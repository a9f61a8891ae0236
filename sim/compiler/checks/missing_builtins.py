"""Registers built-ins that strategies often use and numba lacks. `strict` imports this module for that effect."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numba import types
from numba.extending import overload

from bluffsim.sim.compiler.jit import INTERNAL_OPTIONS

_NUMBA_SUMS = (types.BaseTuple, types.List, types.ListType, types.Array, types.RangeType)
_ROWS = 67  # of Pascal's triangle, which is as many as fit in 64 bits
_TRIANGLE = np.array([[math.comb(n, k) for k in range(_ROWS)] for n in range(_ROWS)])


def _any(items: Iterable[Any]) -> bool:
    for item in items:  # noqa: SIM110
        if item:
            return True
    return False


def _all(items: Iterable[Any]) -> bool:
    for item in items:  # noqa: SIM110
        if not item:
            return False
    return True


def _sum(items: Iterable[int]) -> int:
    total = 0
    for item in items:
        total += item
    return total


def _comb(n: int, k: int) -> int:
    if n < 0 or k < 0:
        raise ValueError("comb() needs numbers from 0 up")
    if n < _ROWS:
        return _TRIANGLE[n, k] if k <= n else 0
    ways = int(k <= n)
    for taken in range(min(k, n - k)):
        shared = math.gcd(ways, taken + 1)  # divided first, so that it overflows only if the result does
        ways, factor = ways // shared, (n - taken) // ((taken + 1) // shared)
        if ways > (2**63 - 1) // factor:
            raise OverflowError("comb() does not fit in 64 bits")
        ways *= factor
    return ways


def _register(function: Any, implementation: Any, accepts: Any) -> None:
    def choose(*args: Any) -> Any:
        return implementation if len(args) == implementation.__code__.co_argcount and all(map(accepts, args)) else None

    overload(function, strict=False, jit_options=INTERNAL_OPTIONS)(choose)


_register(any, _any, lambda typ: isinstance(typ, types.IterableType))
_register(all, _all, lambda typ: isinstance(typ, types.IterableType))
_register(sum, _sum, lambda typ: isinstance(typ, types.IterableType) and not isinstance(typ, _NUMBA_SUMS))
_register(math.comb, _comb, lambda typ: isinstance(typ, types.Integer))
