"""Keeps the state of a user's uncompiled Python separate for each seat and each game.

Start with `seat_state.py`, which swaps a seat's own values in around each call. `variables.py` finds the variables to
swap, and `seeding.py` seeds the global random number generators.
"""
