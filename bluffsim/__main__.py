"""`python -m bluffsim`."""

from bluffsim.commands import main

main()
