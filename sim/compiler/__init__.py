"""Everything that extends numba. No other package imports numba or llvmlite, and this one knows no game.

The engine's own code uses `jit` (start there), `values`, `bits` and `lane_loops`; `simd/` vectorises it and `backend/`
links it. A user's function becomes a `Program`, whose dependencies `inspection/` finds. `clones` copies it through
`desugar/`, `checks/` holds it to Python's results, and `diagnostics` explains any failure.
"""
