"""Searches over strategies' parameters: `tune` and `exploit`."""
