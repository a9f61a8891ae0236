"""The release."""

VERSION = "0.1.0"
FORMAT = 1  # of every JSON result
