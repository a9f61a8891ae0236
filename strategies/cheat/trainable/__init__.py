"""Cheat strategies whose numbers come from a search (`exploiter.py`) or from training (`learner.py`)."""
