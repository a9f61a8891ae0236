"""Holds the games and everything that plays them.

`core/` says what a game is, `games/` implements each one, and `engine/` plays them: start with `engine/match.py`.
`compiler/` turns Python into machine code, `user_code/` loads users' files, `envs/` has the reinforcement learning
environments, and `interactive/` narrates and prompts. `variant_loader.py` turns `--variant` into rules.
"""
