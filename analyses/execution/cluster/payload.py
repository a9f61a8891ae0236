"""Pickles a job for the cluster's workers. The user's code goes by value, since a worker has none of their files.

`pool.py` calls it, and so does `bluffsim.rl` to pickle an environment's strategies.
"""

import io
import linecache
import marshal
import sys
from contextlib import ExitStack
from functools import _lru_cache_wrapper, lru_cache, update_wrapper
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from bluffsim.sim.compiler.inspection.dependencies import undecorated
from bluffsim.sim.compiler.inspection.origins import is_core_library, is_library, origin
from bluffsim.sim.compiler.program import Program, decorated
from bluffsim.sim.errors import InputError


def pack(job: object, purpose: str = "sent to the workers") -> bytes:
    """Return a pickle that only this release can read, or raise `InputError`. `purpose` goes in its message."""
    with ExitStack() as cleanup:
        try:
            _Packer(stream := io.BytesIO(), cleanup).dump(job)
        except Exception as error:  # an object's own pickling may raise anything
            raise InputError(
                f"A strategy cannot be {purpose}: {error}. What it reads must be data that can be pickled."
            ) from None
    return stream.getvalue()


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, stream: io.BytesIO, cleanup: ExitStack) -> None:
        super().__init__(stream)
        self._cleanup = cleanup
        self._packages: set[str] = set()  # the packages that hold strategies, which go by value even if installed

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, Program):
            self._packages.add((obj.function.__module__ or "").partition(".")[0])
            files = () if obj.is_bluffsims else obj.files
            return _program, (obj.function, {file: linecache.getlines(file) for file in sorted(files)})
        if isinstance(obj, CodeType):  # cloudpickle would drop the name of its file
            return marshal.loads, (marshal.dumps(obj),)
        # numba's own pickle would be taken for an earlier one, whose globals may be stale.
        if (function := undecorated(obj)) is not obj:
            return decorated, (function,)
        if isinstance(obj, _lru_cache_wrapper) and not is_library(*origin(obj.__wrapped__) or ("", "")):
            # Its function is set afterwards, since that may refer to the cache.
            return _empty_cache, (obj.cache_parameters(),), obj.__wrapped__, None, None, _fill_cache
        if isinstance(obj, ModuleType | FunctionType | type):
            self._send_by_value(obj.__name__ if isinstance(obj, ModuleType) else obj.__module__ or "")
        return super().reducer_override(obj)

    def _send_by_value(self, name: str) -> None:
        module, package = sys.modules.get(name), name.partition(".")[0]
        if module is None or name in cloudpickle.list_registry_pickle_by_value():
            return
        file = getattr(module, "__file__", None) or next(iter(getattr(module, "__path__", ())), "")
        if not file or file.endswith((".so", ".pyd")) or is_core_library(name, file):
            return
        if package in self._packages or not is_library(name, file):
            cloudpickle.register_pickle_by_value(module)
            self._cleanup.callback(cloudpickle.unregister_pickle_by_value, module)


def _empty_cache(parameters: dict[str, Any]) -> Any:
    cached: Any = lru_cache(**parameters)(lambda *arguments, **keywords: cached.__wrapped__(*arguments, **keywords))
    return cached


def _fill_cache(cached: Any, function: FunctionType) -> None:
    update_wrapper(cached, function)


def _program(function: FunctionType, sources: dict[str, list[str]]) -> Program:
    """Rebuild a `Program` on the worker, so that its cache key is that of the code that arrived.

    The sources go into `linecache`, so that an error can quote its line.
    """
    for file, lines in sources.items():
        linecache.cache[file] = (sum(map(len, lines)), None, lines, file)
    return Program(function)
