"""Plays as a beginner does: looks only at its hand, lies with any card, and calls on a hunch.

It plays truly when it can, but for a bluff now and then. It neither plans nor remembers what it put in the pile,
and it ignores the size of the pile. It calls a last play, and a claim that its own hand disproves.
"""

from bluffsim.cheat import JOKER, PASS, Chance, Play, View, lay
from bluffsim.strategies.cheat.helpers.plays import either_end
from bluffsim.strategies.cheat.helpers.ruts import cards_to_play, lets_it_go


def play(
    view: View,
    bluff: Chance = 0.4,  # the chance of a lie in place of a pass
    whim: Chance = 0.1,  # the chance of a false card when it could play truly
) -> Play:
    hand, rules = view.hand, view.rules
    playable = hand.ranks & view.allowed
    rank = either_end(playable if playable else view.allowed, view)
    cards = cards_to_play(view, rank)
    if cards == hand or (cards and view.luck >= whim):
        return lay(cards, rank)
    if not cards and view.may_pass and view.luck >= bluff:
        return PASS
    false = (hand - cards).pick(view.dice)
    if len(cards) < rules.max_cards:
        return lay(cards + false, rank)
    return lay(cards + false if rules.miscount > 0 else cards - cards.lowest + false, rank, len(cards))


def doubt(view: View, hunch: Chance = 0.04) -> bool:
    possible = view.rules.copies + view.rules.jokers - view.hand.count(view.rank) - view.hand.count(JOKER)
    calls = view.is_last_play or view.spotted_miscount or view.count > possible or view.luck < hunch
    return calls and not lets_it_go(view)
