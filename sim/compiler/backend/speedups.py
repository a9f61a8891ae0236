"""Avoids work that Python and numba would repeat needlessly during a compile. `jit.entry_point` turns this on."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from numba import types
from numba.core.cpu import CPUTargetOptions
from numba.core.targetconfig import ConfigStack, TargetConfig

from bluffsim.sim.compiler.backend.patching import patched


@cache
def _default_flags(cls: Any) -> dict[str, Any]:
    return {name: option.default for name, option in cls.options.items()}


_finalize = CPUTargetOptions.finalize


def _finalize_without_wrapper(self: Any, flags: Any, options: dict[str, Any]) -> None:
    """Leave out the C wrapper of a function that only compiled code calls, which would get machine code of its own."""
    _finalize(self, flags, options)
    if flags.no_cpython_wrapper and ConfigStack():
        flags.no_cfunc_wrapper = True


@contextmanager
def faster_compiling() -> Iterator[None]:
    collecting = gc.isenabled()
    gc.disable()  # compiling makes millions of objects, and all would be searched for garbage many times
    try:
        with (
            patched(types.Record, __repr__=cache(types.Record.__repr__)),  # every pass formats it, for its log
            patched(TargetConfig, values=lambda self: _default_flags(self.__class__) | self._values),
            patched(CPUTargetOptions, finalize=_finalize_without_wrapper),
        ):
            yield
    finally:
        if collecting:
            gc.enable()
