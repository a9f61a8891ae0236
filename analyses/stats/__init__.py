"""Confidence intervals, paired tests and fairness verdicts, computed from integer tallies. Nothing here plays a game.

Start with `intervals.py`. `paired.py` compares strategies on shared deals, `wins.py` finds teams and gaps between
seats, and `verdicts.py` tests the seats.
"""
