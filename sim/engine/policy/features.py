"""Packs small integers into 64-bit words, eight to a word, to make a network's row of features.

Each game's `learner.py` and `critic_features.py` use these functions, in loops over lanes. So they use no tables,
and divide only in floating point, since a processor's vectors can do neither quickly.
"""

from collections.abc import Callable
from typing import Annotated, Any

import numpy as np

from bluffsim.sim.compiler.bits import as_int16
from bluffsim.sim.compiler.jit import numbers_at, pointer_to, shared
from bluffsim.sim.compiler.values import private_fields, value
from bluffsim.sim.core.house_rule import COUNTERS_PER_FILE
from bluffsim.sim.engine.batch.record import Array1D
from bluffsim.sim.engine.hooks.rule_counters import Counters

words_at: Callable[[int], Array1D] = numbers_at(np.int64)
flags_at: Callable[[int], Array1D] = numbers_at(np.int16)


@value
class Row:
    """The words of one game's features. In a block's columns, they are a column's length apart."""

    _words: Annotated[Any, pointer_to(np.int64)]
    _stride: int

    def __getitem__(self, at: int) -> int:
        words, stride = private_fields(self)
        word: int = words[at * stride]
        return word

    def __setitem__(self, at: int, word: int) -> None:
        words, stride = private_fields(self)
        words[at * stride] = word


@shared
def quotient(number: int, divisor: int) -> int:
    """Return `number // divisor`, where the number is from 0 to 32,767 and the divisor is from 1 to the same."""
    return int(np.int32(np.float32(as_int16(number)) / np.float32(as_int16(divisor)))) & 0x7FFF


@shared
def pack8(a: int, b: int, c: int, d: int, e: int, f: int, g: int, h: int) -> int:
    """Return one word that holds eight features, the first in the lowest byte. Each is a bool or from 0 to 127."""
    low = int(a) | int(b) << 8 | int(c) << 16 | int(d) << 24
    return low | int(e) << 32 | int(f) << 40 | int(g) << 48 | int(h) << 56


@shared
def one_hot8(place: int) -> int:
    """Return a word of eight features, in which only the one at `place` is 1. The place is clamped to 0 to 7."""
    return 1 << 8 * min(max(place, 0), 7)


@shared
def inverse_count(count: int) -> int:
    """Return a feature that falls as the count rises, and so tells small counts apart best."""
    return quotient(120, 1 + clamp(count, 120)) & 127


@shared
def clamp(count: int, maximum: int) -> int:
    return min(max(count, 0), maximum)


@shared
def as_feature(counter: int) -> int:
    """Return a rule file's counter as a feature. Values outside -16 to 111 are clamped."""
    return clamp(counter + 16, 127)


@shared
def house_rule_words(counters: int) -> int:
    """Return the number of words that `write_house_rule_features` writes, where rule files keep so many counters."""
    return 3 + counters // 4


@shared
def write_house_rule_features(
    row: Row, at: int, turn: int, stock: int, counters: Counters, seat: int, players: int
) -> int:
    """Write the features that matter only under some house rules at `row[at]`, and return the next free index.

    They describe the turn number, the stock and the rule files' counters. Rule files often keep a counter for each
    seat, so the counters from 1 up are written a second time, rotated to start at `seat`.
    """
    row[at], row[at + 1] = one_hot8(turn - 1), one_hot8(turn - 9)
    laps = (turn - 1) // players
    row[at + 2] = pack8(
        clamp(turn, 127),
        inverse_count(turn),
        clamp(laps, 127),
        turn % 2,
        laps % 2,
        clamp(stock, 127),
        inverse_count(stock),
        0,
    )
    for first in range(0, len(counters), COUNTERS_PER_FILE):
        for half in range(2):
            own = rotated = 0
            for n in range(8):
                own |= as_feature(counters[first + 8 * half + n]) << 8 * n
                if 8 * half + n < players:
                    step = seat + 8 * half + n
                    rotated |= as_feature(counters[first + 1 + step - players * (step >= players)]) << 8 * n
            row[at + 3 + first // 4 + half], row[at + 5 + first // 4 + half] = own, rotated
    return at + house_rule_words(len(counters))
