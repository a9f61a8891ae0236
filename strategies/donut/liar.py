"""Always lies, believably if it can. Otherwise it plays as `regular`."""

from bluffsim.donut import Claim, View

BASE = "regular"


def claim(view: View) -> Claim:
    believable = view.lies & view.unseen.claims(view.style)
    return (believable if believable else view.lies).pick(view.dice)
