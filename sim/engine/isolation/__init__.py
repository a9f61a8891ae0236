"""Keeps the state of a user's plain Python apart for each seat and each game."""
