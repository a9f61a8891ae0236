"""Strategies for Cheat."""
