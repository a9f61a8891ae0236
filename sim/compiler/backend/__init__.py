"""Configures numba and LLVM, and links and optimises entry points. Start with `linking`, which `jit` turns on."""
