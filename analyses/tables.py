"""Tables for any number of strategies, in which neither a seat, a neighbour nor the company favours one of them.

Where there are few possible seatings, all are played. Otherwise some base seatings are each shifted through the
strategies (1 takes the place of 0, 2 of 1, and so on), which gives each strategy each seat equally often. The bases are
chosen so that each strategy also meets, and follows, each other equally often.
"""

import random
from collections.abc import Iterator
from functools import cache
from itertools import islice

import numpy as np

from bluffsim.analyses.seatings import Seating

_MOST_COMPLETE = 120  # seatings
_FEWEST_SHIFTED = 40
_MOST_STEPS = 50_000


@cache
def every_seating(strategies: int, seats: int) -> tuple[Seating, ...] | None:
    """All ways to share the seats as evenly as they can be, unless there are too many."""
    seatings = tuple(islice(_completions((), strategies, seats), _MOST_COMPLETE + 1))
    return seatings if len(seatings) <= _MOST_COMPLETE else None


def _completions(start: Seating, strategies: int, seats: int) -> Iterator[Seating]:
    owed = sum(max(seats // strategies - start.count(strategy), 0) for strategy in range(strategies))
    if owed > seats - len(start):
        return
    if len(start) == seats:
        yield start
        return
    for strategy in range(strategies):
        if start.count(strategy) < -(-seats // strategies):
            yield from _completions((*start, strategy), strategies, seats)


@cache
def shifted_seatings(strategies: int, seats: int) -> tuple[Seating, ...]:
    """As a rule one for each ordered pair of strategies, however many seats there are."""
    bases = (strategies - 1) * -(-_FEWEST_SHIFTED // (strategies * (strategies - 1)))
    if strategies % 2 == 0 and seats % 2 and seats > 2:  # then the steps round a table cannot come out even at once
        bases *= 2
    while not (found := _even_bases(bases, strategies, seats)):
        bases *= 2
    return tuple(
        tuple((strategy + shift) % strategies for strategy in base) for base in found for shift in range(strategies)
    )


def _even_bases(count: int, strategies: int, seats: int) -> list[list[int]] | None:
    """Small changes, each kept unless it is for the worse, until every difference is as common as any other."""
    dice = random.Random(0)
    laps, extra = divmod(seats, strategies)
    # Past the seats, a row holds the strategies that miss an extra seat, so that any change is a swap.
    rows = [[*range(strategies)] * laps + dice.sample(range(strategies), strategies) for _ in range(count)]
    parts = [_differences(row[:seats], strategies) for row in rows]
    total = np.sum(parts, axis=0)
    worst = _unevenness(total)
    for _ in range(_MOST_STEPS):
        if worst == 0:
            return [row[:seats] for row in rows]
        which = dice.randrange(count)
        row = rows[which].copy()
        first, second = dice.randrange(seats), dice.randrange(len(row) if extra else seats)
        row[first], row[second] = row[second], row[first]
        if max(map(row[:seats].count, row[:seats])) > laps + bool(extra) or len(set(row[seats:])) < len(row) - seats:
            continue
        part = _differences(row[:seats], strategies)
        changed = total - parts[which] + part
        if (unevenness := _unevenness(changed)) <= worst or (unevenness <= 4 and dice.random() < 0.05):
            rows[which], parts[which], total, worst = row, part, changed, unevenness
    return None


def _differences(base: list[int], strategies: int) -> np.ndarray:
    """How often each difference but 0 stands between neighbours, and between any two seats."""
    gaps = np.subtract.outer(base, base) % strategies
    following = np.append(gaps.diagonal(1), gaps[-1, 0])
    return np.array([np.bincount(found, minlength=strategies)[1:] for found in (following, gaps.ravel())])


def _unevenness(counts: np.ndarray) -> float:
    return float(((counts - counts.mean(axis=1, keepdims=True)) ** 2).sum())
