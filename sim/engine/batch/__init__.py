"""A block of games in lock step: its memory layout, its random numbers and the loop that drives it."""
