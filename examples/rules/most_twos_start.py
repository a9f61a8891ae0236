"""Whoever is dealt most twos moves first; of those who tie, the lowest seat."""

from bluffsim.cheat import Table


def first_mover(table: Table) -> int:
    twos = [table.hand(seat).count(2) for seat in table.seats]
    return twos.index(max(twos)) + 1
