"""A user's own strategy, which calls a built-in one. Saved results hold its fingerprint, so it is never edited."""

from bluffsim.strategies.cheat import simple

BASE = "simple"


def doubt(view, nerve=0.1):
    return view.luck < nerve or simple.doubt(view)
