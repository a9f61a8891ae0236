"""All that extends numba, and the only place that imports its internals or llvmlite. It knows no game."""
