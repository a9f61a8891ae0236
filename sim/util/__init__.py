"""Holds small helpers that know no game.

`parsing.py` reads the values that users type, and `text.py` words messages. `files.py` reads and writes files safely,
and `output_guard.py` keeps a command from overwriting its inputs.
"""
