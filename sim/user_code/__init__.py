"""Loads a user's Python, and decides how to run it. Strategies, rule files and game files share this code.

`importing.py` runs a file. `functions.py` finds its functions and their parameters, and `entropy.py`
rejects code that a seed cannot repeat. `rule_loader.py` and `game_loader.py` put these together for rule files and game
files, as `strategies/loading/` does for strategies.
"""
