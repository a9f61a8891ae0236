"""The types and functions that desugared code uses once it is compiled."""
