"""Decides which games are played and in which seatings, and turns them into rows.

Start with `schedule.py`, which every analysis uses. `seatings.py` has the balanced designs, and `tournament.py` the
games of a comparison. `game_rows.py` and `decision_rows.py` make the tables behind `rows=` and `decisions=`.
"""
