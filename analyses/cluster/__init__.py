"""Chunks played by Dask."""
