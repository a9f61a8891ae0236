"""Turns a loop over lanes into SIMD code, once LLVM has optimised it. `backend/optimiser.py` calls it.

LLVM's own vectoriser keeps Python's 64 bits for every number, takes no loop with another inside it, and with AVX2 alone
judges most of ours not to be worth it. This one takes every lane loop that it understands, and gives each number the
fewest bits that hold it. The scalar loop stays, for the last few lanes.

Start with `vectoriser`. `llvm_ir` parses a function, `legality` checks a loop, `ranges` and `widths` choose the bits,
and `predication` and `widening` translate branches and instructions through `builder`.
"""
