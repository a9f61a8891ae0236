"""Strategies whose numbers come from a search, from training or from the solver."""
