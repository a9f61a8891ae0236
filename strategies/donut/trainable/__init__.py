"""Strategies whose numbers come from a search (`exploiter.py`), training (`learner.py`) or the solver (`solved.py`)."""
