"""Lets compiled code read a string that Python has laid out in memory, without allocating."""

from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numpy.typing import NDArray

from bluffsim.sim.compiler.jit import llvm_intrinsic

_HEADER = 3  # words: the length, the bytes for each character, and whether all are ASCII


def laid_out(text: str) -> NDArray[np.int64]:
    """Return the memory for `text_at`. Characters take the fewest bytes that fit them all, as they do in Python."""
    points = np.array([*map(ord, text), 0])
    characters = points.astype(np.min_scalar_type(points.max()))
    words = np.zeros(_HEADER + len(points), np.int64)
    words[:_HEADER] = len(text), characters.itemsize, text.isascii()
    words[_HEADER:].view(characters.dtype)[: len(points)] = characters
    return words


@llvm_intrinsic
def text_at(_: Any, address: Any) -> Any:
    """Return the string that `laid_out` put at an address. The memory must outlive it."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        words = builder.inttoptr(args[0], cgutils.intp_t.as_pointer())
        length, width, is_ascii, characters = (cgutils.gep(builder, words, n) for n in range(_HEADER + 1))
        text = cgutils.create_struct_proxy(types.unicode_type)(context, builder)
        text.data, text.length = builder.bitcast(characters, text.data.type), builder.load(length)
        text.kind = builder.trunc(builder.load(width), text.kind.type)
        text.is_ascii = builder.trunc(builder.load(is_ascii), text.is_ascii.type)
        text.hash = text.hash.type(-1)  # not yet computed
        return text._getvalue()

    return types.unicode_type(types.int64), generate
