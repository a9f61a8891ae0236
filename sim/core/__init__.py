"""What a game is: its settings, variants and counters. Nothing here imports numba."""
