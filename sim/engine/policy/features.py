"""Packs small integers into 64-bit words, eight to a word, to make a network's row of features.

Each game's `learner.py` and `critic_features.py` use these functions, which work both compiled and in Python.
"""

from bluffsim.sim.compiler.jit import shared
from bluffsim.sim.core.house_rule import COUNTERS_PER_FILE
from bluffsim.sim.core.settings import BaseRules
from bluffsim.sim.engine.batch.record import Array1D
from bluffsim.sim.engine.hooks.rule_counters import Counters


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
    return 120 // (1 + max(count, 0))


@shared
def clamp(count: int, maximum: int) -> int:
    return min(max(count, 0), maximum)


@shared
def as_feature(counter: int) -> int:
    """Return a rule file's counter as a feature. Values outside -16 to 111 are clamped."""
    return clamp(counter + 16, 127)


def house_rule_words(rules: BaseRules) -> int:
    """Return the number of words that `write_house_rule_features` writes under these rules."""
    return 3 + rules.rule_counters // 4


@shared
def write_house_rule_features(
    row: Array1D, at: int, turn: int, stock: int, counters: Counters, seat: int, players: int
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
    at += 3
    for first in range(0, len(counters), COUNTERS_PER_FILE):
        row[at] = row[at + 1] = row[at + 2] = row[at + 3] = 0
        for n in range(COUNTERS_PER_FILE):
            row[at + n // 8] |= as_feature(counters[first + n]) << 8 * (n % 8)
        for n in range(players):
            row[at + 2 + n // 8] |= as_feature(counters[first + 1 + (seat + n) % players]) << 8 * (n % 8)
        at += 4
    return at
