"""A Cheat strategy that calls when the mover is unlikely to hold the cards, and lies with its loneliest cards."""

import math

from bluffsim.cheat import Chance, Play, View, lay


def chance_of_holding(needed: int, copies: int, hand_size: int, unseen: int) -> float:
    """The chance that a hand drawn from the unseen cards has at least `needed` of the `copies` among them."""
    hand_size = min(hand_size, unseen)
    ways = sum(
        math.comb(copies, k) * math.comb(unseen - copies, hand_size - k)
        for k in range(needed, min(copies, hand_size) + 1)
    )
    return ways / math.comb(unseen, hand_size)


def play(view: View, padding: Chance = 0.2) -> Play:
    hand = view.hand
    rank = max(view.allowed, key=lambda each: hand.count(each))
    cards = hand.of(rank, view.rules.max_cards)
    spare = sorted((card for card in hand if card != rank), key=lambda card: (hand.count(card), -card))
    if not cards:
        return lay(hand.of(spare[0], 1), rank)
    if len(spare) > 1 and len(cards) < min(3, view.rules.max_cards) and view.luck < padding:
        cards = cards + hand.of(spare[0], 1)
    return lay(cards, rank)


def doubt(view: View, nerve: Chance = 0.25) -> bool:
    if view.is_last_play:
        return True
    held_before = view.mover.hand_size + view.count
    chance = chance_of_holding(view.count, view.unseen.count(view.rank), held_before, len(view.unseen))
    if chance == 0:
        return True
    # Players collect sets as the game goes on, so an unlikely claim is only sometimes worth a call.
    return view.luck < nerve * (1 - chance) / (1 + view.pile_size / 10)
