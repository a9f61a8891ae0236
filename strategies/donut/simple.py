"""The baseline: lies half the time, and guesses from the cards that it cannot see, ignoring what a claim implies.

Its behaviour is fixed, because published figures rest on it.
"""

from bluffsim.donut import Chance, Claim, View


def claim(view: View, truth: Chance = 0.5) -> Claim:
    believable = view.lies & view.unseen.claims(view.style)
    if view.can_tell_truth and (view.luck < truth or not believable):
        return view.truth
    return (believable if believable else view.lies).pick(view.dice)


def guess(view: View) -> int:
    return view.claim.likeliest(view.unseen).pick(view.dice)


def declare(view: View, declare: Chance = 0.5) -> bool:
    return view.luck < declare


def join(view: View, volunteer: Chance = 0.5) -> bool:
    return view.luck < volunteer


def judge(view: View) -> int:
    return guess(view)


def challenge(view: View) -> bool:
    return view.sound_seems_wrong
