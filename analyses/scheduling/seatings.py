"""Balanced seating designs, in which neither a seat nor a neighbour favours any strategy.

`schedule.py` uses `balanced` and `rotations` for a fixed line-up, and `tournament.py` uses the rest.
"""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from math import gcd

import numpy as np

Seating = tuple[int, ...]  # for each seat, which strategy takes it

_MAX_COMPLETE = 120  # seatings
_MIN_SHIFTED = 40
_MAX_STEPS = 50_000


def balanced(line_up: Sequence[int]) -> tuple[Seating, ...]:
    """Return seatings in which each player takes each seat, and follows each other player, equally often.

    They are the rotations of a few circular orders, not all permutations: 180 for ten strategies, not 3,628,800.
    """
    seats = len(line_up)
    orders = [[line_up[place] for place in order] for order in _circles(seats)]
    counts = Counter(tuple(order[turn:] + order[:turn]) for order in orders for turn in range(seats))
    common = gcd(*counts.values())
    rounds = range(max(counts.values()) // common)
    return tuple(seating for round_ in rounds for seating, count in counts.items() if round_ < count // common)


def rotations(line_up: Seating) -> tuple[Seating, ...]:
    """Return the distinct rotations of a line-up: everyone keeps their neighbours, and the first turn passes left."""
    return tuple(dict.fromkeys(line_up[first:] + line_up[:first] for first in range(len(line_up))))


@cache
def _circles(seats: int) -> list[list[int]]:
    """Return circular orders in which each player follows each other equally often.

    This is Walecki's construction: one player stays put, and the rest follow a zigzag that is turned step by step.
    """
    others = seats - 1
    zigzag = [(step + 1) // 2 * (1 if step % 2 else -1) for step in range(others)]
    paths = [[(place + turn) % others for place in zigzag] for turn in range(others)]
    if others % 2:  # then the zigzag takes only half of the possible steps, and its mirror image the rest
        paths += [path[::-1] for path in paths]
    return [[0, *(place + 1 for place in path)] for path in paths]


@cache
def every_seating(strategies: int, seats: int) -> tuple[Seating, ...] | None:
    """Return every seating that shares the seats as evenly as possible, or None if there are too many."""
    seatings = tuple(islice(_completions((), strategies, seats), _MAX_COMPLETE + 1))
    return seatings if len(seatings) <= _MAX_COMPLETE else None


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
    """Return a cyclic design for when `every_seating` has too many: usually a seating per ordered pair of strategies.

    Some base seatings are each shifted through the strategies (1 takes the place of 0, 2 of 1, and so on), which gives
    each strategy each seat equally often. The bases are chosen so that each also meets, and follows, each other equally
    often.
    """
    bases = (strategies - 1) * -(-_MIN_SHIFTED // (strategies * (strategies - 1)))
    if strategies % 2 == 0 and seats % 2 and seats > 2:  # then the steps round a table cannot come out even at once
        bases *= 2
    while not (base_seatings := _even_bases(bases, strategies, seats)):
        bases *= 2
    return tuple(
        tuple((strategy + shift) % strategies for strategy in base)
        for base in base_seatings
        for shift in range(strategies)
    )


def _even_bases(count: int, strategies: int, seats: int) -> list[list[int]] | None:
    """Return base seatings in which every difference is equally common, or None if a local search finds none.

    It swaps two places at a time, and keeps a swap that is no worse, or now and then one that is slightly worse.
    """
    rng = random.Random(0)
    laps, extra = divmod(seats, strategies)
    # Past the seats, a row holds the strategies that miss an extra seat, so that any change is a swap.
    rows = [[*range(strategies)] * laps + rng.sample(range(strategies), strategies) for _ in range(count)]
    parts = [_differences(row[:seats], strategies) for row in rows]
    total = np.sum(parts, axis=0)
    current = _unevenness(total)
    for _ in range(_MAX_STEPS):
        if current == 0:
            return [row[:seats] for row in rows]
        which = rng.randrange(count)
        row = rows[which].copy()
        first, second = rng.randrange(seats), rng.randrange(len(row) if extra else seats)
        row[first], row[second] = row[second], row[first]
        if max(map(row[:seats].count, row[:seats])) > laps + bool(extra) or len(set(row[seats:])) < len(row) - seats:
            continue
        part = _differences(row[:seats], strategies)
        changed = total - parts[which] + part
        if (unevenness := _unevenness(changed)) <= current or (unevenness <= 4 and rng.random() < 0.05):
            rows[which], parts[which], total, current = row, part, changed, unevenness
    return None


def _differences(base: list[int], strategies: int) -> np.ndarray:
    """Return how often each non-zero difference of strategies occurs between neighbours, and between any two seats."""
    gaps = np.subtract.outer(base, base) % strategies
    following = np.append(gaps.diagonal(1), gaps[-1, 0])
    return np.array([np.bincount(differences, minlength=strategies)[1:] for differences in (following, gaps.ravel())])


def _unevenness(counts: np.ndarray) -> float:
    return float(((counts - counts.mean(axis=1, keepdims=True)) ** 2).sum())
