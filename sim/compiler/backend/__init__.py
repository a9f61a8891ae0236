"""How numba and LLVM are configured, and how an entry point is linked and optimised."""
