"""Gives nothing away with its claims, reads each opponent's record, and takes only the bets that pay.

Its numbers come from the middle of the cards in play, and its other claims are true just under half the time, so
that no answer is better than another. It leaves that balance as far as the neighbour has proved trusting or wary.
"""

from typing import Annotated

from bluffsim.donut import NUMBER, Between, Chance, Claim, View
from bluffsim.strategies.donut.helpers.claims import borrowed, middling
from bluffsim.strategies.donut.helpers.odds import Odds, best, hunch, in_style, odds_of, verdict, worth_joining
from bluffsim.strategies.donut.helpers.opponent_model import suspicion, truth_rate
from bluffsim.strategies.donut.helpers.optional_rules import (
    break_even,
    donut_in_doubt,
    ordinary_turn_wins,
    sound_is_wrong,
)

Patience = Annotated[float, Between(0.1, 50)]
_PEOPLE_DOUBT = -0.05  # the prior for `suspicion`: people doubt a little less than they should


def claim(view: View, adapt: Annotated[float, Between(0, 10)] = 2.0, patience: Patience = 4.0) -> Claim:
    lean = adapt * suspicion(view, view.neighbour, _PEOPLE_DOUBT, patience)
    if view.style == NUMBER:
        return middling(view, lean)
    unseen = len(view.unseen)  # the neighbour holds one of them, and so sees through some lies
    return borrowed(view, (unseen - 1) / (2 * unseen - 1) + lean / 2)


def _odds(view: View, trust: float, patience: float) -> Odds:
    return odds_of(view, truth_rate(view.speaker, in_style(view, trust), patience))


def guess(view: View, trust: Chance = 0.58, patience: Patience = 4.0, vary: Chance = 0.25) -> int:
    odds = _odds(view, trust, patience)
    return hunch(view, odds) if view.me.seat == view.neighbour.seat and view.dice.chance(vary) else best(view, odds)


def declare(view: View) -> bool:
    return donut_in_doubt(view) and not ordinary_turn_wins(view)


def join(view: View, trust: Chance = 0.58, patience: Patience = 4.0, caution: Chance = 0.5) -> bool:
    even = break_even(view)
    return worth_joining(view, _odds(view, trust, patience), even + caution * (1 - even))


def judge(view: View, trust: Chance = 0.58, patience: Patience = 4.0) -> int:
    return verdict(view, _odds(view, trust, patience))


def challenge(view: View) -> bool:
    wrong, even = sound_is_wrong(view), break_even(view)
    return wrong > even or (wrong == even and view.me.lives <= view.speaker.lives)
