"""A report's figures as tables, and the assertions that findings may make about them."""
