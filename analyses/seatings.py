"""Who sits where, so that neither a seat nor a neighbour favours any strategy."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from math import gcd

Seating = tuple[int, ...]  # for each seat, which strategy takes it


def balanced(line_up: Sequence[int]) -> tuple[Seating, ...]:
    """Seatings in which each of the line-up takes each seat, and follows each other, equally often.

    They are the rotations of a few circular orders, not all permutations: 180 for ten strategies, not 3,628,800.
    """
    seats = len(line_up)
    orders = [[line_up[place] for place in order] for order in _circles(seats)]
    counts = Counter(tuple(order[turn:] + order[:turn]) for order in orders for turn in range(seats))
    common = gcd(*counts.values())
    rounds = range(max(counts.values()) // common)
    return tuple(seating for round_ in rounds for seating, count in counts.items() if round_ < count // common)


@cache
def _circles(seats: int) -> list[list[int]]:
    """Walecki's construction: one player stays put, and the rest follow a zigzag that is turned step by step."""
    others = seats - 1
    zigzag = [(step + 1) // 2 * (1 if step % 2 else -1) for step in range(others)]
    paths = [[(place + turn) % others for place in zigzag] for turn in range(others)]
    if others % 2:  # then the zigzag takes only half of the possible steps, and its mirror image the rest
        paths += [path[::-1] for path in paths]
    return [[0, *(place + 1 for place in path)] for path in paths]
