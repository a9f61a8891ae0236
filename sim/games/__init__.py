"""A sub-package for each game. One is found by being here."""
