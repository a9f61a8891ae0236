"""Passes a seat's view from compiled code to Python."""
