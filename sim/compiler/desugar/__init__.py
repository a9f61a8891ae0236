"""Rewrites a user's ordinary Python into the subset that numba compiles, keeping its meaning and its line numbers.

Start with `functions.rewrite`. The rewriter is one chain of classes, each in its own module and each extending the one
before: `emitter`, `names`, `unrolling`, `generators`, `closures`, `calls`, `expressions` and `statements`. The two
modules of macros expand calls of library functions, and `runtime/` has what the rewritten code calls.
"""
