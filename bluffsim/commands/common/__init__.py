"""The code that the commands share: their flags, their output and the standard streams."""
