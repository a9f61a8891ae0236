"""Gives each seat, in each game, its own copy of whatever a user's plain Python could change.

Otherwise one seat could see another's hand through a global, and a game would depend on those played before it.
Compiled code needs none of this, since code that changes a global is never compiled. `python_calls.py` calls it.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from copy import deepcopy
from functools import _lru_cache_wrapper, lru_cache
from types import BuiltinMethodType, FunctionType, MethodType
from typing import Any

from bluffsim.sim.compiler.inspection.dependencies import Dependencies
from bluffsim.sim.engine.isolation.seeding import GENERATOR_TYPES, LOCK, generator_states, new_generator, seeded
from bluffsim.sim.engine.isolation.variables import ATOMS, Scan, Variable, names_random
from bluffsim.sim.errors import InputError, StrategyError
from bluffsim.sim.util.text import quoted

_MAX_COPIED = 300  # microseconds for each seat in each game. Data that would take longer is shared until it changes


class SharedDataChanged(StrategyError):
    """Large data that the seats shared has changed. It is copied from now on, so the games can be played again."""


class InitialState:
    """The variables of one strategy or rule file as they stood before it played. They are never changed."""

    def __init__(self, author: str, functions: Sequence[FunctionType]) -> None:
        with LOCK:
            self.scan = Scan(functions)
        self._author, self._functions = author, functions
        self._examined: dict[int, Any] = {}
        self._large: dict[int, tuple[Any, bytes]] = {}  # by the original's id: the shared copy, and its digest
        self._purity: dict[int, bool] = {}
        for function in filter(names_random, self.scan.numba_functions):
            raise InputError(
                f"{author} draws random numbers in {function.__name__}(), under numba's own decorator, where a seed "
                "cannot repeat them. Leave the decorator out."
            )
        for iterator in self.scan.iterators():
            raise InputError(
                f"{author} keeps the iterator {quoted(getattr(iterator, '__name__', type(iterator).__name__))} between "
                "calls, which cannot be copied for each seat and game. Make a list of it."
            )

    def __reduce__(self) -> tuple[Any, ...]:
        return InitialState, (self._author, self._functions)

    def variables(self, with_logs: bool) -> list[Variable]:
        return self.scan.variables + self.scan.logs if with_logs else self.scan.variables

    def seeded(self, key: str) -> AbstractContextManager[None]:
        return seeded(key, self.scan.may_use_numpy) if self.scan.may_draw else nullcontext()

    def shared(self, values: Sequence[Any]) -> dict[int, Any]:
        """Return a memo for `deepcopy`, with all that seats share when they copy these values."""
        for value in values:
            self._share_if_large(value)
        return self.scan.uncopied | {key: copy for key, (copy, _) in self._large.items()}

    def _share_if_large(self, value: Any) -> None:
        if isinstance(value, ATOMS) or id(value) in self._examined:
            return
        self._examined[id(value)] = value
        if self.scan.contents(value).cost <= _MAX_COPIED:
            return
        if isinstance(value, MethodType):
            self._share_if_large(value.__self__)
        elif self.scan.is_own(type(value)) and getattr(value, "__dict__", None):  # its weights, say, but not its counts
            self.shared(list(vars(value).values()))
        else:
            copy = deepcopy(value, dict(self.scan.uncopied))
            self._large[id(value)] = copy, self.scan.digest(copy)

    def check_unchanged(self) -> None:
        """Raise `SharedDataChanged` if the games since the last check have changed any large data."""
        with LOCK:
            changed = [key for key, (copy, digest) in self._large.items() if self.scan.digest(copy) != digest]
            for key in changed:
                del self._large[key]
        if changed:
            raise SharedDataChanged(f"{self._author} changes large data that its seats share. Use view.memory.")

    def is_pure(self, cached: Any) -> bool:
        """Return whether the results of a function under `functools.cache` hold for every seat and game."""
        if id(cached) not in self._purity:
            self._purity[id(cached)] = self._reads_no_variable(cached.__wrapped__)
        return self._purity[id(cached)]

    def _reads_no_variable(self, function: object) -> bool:
        if not isinstance(function, FunctionType) or "self" in function.__code__.co_varnames:
            return False
        dependencies, variables = Dependencies(function), self.scan.variables
        names = dependencies.names.union(*(code.co_freevars for code in dependencies.codes))
        return all(isinstance(variable.read(), _lru_cache_wrapper) for variable in variables if variable.name in names)


class SeatState:
    """The values that one seat's strategy, or one rule file, keeps during one game."""

    def __init__(self, initial: InitialState, key: str, shares: bool = False, is_trial: bool = False) -> None:
        """`key` seeds its random numbers. If it `shares` large data, the caller must call `check_unchanged`.

        A trial game is no part of the run, so it adds nothing to the user's logs.
        """
        self._initial, self._key, self._calls, self._is_trial = initial, key, 0, is_trial
        self.objects: dict[type, Any] = {}  # the instance of a strategy that is a class
        shares &= not initial.scan.logs  # games that were played again would be in a log twice
        with LOCK:
            self._values = self._copies([variable.read() for variable in initial.variables(is_trial)], shares)

    def _copies(self, originals: list[Any], shares: bool) -> list[Any]:
        initial = self._initial
        memo = initial.shared(originals) if shares else dict(initial.scan.uncopied)

        def copy(value: Any) -> Any:
            if shares and not isinstance(value, ATOMS):
                memo.update(initial.shared([value]))
            return deepcopy(value, memo)

        special = list(initial.scan.special.items())
        if generators := [(key, obj) for key, obj in special if isinstance(obj, GENERATOR_TYPES)]:
            with seeded(self._key):  # a copy would draw the same numbers in every game
                memo |= {key: new_generator(obj) for key, obj in generators}
        for key, obj in special:
            if isinstance(obj, _lru_cache_wrapper):
                memo[key] = _cache_like(obj, initial, copy)
        for key, obj in special:
            if isinstance(obj, BuiltinMethodType):
                memo[key] = getattr(deepcopy(obj.__self__, memo), obj.__name__)
        return deepcopy(originals, memo)

    def __deepcopy__(self, memo: dict[int, Any]) -> "SeatState":
        clone = object.__new__(SeatState)
        memo |= self._initial.scan.uncopied | {id(self._initial): self._initial}
        vars(clone).update(deepcopy(vars(self), memo))
        return clone

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Call a function with this seat's values in its variables, and with random numbers of this call's own."""
        self._calls += 1
        with self._initial.seeded(f"{self._key} {self._calls}"), LOCK:
            self._swap()
            try:
                return function(*arguments)
            finally:
                self._swap()

    def _swap(self) -> None:
        variables = self._initial.variables(self._is_trial)
        self._values = [variable.swap(value) for variable, value in zip(variables, self._values, strict=True)]

    @contextmanager
    def watched(self) -> Iterator[Callable[[], bool]]:
        """Put the seat's values in place for many calls.

        The block gets a function that says whether any value has changed, or any random number has been drawn.
        """
        scan = self._initial.scan

        def now() -> object:
            return scan.digest([variable.read() for variable in scan.variables]), generator_states()

        with seeded(self._key):
            self._swap()
            try:
                before = now()
                yield lambda: now() != before
            finally:
                self._swap()


def _cache_like(cached: Any, initial: InitialState, copy: Callable[[Any], Any]) -> Any:
    """Return a seat's own cache. If the function is pure, it copies its answers from the cache that all seats share."""

    def from_shared(*arguments: Any, **keywords: Any) -> Any:
        with initial.seeded(repr((arguments, keywords))):  # so that an answer is the same whichever game asks first
            return copy(cached(*arguments, **keywords))

    return lru_cache(**cached.cache_parameters())(from_shared if initial.is_pure(cached) else cached.__wrapped__)
