"""Searches over a strategy's parameters, for `tune` and `exploit`.

Start with `tune.py`, the simpler of the two searches. Both it and `exploit.py` run the CMA-ES of `cma_search.py` over
the dimensions of `search_space.py`, and score candidates with `evaluator.py`.
"""
