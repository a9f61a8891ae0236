"""Compiler passes that make a user's compiled code agree with Python, or else fail.

Start with `strict`, which assembles the pipeline. `allowlist` lists the operations that are known to agree, in the
notation of `forms`, and `operations` reads them from numba's IR. `repairs` replaces some with versions from
`exact_math`. The run-time checks are one chain of lowering classes: `bounds`, `optionals`, `guards` and `strict`.
"""
