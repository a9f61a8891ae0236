"""What the public functions share: options, argument parsing, and setting up a runner."""
