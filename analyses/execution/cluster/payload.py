"""A job, packed to travel. What the user wrote goes by value, since a worker has none of their files."""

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
    """A pickle, for this release alone."""
    with ExitStack() as afterwards:
        try:
            _Packer(stream := io.BytesIO(), afterwards).dump(job)
        except Exception as error:  # an object's own pickling may raise anything
            raise InputError(
                f"A strategy cannot be {purpose}: {error}. What it reads must be data that can be pickled."
            ) from None
    return stream.getvalue()


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, stream: io.BytesIO, afterwards: ExitStack) -> None:
        super().__init__(stream)
        self._afterwards = afterwards
        self._packages: set[str] = set()  # that strategies come from, even if installed

    def reducer_override(self, thing: Any) -> Any:
        if isinstance(thing, Program):
            self._packages.add((thing.function.__module__ or "").partition(".")[0])
            files = () if thing.is_bluffsims else thing.files
            return _program, (thing.function, {file: linecache.getlines(file) for file in sorted(files)})
        if isinstance(thing, CodeType):  # cloudpickle would drop the name of its file
            return marshal.loads, (marshal.dumps(thing),)
        # numba's own pickle would be taken for an earlier one, whose globals may be stale.
        if (function := undecorated(thing)) is not thing:
            return decorated, (function,)
        if isinstance(thing, _lru_cache_wrapper) and not is_library(*origin(thing.__wrapped__) or ("", "")):
            # Its function is set afterwards, since that may refer to the cache.
            return _empty_cache, (thing.cache_parameters(),), thing.__wrapped__, None, None, _fill_cache
        if isinstance(thing, ModuleType | FunctionType | type):
            self._send_by_value(thing.__name__ if isinstance(thing, ModuleType) else thing.__module__ or "")
        return super().reducer_override(thing)

    def _send_by_value(self, name: str) -> None:
        module, package = sys.modules.get(name), name.partition(".")[0]
        if module is None or name in cloudpickle.list_registry_pickle_by_value():
            return
        file = getattr(module, "__file__", None) or next(iter(getattr(module, "__path__", ())), "")
        if not file or file.endswith((".so", ".pyd")) or is_core_library(name, file):
            return
        if package in self._packages or not is_library(name, file):
            cloudpickle.register_pickle_by_value(module)
            self._afterwards.callback(cloudpickle.unregister_pickle_by_value, module)


def _empty_cache(parameters: dict[str, Any]) -> Any:
    cached: Any = lru_cache(**parameters)(lambda *arguments, **keywords: cached.__wrapped__(*arguments, **keywords))
    return cached


def _fill_cache(cached: Any, function: FunctionType) -> None:
    update_wrapper(cached, function)


def _program(function: FunctionType, sources: dict[str, list[str]]) -> Program:
    """Examined afresh, so its key is that of what arrived. The sources let an error quote its line."""
    for file, lines in sources.items():
        linecache.cache[file] = (sum(map(len, lines)), None, lines, file)
    return Program(function)
