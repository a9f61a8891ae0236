"""The search behind `sweep --want`, for rules that meet every goal.

Start with `search.py`. It parses the goals with `goal_parser.py`, lists the rules to try with `candidates.py`, plays
each as a trial (`trial.py`) and tests it with `goals.py`. `tables.py` turns the outcome into tables.
"""
