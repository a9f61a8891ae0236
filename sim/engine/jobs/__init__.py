"""Splits a job into chunks, plays them in parallel, and adds up their tallies."""
