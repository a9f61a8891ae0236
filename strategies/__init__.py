"""The built-in strategies, one file each, and the loader that seats them and users' own alike. Internal."""
