"""Functions that the built-in Dog Hat Donut strategies share. "I" in them is the seat whose view is given."""
