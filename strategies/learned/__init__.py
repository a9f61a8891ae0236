"""Learned players. Start with `player.py`; `player_file.py` is their file format, and `model_store.py` finds them."""
