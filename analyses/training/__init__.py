"""Trains a player by reinforcement learning (PPO). It knows no game, and docs/internals/training.md has the method.

Start with `trainer.py`, which runs the rounds of `ppo.py`. In each, `collector.py` plays games, and `losses.py` and
`network.py` turn them into an update. `evaluation.py` and `habits.py` measure the player. `resumable.py` is the work of
`learn`, and `exploit.py` that of `exploit --learn`.
"""
