"""Offers the games as reinforcement learning environments. `bluffsim.rl` creates them.

`aec_env.py` is the PettingZoo environment, which plays one game and describes views with an `Encoding`. `vector_env.py`
is the Gymnasium vector environment, which plays thousands of games in an `EnvPool` and shows the features that a
learned player sees. Both use `snapshot.py` to copy a game out of its block.
"""
