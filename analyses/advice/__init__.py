"""Advice on one position, for `advise` and for the hints of `play`. Start with `advise.py`.

`adviser.py` finds the player to ask, `like_positions.py` finds similar positions in real games, and `coach.py` follows
a person's game.
"""
