"""The baseline: tells the truth when it can, lies with its lowest card, and calls now and then.

It is naive on purpose, and its behaviour is fixed, because published figures rest on it.
"""

from bluffsim.cheat import JOKER, PASS, Chance, Play, View, lay


def play(view: View, random_lie: Chance = 0.0, slip: Chance = 0.0) -> Play:
    hand = view.hand
    playable = hand.among(view.allowed)
    rank = (playable.commonest if playable else view.allowed).lowest
    if playable:
        cards = hand.of(rank, view.rules.max_cards)
    elif JOKER in hand:
        cards = hand.of(JOKER, 1)
    elif view.may_pass:
        return PASS
    elif random_lie > 0 and view.dice.chance(random_lie):
        cards = hand.pick(view.dice)
    else:
        cards = hand.lowest
    if view.rules.miscount > 0 and view.luck < slip:
        return lay(cards + (hand - cards).lowest, rank, len(cards))
    return lay(cards, rank)


def doubt(view: View, doubt: Chance = 0.1, doubt_last: Chance = 1.0, doubt_proven: Chance = 1.0) -> bool:
    possible = view.rules.copies + view.rules.jokers - view.hand.count(view.rank) - view.hand.count(JOKER)
    chance = doubt
    if view.is_last_play:
        chance = max(chance, doubt_last)
    if view.spotted_miscount or view.count > possible:
        chance = max(chance, doubt_proven)
    return view.luck < chance
