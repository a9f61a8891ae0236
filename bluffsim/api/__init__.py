"""The public functions, one to a module. Users import them from `bluffsim`, and `commands/` calls them.

Each checks its arguments, runs an analysis and returns a result. Start with `run.py`.
"""
