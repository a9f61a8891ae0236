"""The balance report: its findings, tables and charts, and the web page that holds them.

`bluffsim.report` measures a `Study` and hands it to `result.py`, which is the place to start reading.
"""
