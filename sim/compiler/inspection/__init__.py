"""Inspects a user's functions and objects: what they depend on, and who wrote them. Start with `dependencies`."""
