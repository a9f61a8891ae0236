"""Trains a player by reinforcement learning (PPO). It knows no game: see docs/internals/training.md.

Start with `practice.py`, which trains in stages until the evidence says to stop. A stage is a `trainer.py`, which runs
the rounds of `ppo.py`. In each, `collector.py` plays games, and `losses.py` and `network.py` turn them into an update.
`challengers.py` and `evaluation.py` measure the player. `exploit.py` is the work of `exploit --learn`, and
`execution/learn.py` that of `learn`.
"""
