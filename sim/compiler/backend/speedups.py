"""Work that Python and numba would do again and again while we compile, to no purpose."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from numba import types
from numba.core.targetconfig import TargetConfig


@cache
def _default_flags(kind: Any) -> dict[str, Any]:
    return {name: option.default for name, option in kind.options.items()}


@contextmanager
def faster_compiling() -> Iterator[None]:
    collecting, spelt, flags = gc.isenabled(), types.Record.__repr__, TargetConfig.values
    gc.disable()  # compiling makes millions of objects, and all would be searched for garbage many times
    types.Record.__repr__ = cache(spelt)  # every pass over every function spells out the block, for its log
    TargetConfig.values = lambda self: _default_flags(self.__class__) | self._values  # as does every look-up the flags
    try:
        yield
    finally:
        types.Record.__repr__, TargetConfig.values = spelt, flags
        if collecting:
            gc.enable()
