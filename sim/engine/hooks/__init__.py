"""Holds what a game's kernels need in order to run rule files.

Start with `dispatch.py`, which calls a rule file's functions at each step of a turn. `rule_table.py` is the base of the
`Table` that those functions get, and `rule_counters.py` holds the numbers that they keep. `outcome.py` reads
the winners or places with which they, or a game file, end a game.
"""
