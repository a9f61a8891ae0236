"""The built-in strategies for Dog Hat Donut, one in each file. Start with `simple.py` and `regular.py`.

The loader finds a strategy by its file's name, and the first line of its docstring is the description that users see.
"""
