"""How long work is carried out: with checkpoints, and on a cluster.

Start with `resumable.py`, whose interface `run.py`, `compare.py`, `sweep.py` and `learn.py` implement for their
commands. `checkpoint.py` is what the first three save, and `differences.py` says why saved work cannot be resumed.
`cluster/` plays chunks on Dask.
"""
