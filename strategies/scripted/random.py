"""Picks evenly at every choice."""
