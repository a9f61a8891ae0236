"""How long work is carried out: with checkpoints, and on a cluster."""
