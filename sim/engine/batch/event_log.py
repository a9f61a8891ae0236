"""What has happened in each game, an entry at a time. A log is kept only if a strategy reads its field of the view.

Each slot has a `LogHeader`, and then a ring of entries. An entry holds secrets: a seat gets what `known` makes of it.
"""

from collections.abc import Callable
from typing import Any

from bluffsim.sim.compiler.jit import address_of, record_at, shared
from bluffsim.sim.compiler.values import private_fields, value
from bluffsim.sim.engine.batch.block import Block
from bluffsim.sim.engine.batch.record import Record

TURN_LOG, MOVE_LOG = range(2)


class LogHeader(Record):
    game: int  # whose entries follow: they are nothing to the next game in this slot
    entries: int  # with those that the ring has lost


_cover_at: Callable[[int], LogHeader] = record_at(LogHeader.layout)
_COVER = LogHeader.layout.itemsize


class EventLog:
    """`add` and `last` are for kernels: (block, lane) -> a new entry to fill, or the newest one."""

    def __init__(self, index: int, entry: type[Record], capacity: int) -> None:
        self.index, self.capacity = index, capacity
        entry_size, entry_at = entry.layout.itemsize, record_at(entry.layout)
        self.size = size = _COVER + capacity * entry_size  # of a slot, in bytes

        @shared
        def cover_of(t: Block, lane: int) -> tuple[int, int]:
            """Its address, and how many entries this game has had."""
            address = t.logs[index] + t.slot[lane] * size
            is_its = t.logs[index] != 0 and _cover_at(address).game == t.game[lane]
            return address, _cover_at(address).entries if is_its else 0

        @shared
        def nth(cover: int, number: int) -> Any:
            return entry_at(cover + _COVER + number % capacity * entry_size)

        @shared
        def add(t: Block, lane: int) -> Any:
            cover, entries = cover_of(t, lane)
            _cover_at(cover).game, _cover_at(cover).entries = t.game[lane], entries + 1
            return nth(cover, entries)

        @shared
        def last(t: Block, lane: int) -> Any:
            cover, entries = cover_of(t, lane)
            return nth(cover, entries - 1)

        self._cover_of, self._nth, self.add, self.last = cover_of, nth, add, last

    def reader(self, known: Callable[[Any, Any, int], Any], item: type, block: type[Block]) -> Callable[..., Any]:
        """For compiled code, which gets what acts as a tuple. `known` is (block, entry, seat) -> an `item`."""
        block_at, cover_of, nth, reach = record_at(block.layout), self._cover_of, self._nth, self.capacity

        class Past:
            _first: int  # the number of its first entry
            _count: int
            _step: int
            _block: int  # addresses
            _cover: int
            _seat: int

            def __len__(self) -> int:
                count: int = private_fields(self)[1]
                return count

            def __bool__(self) -> bool:
                return len(self) != 0

            def __getitem__(self, index: int) -> Any:
                first, count, step, address, cover, seat = private_fields(self)
                if not -count <= index < count:
                    raise IndexError("the history is not that long")
                return known(block_at(address), nth(cover, first + step * (index + count * (index < 0) | 0)), seat)

            def _slice(self, part: slice) -> Any:
                first, count, step, address, cover, seat = private_fields(self)
                start, stop, stride = part.indices(count)
                return past(first + step * start, len(range(start, stop, stride)), step * stride, address, cover, seat)

            def __reversed__(self) -> Any:
                first, count, step, address, cover, seat = private_fields(self)
                return past(first + step * (count - 1), count, -step, address, cover, seat)

            def _start(self) -> int:
                return len(self)

            def _take(self, left: int) -> tuple[item, int]:  # type: ignore[valid-type]
                first, count, step, address, cover, seat = private_fields(self)
                return known(block_at(address), nth(cover, first + step * (count - left)), seat), left - 1

        Past.__module__, Past.__name__ = item.__module__, f"{item.__name__}s"  # numba tells types apart by name
        past: Any = value(Past)

        def read(t: Block, lane: int, seat: int) -> Any:
            cover, entries = cover_of(t, lane)
            count = min(entries, reach)
            return past(entries - count, count, 1, address_of(t), cover, seat)

        return read


@shared
def entries_so_far(past: Any) -> int:
    """In the game of what a reader has given."""
    total: int = private_fields(past)[0] + len(past)
    return total
