"""The types and functions that desugared code uses once it is compiled.

Start with `overloads`, which registers a function with numba. `polyfills`, `numeric` and `sorting` have the functions;
`class_types` and `containers` have the types; and `constants` puts global data in the machine code.
"""
