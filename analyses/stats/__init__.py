"""Intervals, tests and verdicts, from whole numbers. Nothing here plays a game."""
