"""The public functions, one module each. Import them from `bluffsim`."""
