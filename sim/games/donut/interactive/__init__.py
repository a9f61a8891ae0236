"""Dog Hat Donut for people: `narrator.py` describes a game, `prompts.py` asks, and `view_builder.py` makes views.

`positions.py` holds a position that advice is wanted on, with the help of `relabelling.py`. `position_reader.py` reads
one that was typed, with the help of `card_text.py`.
"""
