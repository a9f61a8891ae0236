"""Passes a seat's view from compiled code to Python.

`view_encoder.py` serialises the view as 64-bit words, and `view_decoder.py` decodes each field on first use. Both
generate their code with `codec.py`.
"""
