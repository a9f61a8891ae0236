"""Always suspicious: calls half of all plays, whatever the pile. It plays its cards as `regular` does."""

from bluffsim.cheat import Chance, View
from bluffsim.strategies.cheat.helpers.odds import must_call

BASE = "regular"


def doubt(view: View, suspicion: Chance = 0.5) -> bool:
    return must_call(view) or view.luck < suspicion
