"""From a name, a file or some functions to a `Bot`."""
