"""Plays chunks on a Dask cluster."""
