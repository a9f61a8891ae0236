"""Offers the games as reinforcement learning environments. `bluffsim.rl` creates them.

`aec_env.py` is the PettingZoo environment, which plays one game. `built_in_env.py` completes it for a built-in game,
whose views an `Encoding` describes, and `game_file_env.py` for a game file. `vector_env.py` is the Gymnasium vector
environment, which plays thousands of built-in games in an `EnvPool` and shows the features that a learned player sees.
`snapshot.py` copies a built-in game out of its block.
"""
