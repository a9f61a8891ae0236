"""The code that the results of several commands share. Start with `result.py`, which has their base class."""
