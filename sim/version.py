"""Holds the release number, and the version of the format of results."""

VERSION = "0.2.0"
FORMAT = 1  # stored in every JSON result
