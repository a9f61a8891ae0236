"""Cheat for people: `narrator.py` describes a game, `prompts.py` asks for moves, and `view_builder.py` makes views."""
