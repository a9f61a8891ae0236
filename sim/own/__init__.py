"""Users' own Python: running a file, and reading its functions. Strategies and rule files share this."""
