"""Runs the command line, for `python -m bluffsim`."""

from bluffsim.commands import main

main()
