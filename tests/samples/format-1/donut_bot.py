"""A user's own strategy. Saved runs hold its fingerprint, so it is never edited."""

import numpy as np

from bluffsim import donut
from bluffsim.donut import Chance, Claim, View

HONESTY = np.array([0.0, 0.3, 0.5, 0.7])
BASE = "simple:volunteer=0.2"


def honesty(lives: int) -> float:
    return HONESTY[min(lives, 3)]


def claim(view: View, nerve: Chance = 0.1) -> Claim:
    return view.truth if view.luck < honesty(view.me.lives) - nerve else view.lies.pick(view.dice)


def guess(view: View) -> int:
    if view.claim.style == donut.NUMBER and view.speaker.lies == 0:
        return donut.SAME
    return view.claim.likeliest(view.unseen).pick(view.dice)
