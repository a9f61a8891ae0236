from collections import Counter
from itertools import permutations

import pytest

from bluffsim.analyses.scheduling.seatings import every_seating, shifted_seatings


@pytest.mark.parametrize(
    ("strategies", "seats"),
    [(2, 2), (2, 4), (2, 9), (3, 4), (3, 10), (4, 4), (5, 4), (6, 4), (6, 8), (7, 10), (12, 3), (13, 10), (20, 10)],
)
def test_seats_neighbours_and_company_are_balanced(strategies, seats):
    seatings = every_seating(strategies, seats) or shifted_seatings(strategies, seats)
    taken = Counter(place for seating in seatings for place in enumerate(seating))
    follows = Counter((seating[seat - 1], seating[seat]) for seating in seatings for seat in range(seats))
    meets = Counter(pair for seating in seatings for pair in permutations(seating, 2))
    assert len(taken) == strategies * seats
    assert len(set(taken.values())) == 1
    for counts in (follows, meets):
        assert len({counts[pair] for pair in permutations(range(strategies), 2)}) == 1
    for seating in seatings:
        shares = [seating.count(strategy) for strategy in range(strategies)]
        assert max(shares) - min(shares) <= 1
    assert len(seatings) <= 400


def test_two_strategies_sit_side_by_side_as_well_as_opposite():
    assert {(0, 0, 1, 1), (0, 1, 0, 1)} < set(every_seating(2, 4))
