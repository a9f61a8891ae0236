"""Counts the discards, works out what a claim implies, and always gives the likeliest answer.

It takes every speaker to be as honest as it is itself, and never looks at their record.
"""

from bluffsim.donut import Chance, Claim, View
from bluffsim.strategies.donut.helpers.claims import borrowed
from bluffsim.strategies.donut.helpers.odds import best, in_style, odds_of, verdict, worth_joining

BASE = "regular"


def claim(view: View, honesty: Chance = 0.5) -> Claim:
    return borrowed(view, in_style(view, honesty))


def guess(view: View, trust: Chance = 0.5) -> int:
    return best(view, odds_of(view, in_style(view, trust)))


def join(view: View, trust: Chance = 0.5, sure: Chance = 0.8) -> bool:
    return worth_joining(view, odds_of(view, in_style(view, trust)), sure)


def judge(view: View, trust: Chance = 0.5) -> int:
    return verdict(view, odds_of(view, in_style(view, trust)))
