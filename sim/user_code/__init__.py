"""Loads a user's Python, and decides how to run it. Strategies and rule files share this."""
