"""Splits a job into chunks, plays them in parallel, and adds up their tallies.

Start with `runner.py`. A job reduces the rows that `Match.play` returns to a `Tally` (`tally.py`, `moments.py`). Before
any game is played, `preparation.py` compiles the matches (`precompile.py`) and checks users' compiled code against
Python (`verification.py`).
"""
