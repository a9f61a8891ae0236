"""A sub-package for each game. A game is found by being here."""
