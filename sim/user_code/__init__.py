"""Loads a user's Python, and decides how to run it. Strategies and rule files share this code.

`importing.py` runs a file. `functions.py` and `classes.py` find its functions and their parameters, and `entropy.py`
rejects code that a seed cannot repeat. `rule_loader.py` puts these together for a rule file, as `strategies/loading/`
does for a strategy.
"""
