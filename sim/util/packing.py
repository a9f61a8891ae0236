"""Arrays of whole numbers as text, for JSON. Saved policies and players depend on it."""

import base64
import zlib
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T", bound=np.generic)


def pack(numbers: NDArray[Any]) -> str:
    """The lowest byte of every number, then the next, and so on, which compresses best; deflated; in Base64."""
    planes = numbers.astype(numbers.dtype.newbyteorder("<"), copy=False).view(np.uint8).reshape(-1, numbers.itemsize).T
    return base64.b64encode(zlib.compress(planes.tobytes(), 4)).decode()


def unpack(text: str, kind: type[T], count: int) -> NDArray[T]:
    """Raises ValueError, or `zlib.error`, unless it holds just so many."""
    stored = np.dtype(kind).newbyteorder("<")
    inflater, size = zlib.decompressobj(), int(count) * stored.itemsize
    data = inflater.decompress(base64.b64decode(text, validate=True), size + 1)
    if len(data) != size or not inflater.eof:
        raise ValueError("its tables don't fit the game")
    return np.frombuffer(data, np.uint8).reshape(stored.itemsize, -1).T.copy().view(stored).ravel().astype(kind)
