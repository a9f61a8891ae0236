"""Always tells the truth, unless its card wears nothing. Otherwise it plays as `regular`."""

from bluffsim.donut import Claim, View
from bluffsim.strategies.donut.helpers.claims import believable

BASE = "regular"


def claim(view: View) -> Claim:
    return believable(view, 1.0)
