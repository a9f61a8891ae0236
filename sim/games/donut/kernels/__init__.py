"""The compiled rules of Dog Hat Donut, which advance a block of games. Start with `block.py`, and then `turn.py`."""
