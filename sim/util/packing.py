"""Packs integer arrays as text for JSON. Saved policies and learned players depend on this format."""

import base64
import zlib
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T", bound=np.generic)

_MISFIT = "its tables don't fit the game"


def pack(numbers: NDArray[Any]) -> str:
    """Return an array as Base64 of deflated bytes, ordered by significance (all the lowest first) to compress best."""
    planes = numbers.astype(numbers.dtype.newbyteorder("<"), copy=False).view(np.uint8).reshape(-1, numbers.itemsize).T
    return base64.b64encode(zlib.compress(planes.tobytes(), 4)).decode()


def unpack(text: str, kind: type[T], count: int) -> NDArray[T]:
    """Return the array that `pack` wrote. Raise `ValueError` or `zlib.error` unless it has exactly `count` numbers."""
    if len(numbers := unpack_at_most(text, kind, count)) != count:
        raise ValueError(_MISFIT)
    return numbers


def unpack_at_most(text: str, kind: type[T], count: int) -> NDArray[T]:
    """Return the array that `pack` wrote. Raise `ValueError` or `zlib.error` if it has more than `count` numbers."""
    stored = np.dtype(kind).newbyteorder("<")
    inflater, size = zlib.decompressobj(), int(count) * stored.itemsize
    data = inflater.decompress(base64.b64decode(text, validate=True), size + 1)
    if len(data) > size or len(data) % stored.itemsize or not inflater.eof:
        raise ValueError(_MISFIT)
    return np.frombuffer(data, np.uint8).reshape(stored.itemsize, -1).T.copy().view(stored).ravel().astype(kind)
