"""Makes every choice at random, with the same chance for each option."""

from bluffsim.donut import Claim, View


def claim(view: View) -> Claim:
    return view.claims.pick(view.dice)


def guess(view: View) -> int:
    return view.claim.answers.pick(view.dice)


def toss(view: View) -> bool:
    return view.luck < 0.5


judge = guess
declare = join = challenge = toss
