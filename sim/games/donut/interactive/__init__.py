"""Dog Hat Donut for people: `narrator.py` describes a game, `prompts.py` asks, and `view_builder.py` makes views."""
