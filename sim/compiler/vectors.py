"""Helpers for writing LLVM's portable vector instructions, which `dense_layer.py` and `sparse_layer.py` share."""

from collections.abc import Iterable
from typing import Any

from llvmlite import ir

LONG = ir.IntType(32)


def vector_at(build: Any, numbers: Any, index: Any, length: int) -> Any:
    """Return a pointer to the vector of this length that starts at `numbers[index]`."""
    first = build.gep(numbers, [LONG(index) if isinstance(index, int) else index])
    return build.bitcast(first, ir.VectorType(numbers.type.pointee, length).as_pointer())


def load_vector(build: Any, numbers: Any, index: Any, length: int) -> Any:
    return build.load(vector_at(build, numbers, index, length), align=1)


def store_vector(build: Any, vector: Any, numbers: Any, index: Any) -> None:
    build.store(vector, vector_at(build, numbers, index, vector.type.count), align=1)


def shuffled(build: Any, vector: Any, indexes: Iterable[int]) -> Any:
    places = list(indexes)
    return build.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(LONG, len(places)), places))


def repeated(build: Any, number: Any, length: int) -> Any:
    """Return a vector with this number in every place."""
    single = build.insert_element(ir.Constant(ir.VectorType(number.type, 1), None), number, LONG(0))
    return shuffled(build, single, [0] * length)
