"""Whoever first lost a life this turn speaks next, if still in."""

from bluffsim.donut import NOBODY, Table


def next_speaker(table: Table) -> int:
    loser = table.loser
    return loser if loser != NOBODY and table.lives(loser) > 0 else table.next_speaker
