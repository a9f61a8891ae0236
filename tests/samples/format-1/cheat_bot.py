"""A user's own strategy. Saved runs hold its fingerprint, so it is never edited."""

from bluffsim.cheat import JOKER, NO_CARDS, PASS, Cards, Play, View, lay

SUSPICION = [0.0, 0.05, 0.1, 0.3, 0.6]


def play(view: View) -> Play:
    rank = (view.hand.among(view.allowed).commonest or view.allowed).lowest
    true = view.hand.of(rank, view.rules.max_cards)
    if true == NO_CARDS and view.may_pass:
        return PASS
    return lay(true or view.hand.of(JOKER, 1) or view.hand.lowest, rank)


def doubt(view: View, nerve: float = 1.0) -> bool:
    known: Cards = view.mover.seen.of(view.rank)
    return view.is_last_play or view.luck * (1 + len(known)) < nerve * SUSPICION[min(view.count, 4)]
