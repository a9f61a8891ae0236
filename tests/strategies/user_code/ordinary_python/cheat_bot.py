"""Lays the best of its candidates, and calls a claim that its own cards make unlikely."""

from dataclasses import dataclass
from functools import cache
from math import comb

from bluffsim.cheat import ACE, Cards, lay

BASE, DEBUG = "simple", False
WORTH = {13: 1.5, ACE: 2}


@dataclass(frozen=True)
class Candidate:
    cards: Cards
    rank: int

    @property
    def worth(self):
        return len(self.cards) * WORTH.get(self.rank, 1)


@cache
def at_least(pool, good, drawn, need):
    return sum(comb(good, k) * comb(pool - good, drawn - k) for k in range(need, min(good, drawn) + 1)) / comb(
        pool, drawn
    )


def play(view):
    honest = (Candidate(view.hand.of(rank), rank) for rank in view.allowed if view.hand.counts[rank])
    best = max(honest, key=lambda each: each.worth, default=None)
    if DEBUG:
        print(f"chose {best}")
    if best is None:
        return lay(view.hand.of(min(view.hand, key=view.hand.count), 1), view.allowed.pick(view.dice))
    return lay(best.cards, best.rank)


def doubt(view):
    if any(other.hand_size == 0 or view.dice.chance(0.02) for other in view.opponents):
        return True
    held = view.mover.hand_size + view.count
    return at_least(len(view.unseen), view.unseen.count(view.rank), held, view.count) < 0.2
