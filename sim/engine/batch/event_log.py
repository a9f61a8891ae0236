"""Keeps each game's history as a log of entries, but only if a strategy reads that field of the view.

Each slot has a `LogHeader` followed by a ring buffer of entries. An entry includes hidden information, so a seat sees
it only through the `known` function of a reader. Each game's kernels write the entries.
"""

from collections.abc import Callable
from typing import Any

from bluffsim.sim.compiler.jit import address_of, record_at, shared
from bluffsim.sim.compiler.values import private_fields, value
from bluffsim.sim.engine.batch.block import Block
from bluffsim.sim.engine.batch.record import Record

TURN_LOG, MOVE_LOG = range(2)


class LogHeader(Record):
    game: int  # the game that wrote the entries; for any other game in this slot, the log is empty
    entries: int  # the number written, including those that have been overwritten


_header_at: Callable[[int], LogHeader] = record_at(LogHeader.layout)
_HEADER_BYTES = LogHeader.layout.itemsize


class EventLog:
    """One kind of log. Kernels call `add(t, lane)` for a new entry to fill in, and `last(t, lane)` for the newest."""

    def __init__(self, index: int, entry: type[Record], capacity: int) -> None:
        self.index, self.capacity = index, capacity
        entry_size, entry_at = entry.layout.itemsize, record_at(entry.layout)
        self.size = size = _HEADER_BYTES + capacity * entry_size  # of a slot, in bytes

        @shared
        def header_of(t: Block, lane: int) -> tuple[int, int]:
            """Return the address of a lane's log, and the number of entries that its game has written."""
            address = t.logs[index] + t.slot[lane] * size
            is_current = t.logs[index] != 0 and _header_at(address).game == t.game[lane]
            return address, _header_at(address).entries if is_current else 0

        @shared
        def nth(header: int, number: int) -> Any:
            return entry_at(header + _HEADER_BYTES + number % capacity * entry_size)

        @shared
        def add(t: Block, lane: int) -> Any:
            header, entries = header_of(t, lane)
            _header_at(header).game, _header_at(header).entries = t.game[lane], entries + 1
            return nth(header, entries)

        @shared
        def last(t: Block, lane: int) -> Any:
            header, entries = header_of(t, lane)
            return nth(header, entries - 1)

        self._header_of, self._nth, self.add, self.last = header_of, nth, add, last

    def reader(self, known: Callable[[Any, Any, int], Any], item: type, block: type[Block]) -> Callable[..., Any]:
        """Return a reader of the log for compiled code. It gives a lazy sequence that behaves as a tuple.

        `known(block, entry, seat)` returns the `item` that the seat may see of an entry.
        """
        block_at, header_of, nth, capacity = record_at(block.layout), self._header_of, self._nth, self.capacity

        class Past:
            _first: int  # the number of its first entry
            _count: int
            _step: int
            _block: int  # an address
            _header: int  # an address
            _seat: int

            def __len__(self) -> int:
                count: int = private_fields(self)[1]
                return count

            def __bool__(self) -> bool:
                return len(self) != 0

            def __getitem__(self, index: int) -> Any:
                first, count, step, address, header, seat = private_fields(self)
                if not -count <= index < count:
                    raise IndexError("the history is not that long")
                return known(block_at(address), nth(header, first + step * (index + count * (index < 0) | 0)), seat)

            def _slice(self, part: slice) -> Any:
                first, count, step, address, header, seat = private_fields(self)
                start, stop, stride = part.indices(count)
                return past(first + step * start, len(range(start, stop, stride)), step * stride, address, header, seat)

            def __reversed__(self) -> Any:
                first, count, step, address, header, seat = private_fields(self)
                return past(first + step * (count - 1), count, -step, address, header, seat)

            def _start(self) -> int:
                return len(self)

            def _take(self, left: int) -> tuple[item, int]:  # type: ignore[valid-type]
                first, count, step, address, header, seat = private_fields(self)
                return known(block_at(address), nth(header, first + step * (count - left)), seat), left - 1

        Past.__module__, Past.__name__ = item.__module__, f"{item.__name__}s"  # numba tells types apart by name
        past: Any = value(Past)

        def read(t: Block, lane: int, seat: int) -> Any:
            header, entries = header_of(t, lane)
            count = min(entries, capacity)
            return past(entries - count, count, 1, address_of(t), header, seat)

        return read


@shared
def entries_so_far(past: Any) -> int:
    """Return the number of entries that a game has written, given the sequence that a reader returned."""
    total: int = private_fields(past)[0] + len(past)
    return total
