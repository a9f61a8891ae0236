"""Never lies unless it has to: it passes if it may, and otherwise lies with one card. It calls as `regular` does."""

from bluffsim.cheat import PASS, Play, View, lay
from bluffsim.strategies.cheat.helpers.plays import best_rank, true_cards

BASE = "regular"


def play(view: View) -> Play:
    rank = best_rank(view)
    cards = true_cards(view, rank)
    if cards:
        return lay(cards, rank)
    return PASS if view.may_pass else lay(view.hand.pick(view.dice), rank)
