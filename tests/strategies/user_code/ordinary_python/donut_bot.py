"""Lies near the middle of what is unseen, and guesses in a way of its own for each style."""

from functools import partial

from bluffsim.donut import ANIMAL, LIE, NUMBER, TRUE

BASE = "simple"


def by_count(view):
    return max(
        view.claim.answers, key=lambda answer: sum(view.claim.answer_for(card) == answer for card in view.unseen)
    )


def by_chance(view, trust):
    return TRUE if view.luck < trust else LIE


GUESSES = {NUMBER: by_count, ANIMAL: partial(by_chance, trust=0.4)}


def guess(view):
    return GUESSES[view.style](view)


def claim(view):
    unseen = view.unseen.counts
    lies = (lie for lie in view.lies if unseen[lie.value] and view.dice.chance(0.1))
    return next(lies, None) or view.truth
