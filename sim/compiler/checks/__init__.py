"""Compiler passes that make a user's compiled code agree with Python, or else fail."""
