"""Rewrites everyday Python into the little that numba compiles, keeping its meaning and its line numbers."""
