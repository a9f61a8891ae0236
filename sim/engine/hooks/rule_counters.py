"""Defines the counters that a rule file keeps. It sets them through `table.counters`, and every view shows them."""

from typing import Annotated, Any

import numpy as np

from bluffsim.sim.compiler.jit import compiled_as, numbers_at, pointer_to, shared
from bluffsim.sim.compiler.values import private_fields, value
from bluffsim.sim.core.house_rule import COUNTERS_PER_FILE, MAX_FILES_WITH_COUNTERS
from bluffsim.sim.engine.batch.block import Block

_numbers_at = numbers_at(np.int64)


@value
class Counters:
    """Whole numbers, all 0 when a game starts. It has `len` and `[n]`, and a rule may set `[n]`."""

    _numbers: Annotated[Any, pointer_to(np.int64)]
    _count: int
    _changeable: bool

    def __len__(self) -> int:
        count: int = private_fields(self)[1]
        return count

    def __getitem__(self, n: int) -> int:
        numbers, count, _ = private_fields(self)
        if not 0 <= n < count:
            raise IndexError("there is no such counter: a rule file that keeps any has 16, counted from 0")
        number: int = numbers[n]
        return number

    def __setitem__(self, n: int, number: int) -> None:
        numbers, count, changeable = private_fields(self)
        if not changeable:
            raise TypeError("only a rule can change its counters")
        if not 0 <= n < count:
            raise IndexError("there is no such counter: a rule file has 16, counted from 0")
        numbers[n] = number | 0  # `| 0` rejects a float, which compiled code would truncate

    def __str__(self) -> str:
        return ", ".join(f"[{n}] = {self[n]}" for n in range(len(self)) if self[n])

    def __repr__(self) -> str:
        return f"Counters({self})"


NO_COUNTERS = Counters((), 0, False)


@shared
def first_counter_of(t: Block, lane: int) -> int:
    """Return the index in `t.counters` of the first counter of a lane's game."""
    return t.slot[lane] * MAX_FILES_WITH_COUNTERS * COUNTERS_PER_FILE


@compiled_as(lambda t, at, count, changeable: Counters(_numbers_at(t.counters.ctypes.data + 8 * at), count, changeable))
def _counters(t: Block, at: int, count: int, changeable: bool) -> Counters:
    numbers = np.asarray(t.counters)[at : at + count].data
    return Counters(numbers if changeable else tuple(numbers), count, changeable)


@shared
def seen_counters(t: Block, lane: int, seat: int) -> Counters:
    """Return the counters of all the rule files in order, read-only. This is the reader of `view.counters`."""
    return _counters(t, first_counter_of(t, lane), t.counters_kept, False)


@shared
def own_counters(t: Block, lane: int) -> Counters:
    """Return the writable counters of the rule file that is running."""
    return _counters(t, first_counter_of(t, lane) + t.first_counter[t.rule_file], COUNTERS_PER_FILE, True)
