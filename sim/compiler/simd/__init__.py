"""Turns a loop over lanes into vector code, once LLVM has optimised it.

LLVM's own vectoriser keeps Python's 64 bits for every number, takes no loop with another inside it, and with AVX2 alone
judges most of ours not to be worth it. This one takes every lane loop that it understands, and gives each number the
fewest bits that hold it. The loop that it was given stays, for the last few lanes.
"""
