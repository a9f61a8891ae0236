"""The compiled rules of Cheat, which advance a block of games. Start with `block.py`, and then read `turn.py`."""
