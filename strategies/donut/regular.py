"""Knows the game: watches the discards, lies believably, and usually gives the likeliest answer.

Like most people it prefers the truth, and expects others to. It joins in when fairly sure, usually stakes its last
life on a Donut Round, and keeps that life out of a challenge. As Judge it gives an answer that nobody else has.
"""

from bluffsim.donut import Chance, Claim, View
from bluffsim.strategies.donut.helpers.claims import believable
from bluffsim.strategies.donut.helpers.odds import best, hunch, in_style, odds_of, verdict, worth_joining
from bluffsim.strategies.donut.helpers.optional_rules import donut_in_doubt, ordinary_turn_wins


def claim(view: View, honesty: Chance = 0.6) -> Claim:
    return believable(view, in_style(view, honesty))


def guess(view: View, trust: Chance = 0.55) -> int:
    odds = odds_of(view, in_style(view, trust))
    return hunch(view, odds) if view.me.seat == view.neighbour.seat else best(view, odds)


def declare(view: View, declare: Chance = 0.8) -> bool:
    return view.luck < declare and donut_in_doubt(view) and not ordinary_turn_wins(view)


def join(view: View, trust: Chance = 0.55, sure: Chance = 0.65) -> bool:
    return worth_joining(view, odds_of(view, in_style(view, trust)), sure)


def judge(view: View, trust: Chance = 0.55) -> int:
    return verdict(view, odds_of(view, in_style(view, trust)))


def challenge(view: View, challenge: Chance = 0.7) -> bool:
    return view.sound_seems_wrong and view.luck < challenge and view.me.lives >= min(view.speaker.lives, 2)
