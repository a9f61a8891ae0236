"""Writes results and checkpoints as JSON, and reads them back. Start with `result_file.py`."""
