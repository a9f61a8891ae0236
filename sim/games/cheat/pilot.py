"""A plain player of Cheat whose games end, for the trial games of `sim/engine/pilot.py`."""

from bluffsim.sim.games.cheat.cards import PASS, Play, lay
from bluffsim.sim.games.cheat.view import View


def play(view: View) -> Play:
    if view.may_pass and view.luck < 0.15:
        return PASS
    if (true := view.hand.among(view.allowed)) and view.luck < 0.9:
        return lay(true.of(true.commonest.lowest, view.rules.max_cards), true.commonest.lowest)
    return lay(view.hand.pick(view.dice), view.allowed.pick(view.dice))


def doubt(view: View) -> bool:
    return view.luck < (0.5 if view.is_last_play else 0.05)
