"""The curves that `champion` works with. They are read from tables, since it needs about fifty values a turn."""

import math

import numpy as np
from numpy.typing import NDArray

_STEPS = 32  # entries for each unit
_LARGEST_POWER, _LARGEST_SIZE, _CHANCE_STEPS = 32, 256, 1024


def _table(values: list[float]) -> NDArray[np.float64]:
    """Return a row for each value, with the step to the next. Rounding makes them the same on every machine."""
    rounded = np.array(values, np.float32).astype(float)
    return np.column_stack([rounded[:-1], np.diff(rounded)])


_EXP = _table([math.exp(n / _STEPS - _LARGEST_POWER) for n in range(2 * _LARGEST_POWER * _STEPS + 2)])
_LOG1P = _table([math.log1p(n / _STEPS) for n in range(_LARGEST_SIZE * _STEPS + 2)])
_LOG_ODDS = _table([math.log((n + 1) / (_CHANCE_STEPS + 1.01 - n)) for n in range(_CHANCE_STEPS + 2)])


def _interpolated(table: NDArray[np.float64], place: float) -> float:
    """Return the value at a fractional place in a table, or at its nearer end."""
    place = min(max(place, 0.0), len(table) - 1.0)
    row = int(place)
    value: float = table[row, 0] + table[row, 1] * (place - row)
    return value


def exp(power: float) -> float:
    return _interpolated(_EXP, (power + _LARGEST_POWER) * _STEPS)


def log1p(size: float) -> float:
    """Return the logarithm of 1 + `size`. A negative size counts as 0."""
    return _interpolated(_LOG1P, size * _STEPS)


def logistic(odds: float) -> float:
    return 1 / (1 + exp(-odds))


def log_odds(chance: float) -> float:
    """Return the log odds of a chance, which stay finite at 0 and at 1."""
    return _interpolated(_LOG_ODDS, chance * _CHANCE_STEPS)
