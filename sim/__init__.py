"""The games, and the machinery that they share. Internal."""
