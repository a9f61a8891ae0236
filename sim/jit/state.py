"""Whether anything that a strategy can reach has changed: a global, a default, an object, a class or a closure."""

import gc
import hashlib
import io
import pickle
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from enum import EnumType
from functools import _lru_cache_wrapper, partial
from types import BuiltinMethodType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from bluffsim.sim.jit.reach import Reach, mentioned, reached, undecorated

_ATOMS = (type(None), int, float, complex, str, bytes, range, np.generic)
_COLLECTIONS = (list, tuple, set, frozenset, deque)
_HOLDERS = (SimpleNamespace, classmethod, partial, property, staticmethod)


class State:
    """Each object is held, with a mark of what it holds at first hand. So a new item changes only what it is put in."""

    def __init__(self, reach: Reach) -> None:
        self._reach = reach
        self._marks: dict[object, tuple[str, object]] = {}  # the variable that leads to each, and its mark
        self._held: dict[int, object] = {}
        self._iterator: str | None = None
        self._waiting: deque[tuple[str, Any]] = deque([("", reach.function)])
        while self._waiting:
            name, thing = self._waiting.popleft()
            if id(thing) not in self._held:
                self._held[id(thing)] = thing
                self._marks[id(thing)] = name, self._mark(name, undecorated(thing))

    def changed(self) -> str | None:
        """The name of a variable that has, or that leads to something that has, since this was last asked."""
        now = State(self._reach)
        before, self._marks, self._held = self._marks, now._marks, now._held
        found = (name for key, (name, mark) in before.items() if key in now._marks and now._marks[key][1] != mark)
        return next(found, self._iterator)

    def _mark(self, name: str, thing: Any) -> object:
        is_own = self._reach.is_own
        if isinstance(thing, FunctionType):
            return self._function(thing) if thing is self._reach.function or is_own(thing) else None
        if isinstance(thing, ModuleType | type):
            return self._namespace(thing) if is_own(thing) and not isinstance(thing, EnumType) else None
        if isinstance(thing, _lru_cache_wrapper):  # it may remember more, but what it remembers may not change
            self._items(name, (each for held in gc.get_referents(thing) for each in _values(held)))
            return None
        if isinstance(thing, MethodType | BuiltinMethodType):
            return self._items(name, [thing.__self__, getattr(thing, "__func__", None)])
        if isinstance(thing, np.ndarray):
            return self._items(name, thing.flat) if thing.dtype.hasobject else hashlib.sha1(thing.tobytes()).digest()
        if isinstance(thing, Iterator) and not isinstance(thing, io.IOBase) and "next" in self._reach.names:
            self._iterator = name  # it shows nothing of how far it has got
        if isinstance(thing, dict):
            parts = [*thing.keys(), *thing.values()]
        elif isinstance(thing, _COLLECTIONS):
            parts = list(thing)
        elif is_own(type(thing)) or isinstance(thing, _HOLDERS):
            getattr(thing, "__dict__", None)  # made now if it is not yet, so that what follows stays the same
            parts = gc.get_referents(thing)
        else:
            return _pickled(thing)
        if is_own(type(thing)):
            parts += [type(thing), getattr(thing, "__dict__", None)]
        return self._items(name, parts)

    def _items(self, name: str, things: Iterable[Any]) -> list[object]:
        marks: list[object] = []
        for thing in things:
            if isinstance(thing, _ATOMS):
                marks.append(thing if thing == thing else "nan")
            else:
                marks.append((id(thing),))
                self._waiting.append((name, thing))
        return marks

    def _variables(self, owner: object, variables: Mapping[str, Any], prefix: str = "") -> None:
        for name, thing in variables.items():
            self._marks[id(owner), name] = prefix + name, self._items(prefix + name, [thing])

    def _function(self, function: FunctionType) -> object:
        code, defaults = function.__code__, function.__defaults__ or ()
        with_defaults = code.co_varnames[code.co_argcount - len(defaults) : code.co_argcount]
        yet_to_be = dict.fromkeys(sorted(mentioned(function) - function.__globals__.keys()))
        variables = yet_to_be | reached(function)
        self._variables(function, variables | dict(zip(with_defaults, defaults, strict=False)))
        self._variables(function, function.__kwdefaults__ or {})
        return self._items(function.__name__, [vars(function)])

    def _namespace(self, space: ModuleType | type) -> object:
        """The author's module or class."""
        members = {name: thing for name, thing in vars(space).items() if name[:2] != "__" or callable(thing)}
        members.pop("__annotate__", None)
        self._variables(space, members, f"{space.__name__}.")
        return len(members), self._items(space.__name__, getattr(space, "__bases__", ()))


def _values(thing: Any) -> Iterable[Any]:
    return thing.values() if isinstance(thing, dict) else [thing]


def _pickled(thing: object) -> bytes | None:
    """A library's object, such as a table or a generator of random numbers."""
    with suppress(Exception):  # its own pickling may raise anything
        return hashlib.sha1(pickle.dumps(thing)).digest()
    return None
