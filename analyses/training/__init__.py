"""Trains a player by reinforcement learning (PPO). It knows no game, and docs/how-to/learn.md has the method.

Start with `trainer.py`, which runs the rounds of `ppo.py`. In each, `collector.py` plays games, and `losses.py` and
`network.py` turn them into an update. `evaluation.py` measures the player. `exploit.py` is the work of
`exploit --learn`, and `execution/learn.py` that of `learn`.
"""
