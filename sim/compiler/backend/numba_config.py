"""Pins numba's settings while bluffsim compiles. Everything that compiles goes through this module.

numba reads its settings from the environment and from `.numba_config.yaml`, afresh for each function. Some would turn
our checks off, and any might change code that is then cached for other runs.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from numba.core import config
from numba.core.compiler import Compiler
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher

# Those that nothing may change: the engine exists only compiled, and its checks and messages rest on the others.
_FIXED = {"DISABLE_JIT": 0, "BOUNDSCHECK": None, "DEBUGINFO_DEFAULT": 0, "DEVELOPER_MODE": 0, "FULL_TRACEBACKS": 0}
_IGNORED = ("NUM_THREADS", "CACHE", "CUDA", "GDB", "YAML")

CONFIG = {
    name: _FIXED.get(name, value)
    for name, value in sorted(vars(config).items())
    if name.isupper() and not any(word in name for word in _IGNORED)
}


@contextmanager
def pinned_config() -> Iterator[None]:
    """Apply `CONFIG` under numba's compiler lock. The user's own numba code keeps the user's settings."""
    with global_compiler_lock:
        ours = CONFIG | {"reload_config": lambda: None}
        theirs = {name: getattr(config, name) for name in ours}
        vars(config).update(ours)
        try:
            yield
        finally:
            vars(config).update(theirs)


def jit(function: Callable[..., Any], pipeline_class: Any = Compiler, **options: Any) -> Any:
    """Compile a function lazily, as `numba.njit` does, but ignore NUMBA_DISABLE_JIT."""
    return CPUDispatcher(function, targetoptions={"nopython": True, **options}, pipeline_class=pipeline_class)
