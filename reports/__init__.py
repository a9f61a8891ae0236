"""Turns what the analyses measured into results: text, tables, charts, files and the balance report.

The public functions in `bluffsim.api` call it. Start with `common/result.py` and `results/run.py`. `results/` has each
command's result, `render/` the output formats, `storage/` the saved files, and `balance/` the balance report.
"""
