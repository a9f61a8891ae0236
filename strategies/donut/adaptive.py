"""Adapts to each opponent: lies to the trusting, is honest with the wary, and believes those who have been honest.

It starts with no opinion of anybody, and changes its mind quickly.
"""

from typing import Annotated

from bluffsim.donut import Between, Chance, Claim, View
from bluffsim.strategies.donut.helpers.claims import believable
from bluffsim.strategies.donut.helpers.odds import Odds, best, in_style, odds_of, verdict, worth_joining
from bluffsim.strategies.donut.helpers.opponent_model import suspicion, truth_rate

BASE = "regular"

Patience = Annotated[float, Between(0.1, 50)]


def claim(view: View, adapt: Annotated[float, Between(0, 10)] = 2.0, patience: Patience = 2.0) -> Claim:
    return believable(view, in_style(view, 0.5) + adapt * suspicion(view, view.neighbour, 0.0, patience))


def _odds(view: View, patience: float) -> Odds:
    return odds_of(view, truth_rate(view.speaker, in_style(view, 0.5), patience))


def guess(view: View, patience: Patience = 2.0) -> int:
    return best(view, _odds(view, patience))


def join(view: View, patience: Patience = 2.0, sure: Chance = 0.8) -> bool:
    return worth_joining(view, _odds(view, patience), sure)


def judge(view: View, patience: Patience = 2.0) -> int:
    return verdict(view, _odds(view, patience))
