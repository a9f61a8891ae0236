"""Avoids work that Python and numba would repeat needlessly during a compile. `jit.entry_point` turns this on."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from numba import types
from numba.core.targetconfig import TargetConfig


@cache
def _default_flags(cls: Any) -> dict[str, Any]:
    return {name: option.default for name, option in cls.options.items()}


@contextmanager
def faster_compiling() -> Iterator[None]:
    collecting, record_repr, flags = gc.isenabled(), types.Record.__repr__, TargetConfig.values
    gc.disable()  # compiling makes millions of objects, and all would be searched for garbage many times
    types.Record.__repr__ = cache(record_repr)  # every pass over every function formats the block's type, for its log
    TargetConfig.values = lambda self: _default_flags(self.__class__) | self._values  # rebuilt for each look-up
    try:
        yield
    finally:
        types.Record.__repr__, TargetConfig.values = record_repr, flags
        if collecting:
            gc.enable()
