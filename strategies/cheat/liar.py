"""Lies freely, however big the pile: it never passes, and adds or swaps in false cards. It calls as `regular` does."""

from bluffsim.cheat import Chance, Play, View, lay
from bluffsim.strategies.cheat.helpers.plays import best_rank, can_go_out_unchecked, go_out, true_cards

BASE = "regular"


def play(view: View, lie: Chance = 0.6) -> Play:
    """Choose a play. `lie` is the chance of lying when it could tell the truth."""
    if can_go_out_unchecked(view):
        return go_out(view)
    rules, rank = view.rules, best_rank(view)
    cards = true_cards(view, rank)
    rest = view.hand - cards
    if not rest or (cards and view.luck >= lie):
        return lay(cards, rank)
    false = rest.among(rest.rarest).lowest if rest.ranks else rest.lowest
    if len(cards) < min(rules.max_cards, rules.copies):
        return lay(cards + false, rank)
    if rules.miscount > 0:
        return lay(cards + false, rank, len(cards))
    return lay(cards - cards.lowest + false, rank)
