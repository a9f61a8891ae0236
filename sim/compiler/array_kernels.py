"""Compiles kernels that take numpy arrays, such as the solver's, and stores them in the cache of `cache.py`."""

import pickle
from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba.core import serialize
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult

from bluffsim.sim import sources
from bluffsim.sim.compiler import cache
from bluffsim.sim.compiler.backend.numba_config import jit, pinned_config
from bluffsim.sim.compiler.jit import INTERNAL_OPTIONS

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = {"fastmath": True, "error_model": "numpy"}


class _KernelCache(NullCache):  # type: ignore[misc]
    """Replaces numba's cache for one function. Its key covers the function's folder and the sources of `sim/`."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._name, self._folder = function.__qualname__, "/".join(function.__module__.split(".")[1:-1])

    def _key(self, signature: Any) -> str:
        return cache.digest(cache.sources(), sources.digest(self._folder), self._name, str(signature))

    def load_overload(self, signature: Any, context: Any) -> Any:
        if (stored := cache.load(self._key(signature))) is None:
            return None
        context.refresh()
        return CompileResult._rebuild(context, *pickle.loads(stored))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        cache.save(self._key(signature), serialize.dumps(compiled._reduce()))


def array_kernel(function: F) -> F:
    """Compile a function that Python calls, and that runs without the GIL."""
    dispatcher = jit(function, nogil=True, no_cfunc_wrapper=True, **_OPTIONS)
    dispatcher.compile = pinned_config()(dispatcher.compile)
    dispatcher._cache = _KernelCache(function)
    return cast(F, dispatcher)


def array_helper(function: F) -> F:
    """Compile a function that only array kernels call."""
    return cast(F, jit(function, **_OPTIONS, **INTERNAL_OPTIONS))
