"""The output formats: pages, numbers, charts, progress bars and data files.

Nothing here knows about a particular command. Start with `page.py`, which defines what a result prints.
"""
