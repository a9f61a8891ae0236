"""The result class of each command, with its printed page and its chart.

The function of the same name in `bluffsim.api` builds each one. Start with `run.py`.
"""
