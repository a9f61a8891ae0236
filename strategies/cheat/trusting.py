"""Never calls, not even a last play. It plays its cards as `regular` does."""

from bluffsim.cheat import View

BASE = "regular"


def doubt(view: View) -> bool:
    return False
