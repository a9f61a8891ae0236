"""Plays any game's blocks with any bots, and reduces the games to tallies."""
