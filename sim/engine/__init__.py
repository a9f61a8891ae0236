"""Plays any game with any bots, and reduces the games to tallies."""
