"""Seeds Python's and numpy's own random number generators while a user's code runs, so that a run's seed repeats it.

`importing.py` uses this for the top of a file, and `seat_state.py` for each call that is made as plain Python.
"""

import random
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import numpy as np

_LEGACY: Any = np.random.mtrand  # the module behind `np.random.rand` and the like
LOCK = threading.RLock()  # held while the process's generators, or a user's globals, are replaced
GLOBAL_GENERATORS = (random.random.__self__, _LEGACY._rand)  # type: ignore[attr-defined]
GENERATOR_TYPES = (random.Random, np.random.RandomState, np.random.Generator)

_BIT_GENERATOR = np.random.MT19937(0)  # numpy's default kind, so that a user's `np.random.seed(1)` means the usual
_NUMPY_ENTROPY, _PYTHON_SEED = vars(np.random.bit_generator), random.Random.seed


@contextmanager
def seeded(key: str, numpy: bool = True) -> Iterator[None]:
    """Within this, the global generators follow from the key, and so does any new generator that is given no seed.

    The caller's own random numbers go on afterwards from where they were. It is quicker to leave `numpy`'s alone.
    """
    with LOCK:
        state, seed_method = random.getstate(), random.Random.seed
        random.seed(key)
        random.Random.seed = _seed  # type: ignore[method-assign]
        try:
            with _numpy_seeded() if numpy else nullcontext():
                yield
        finally:
            random.Random.seed = seed_method  # type: ignore[method-assign]
            random.setstate(state)


@contextmanager
def _numpy_seeded() -> Iterator[None]:
    """Seed numpy's global generator from Python's."""
    entropy, earlier = _NUMPY_ENTROPY["randbits"], _LEGACY.get_bit_generator()
    nested_state = earlier.state if earlier is _BIT_GENERATOR else None
    _LEGACY.set_bit_generator(_BIT_GENERATOR)
    np.random.seed([random.getrandbits(32), random.getrandbits(32)])
    _NUMPY_ENTROPY["randbits"] = random.getrandbits
    try:
        yield
    finally:
        _NUMPY_ENTROPY["randbits"] = entropy
        _LEGACY.set_bit_generator(earlier)
        if nested_state:
            earlier.state = nested_state


def _seed(self: random.Random, a: Any = None, version: int = 2) -> None:
    """Take the place of `Random.seed`. The standard library's generators, such as `tempfile`'s, stay unpredictable."""
    if a is None and sys._getframe(2).f_globals.get("__name__") not in sys.stdlib_module_names:
        a = random.getrandbits(128)
    _PYTHON_SEED(self, a, version)


def new_generator(like: Any) -> Any:
    """Return a generator of the same class as the given one, seeded from the global generator."""
    seed = random.getrandbits(32)
    return type(like)(type(like.bit_generator)(seed) if isinstance(like, np.random.Generator) else seed)


def generator_states() -> object:
    """Return a value that changes whenever either global generator is drawn from."""
    return random.getstate(), repr(np.random.get_state(legacy=False))
