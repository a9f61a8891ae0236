"""Trains a player by reinforcement learning. It knows no game; docs/learn.md has the method."""
