"""The result of each command, with its page and its chart."""
