"""Reads what a game's function returns, in plain Python. `table.py` does the same in compiled code."""

from collections.abc import Callable, Mapping
from numbers import Integral
from typing import Any

import numpy as np

from bluffsim.sim.engine.hooks.dispatch import DRAW
from bluffsim.sim.engine.hooks.rule_table import RuleUsageError

_EXPECTED = "Return the winning seat, a list of winners, DRAW, or a dict of each seat's place"


def ranking_of(outcome: Any, players: int, seat_index: Callable[[Any], int]) -> list[int]:
    """Return a number for each seat, lower for a better place, or zeros for a draw."""
    if isinstance(outcome, Integral) and not isinstance(outcome, bool):
        return [0] * players if outcome == DRAW else ranking_of([outcome], players, seat_index)
    if isinstance(outcome, Mapping):
        places = {seat_index(seat): place for seat, place in outcome.items()}
        if len(places) < players or not all(
            isinstance(place, Integral) and int(place) >= 1 for place in places.values()
        ):
            raise RuleUsageError(f"returned {outcome!r}, but every seat needs a place, as a whole number from 1")
        return [sorted(places.values()).index(places[seat]) + 1 for seat in range(players)]
    if not isinstance(outcome, list | tuple | range | set | frozenset | np.ndarray) or not len(outcome):
        raise RuleUsageError(f"returned {outcome!r}, which names no winner. {_EXPECTED}")
    winners = set(map(seat_index, outcome))
    if len(winners) < len(outcome):
        raise RuleUsageError(f"returned {outcome!r}, which names a winner twice. {_EXPECTED}")
    return [1 if seat in winners else 2 for seat in range(players)]
