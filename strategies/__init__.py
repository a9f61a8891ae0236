"""The built-in strategies, and the loader that seats them and users' own. This package is internal.

`cheat/` and `donut/` have one file for each strategy: start with `simple.py` and `regular.py`. `loading/` turns a name
or a file into a bot, and `learned/` stores and seats trained players.
"""
