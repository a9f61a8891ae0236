"""The code that the public functions share: options, argument parsing and runners. Start with `options.py`."""
