"""Defines a block: many games that advance in lock step, stored as columns with one lane for each game.

Start with `block.py`, its layout, and `lanes.py`, the compiled loop that drives it. `game_kernels.py` is what a game
must provide, and `rows.py` is what comes out. `record.py` lays out memory, `rng.py` draws random numbers, and
`event_log.py` keeps each game's history.
"""
