"""Makes a random legal claim with random cards, and calls now and then."""

from bluffsim.cheat import NO_CARDS, PASS, Chance, Play, View, lay


def play(view: View) -> Play:
    counts = min(view.rules.max_cards, len(view.hand))
    claims = len(view.allowed) * counts
    if view.may_pass and view.dice.below(claims + 1) == 0:
        return PASS
    cards = NO_CARDS
    for _ in range(1 + view.dice.below(counts)):
        cards += (view.hand - cards).pick(view.dice)
    return lay(cards, view.allowed.pick(view.dice))


def doubt(view: View, doubt: Chance = 0.1) -> bool:
    return view.luck < doubt
