"""Functions that several of this game's built-in strategies share."""
