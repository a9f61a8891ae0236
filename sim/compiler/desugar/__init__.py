"""Rewrites ordinary Python into the subset that numba compiles, keeping meaning and line numbers."""
