"""The files that `bluffsim new` copies."""
