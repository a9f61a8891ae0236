"""Plays a user's game file: one plain function that runs a whole game, and calls `table.ask` for each decision.

Such games are played one at a time, not in lock step. `sim/core/game_file.py` describes them to the layers above.
"""
