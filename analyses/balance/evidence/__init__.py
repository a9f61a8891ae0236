"""A report's figures as tables, and the assertions that findings may make about them.

Start with `tables.py`. The findings in `reports/balance/findings/` query those tables through `report_data.py`, and get
back the `Assertion` objects of `assertions.py`.
"""
