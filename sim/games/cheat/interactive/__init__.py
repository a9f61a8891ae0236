"""Cheat for people: `narrator.py` describes a game, `prompts.py` asks for moves, and `view_builder.py` makes views.

`positions.py` holds a position that advice is wanted on, and `position_reader.py` reads one that was typed.
`card_text.py` reads the cards and claims in it.
"""
