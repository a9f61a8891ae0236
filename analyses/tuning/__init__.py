"""Searches over a strategy's parameters, for `tune` and `exploit`."""
