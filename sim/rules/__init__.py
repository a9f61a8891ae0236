"""What a game is, and from a variant as typed to its settings. Nothing here imports numba."""
