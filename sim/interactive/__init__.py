"""Supports following one game at a time in plain Python.

`narration.py` puts a game into words, `prompts.py` asks a person for decisions, and `view_builder.py` builds views for
testing a strategy. For advice, `positions.py` holds what was typed, and `chances.py` asks a bot about a view.
Each game's own `interactive/` package supplies its words.
"""
