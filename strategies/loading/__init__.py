"""Turns a name, a file or some functions into a `Bot`."""
