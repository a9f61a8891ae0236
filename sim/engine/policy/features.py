"""Small whole numbers, packed eight to a word, for a row of features. They work compiled or not."""

from bluffsim.sim.compiler.jit import shared
from bluffsim.sim.core.house_rule import COUNTERS_PER_FILE
from bluffsim.sim.core.settings import BaseRules
from bluffsim.sim.engine.batch.record import Array1D
from bluffsim.sim.engine.hooks.rule_counters import Counters


@shared
def pack8(a: int, b: int, c: int, d: int, e: int, f: int, g: int, h: int) -> int:
    """Each is a flag, or a number from 0 to 127."""
    low = int(a) | int(b) << 8 | int(c) << 16 | int(d) << 24
    return low | int(e) << 32 | int(f) << 40 | int(g) << 48 | int(h) << 56


@shared
def one_hot8(place: int) -> int:
    """A flag for each place from 0 to 7. Any other counts as the nearest of those."""
    return 1 << 8 * min(max(place, 0), 7)


@shared
def inverse_count(count: int) -> int:
    """Large when a count is small, where each one more matters most."""
    return 120 // (1 + max(count, 0))


@shared
def clamp(count: int, most: int) -> int:
    return min(max(count, 0), most)


@shared
def as_feature(counter: int) -> int:
    """A rule's counter, as far as it lies from -16 to 111."""
    return clamp(counter + 16, 127)


def house_rule_words(rules: BaseRules) -> int:
    """How many words `write_house_rule_features` writes."""
    return 3 + rules.rule_counters // 4


@shared
def write_house_rule_features(
    row: Array1D, at: int, turn: int, stock: int, counters: Counters, seat: int, players: int
) -> int:
    """What only some house rules make matter. Counters 1 and up come again as the seats', clockwise from `seat`."""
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
