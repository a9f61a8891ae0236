"""Writes results and checkpoints as JSON, and reads them back."""
