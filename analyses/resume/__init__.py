"""Work that can stop and carry on, to the result of an unbroken run."""
