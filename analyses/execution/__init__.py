"""How long work is carried out: with checkpoints, and on a cluster.

Start with `resumable.py`. `run.py`, `compare.py` and `sweep.py` list each command's jobs for it, `checkpoint.py` is
what gets saved, and `differences.py` says why a checkpoint cannot be resumed. `cluster/` plays chunks on Dask.
"""
