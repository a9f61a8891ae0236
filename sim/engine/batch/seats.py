"""Defines `Seats`, the set of seats that views and rule files use. It works both compiled and in Python."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from bluffsim.sim.compiler.bits import count_bits, lowest_bit
from bluffsim.sim.compiler.values import value


@value
class Seats:
    """Some seats, counted from 1. It has `len` and `in`, and loops from the lowest up."""

    bits: int  # the lowest bit is seat 1

    def __len__(self) -> int:
        return count_bits(self.bits)

    def __bool__(self) -> bool:
        return self.bits != 0

    def __contains__(self, seat: int) -> bool:
        return (seat - 1 >> 4 == 0) & (self.bits >> (seat - 1 & 15) & 1 == 1)

    def _start(self) -> int:
        return self.bits

    def _take(self, bits: int) -> tuple[int, int]:
        return lowest_bit(bits) + 1, bits & bits - 1

    def __repr__(self) -> str:
        return f"Seats({', '.join(map(str, self))})"

    if TYPE_CHECKING:

        def __iter__(self) -> Iterator[int]: ...
