"""A user's own strategy, as a class. Saved results hold its fingerprint, so it is never edited."""

BASE = "simple"


class Grudge:
    def __init__(self, patience: int = 3):
        self.patience, self._asked = patience, 0

    def doubt(self, view):
        self._asked += 1
        return self._asked % self.patience == 0
