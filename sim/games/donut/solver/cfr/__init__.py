"""The two-player game as arrays, with counterfactual regret minimisation (CFR) and exact best responses.

Read `public_states.py`, then `infosets.py`, then the two passes in `reach.py` and `regrets.py`. An array kernel's cache
key covers only its own folder, so everything that these kernels compile in must stay here.
"""
