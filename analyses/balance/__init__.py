"""Measures how well a set of rules plays: fairness, length, skill, bluffing and comebacks. It is the work of `report`.

Start with `case.py`: a case is one ruleset and line-up, with its games and figures. Sweeps and the rule search use it
too. `plan.py` lists a report's cases, `study.py` plays them, and `evidence/` turns them into tables for
`reports/balance/`.
"""
