"""A plain player of Dog Hat Donut, for the trial games of `sim/engine/pilot.py`."""

from bluffsim.sim.games.donut.cards import Claim
from bluffsim.sim.games.donut.view import View


def claim(view: View) -> Claim:
    return view.truth if view.luck < 0.5 else view.claims.pick(view.dice)


def guess(view: View) -> int:
    return view.claim.answers.pick(view.dice)


def join(view: View) -> bool:
    return view.luck < 0.3


judge = guess
declare = challenge = join
