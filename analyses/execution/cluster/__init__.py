"""Plays chunks on a Dask cluster, for `--scheduler`.

Start with `pool.py`, the client's side. It connects through `connection.py`, pickles each job with `payload.py`, and
submits `task.py`, which checks a worker's versions and then calls `worker.py`.
"""
