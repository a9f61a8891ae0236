"""Functions that the built-in Cheat strategies share. "I" in them is the seat whose view is given."""
