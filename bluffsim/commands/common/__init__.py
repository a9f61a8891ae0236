"""What the commands share: flags, output and the standard streams."""
