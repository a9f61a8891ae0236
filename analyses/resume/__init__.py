"""Runs, comparisons and sweeps that can stop and carry on, to exactly the result of an unbroken one."""
