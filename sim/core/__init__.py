"""Describes what a game is: its settings, variants and counters. Nothing here imports numba.

Start with `game.py`, and then read `settings.py` and `variants.py`. The other `variant_*.py` modules parse what users
type or write in TOML, and `house_rule.py` is a loaded Python rule file.
"""
