"""Decides which games to play, and turns their tallies into figures with intervals. It is internal.

`bluffsim/api/` calls it, and `reports/` presents what it returns. Start with `run.py`, the simplest analysis. A simple
command has a module here, and a larger one has a folder: `balance/` (`report`), `rule_search/` (`sweep --want`),
`tuning/` (`tune` and `exploit`) and `training/` (`learn`). They share `scheduling/`, which lists games and seatings,
`stats/`, and `execution/`, which has checkpoints and clusters.
"""
