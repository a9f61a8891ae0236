"""Finds the exact chance of each answer of a decision that draws random numbers, for the solver and for advice.

The decision is run once for each way in which its draws can fall. A uniform draw is never given a value: each
comparison with it cuts its range in two, and both sides are followed.
"""

import math
from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from itertools import accumulate
from numbers import Real
from typing import Any, NoReturn, TypeVar

MAX_BRANCHES = 2000

A = TypeVar("A", bound=Hashable)


class NotEnumerable(BaseException):
    """Raised when a decision's chances cannot be found. The message completes "The strategy …".

    It is not an Exception, so that a strategy's own `except` lets it pass.
    """


class EnumeratingDice:
    """A replacement for `Dice` that takes the branches in `script`, and after those the first of each draw."""

    def __init__(self, script: list[int]) -> None:
        self.script, self.weight = script, 1.0
        self.widths: list[int] = []

    def branch(self, chances: Sequence[float]) -> int:
        possible = [outcome for outcome, chance in enumerate(chances) if chance > 1e-12]
        if len(self.widths) == len(self.script):
            self.script.append(0)
        if len(self.script) > 200:
            raise NotEnumerable("draws too many random numbers in one decision")
        outcome = possible[self.script[len(self.widths)]]
        self.widths.append(len(possible))
        self.weight *= chances[outcome]
        return outcome

    def random(self) -> "Fraction":
        return Fraction(self, [0.0, 1.0])

    def chance(self, chance: float) -> bool:
        return self.random() < chance

    def below(self, limit: int) -> int:
        if limit > MAX_BRANCHES:
            raise NotEnumerable("draws from too many numbers")
        if limit < 1:
            raise ValueError("dice.below() needs a limit of at least 1")
        return self.branch([1 / limit] * limit)


class Fraction:
    """The value `offset + scale × draw`, for a uniform draw that is known so far only to lie in `span`."""

    __array_ufunc__ = None  # so that a numpy number leaves the arithmetic to this class

    def __init__(self, draws: EnumeratingDice, span: list[float], scale: float = 1.0, offset: float = 0.0) -> None:
        self._draws, self._span, self._scale, self._offset = draws, span, scale, offset

    def _is_below(self, limit: Any, or_equal: bool) -> bool:
        limit = _number(limit)
        if self._scale == 0:
            return bool(self._offset <= limit if or_equal else self._offset < limit)
        low, high = self._span
        cut = min(max((limit - self._offset) / self._scale, low), high)
        above = self._draws.branch([(cut - low) / (high - low), (high - cut) / (high - low)])
        self._span[:] = (cut, high) if above else (low, cut)
        return bool(above) == (self._scale < 0)

    def __lt__(self, limit: Any) -> bool:
        return self._is_below(limit, False)

    def __le__(self, limit: Any) -> bool:
        return self._is_below(limit, True)

    def __gt__(self, limit: Any) -> bool:
        return not self._is_below(limit, True)

    def __ge__(self, limit: Any) -> bool:
        return not self._is_below(limit, False)

    def __mul__(self, factor: Any) -> "Fraction":
        return Fraction(self._draws, self._span, self._scale * _number(factor), self._offset * factor)

    def __add__(self, term: Any) -> "Fraction":
        return Fraction(self._draws, self._span, self._scale, self._offset + _number(term))

    __rmul__, __radd__ = __mul__, __add__

    def __sub__(self, term: Any) -> "Fraction":
        return self + -_number(term)

    def __rsub__(self, term: Any) -> "Fraction":
        return self * -1 + _number(term)

    def __truediv__(self, divisor: Any) -> "Fraction":
        return self * (1 / _number(divisor))

    def __int__(self) -> int:
        whole = math.floor(min(self._offset + self._scale * end for end in self._span))
        while self >= whole + 1:
            whole += 1
        return whole + 1 if whole < 0 and self > whole else whole

    def _refuse(self, *_: Any) -> NoReturn:
        raise NotEnumerable("does more with a random number than scale it and compare it")

    __float__ = __bool__ = __eq__ = __pow__ = __rpow__ = __rtruediv__ = __mod__ = __abs__ = __round__ = _refuse


def _number(other: Any) -> float:
    if not isinstance(other, Real) or math.isnan(other):
        raise NotEnumerable("combines two random numbers")
    return float(other)


def draw_index(dice: Any, chances: Sequence[float]) -> int:
    """Return an index with these chances, drawn from real dice or from `EnumeratingDice`."""
    if isinstance(dice, EnumeratingDice):
        return dice.branch(chances)
    totals = list(accumulate(chances))
    return bisect(totals, dice.random() * totals[-1])


def chances_of(decide: Callable[[EnumeratingDice], A], max_branches: int = MAX_BRANCHES) -> dict[A, float]:
    """Return each answer that `decide` can give, with its chance."""
    chances: dict[A, float] = defaultdict(float)
    script: list[int] = []
    for _ in range(max_branches):
        draws = EnumeratingDice(script)
        answer = decide(draws)
        chances[answer] += draws.weight
        while script and script[-1] + 1 == draws.widths[len(script) - 1]:
            script.pop()
        if not script:
            return chances
        script[-1] += 1
    raise NotEnumerable("draws too many random numbers in one decision")
