"""Everything that extends numba, and the only importer of numba and llvmlite. It knows no game."""
