"""Holds the release number, and the version of the format of results."""

VERSION = "0.1.0"
FORMAT = 1  # stored in every JSON result
