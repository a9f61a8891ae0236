"""Trains a player by reinforcement learning. It knows no game; docs/how-to/learn.md has the method."""
