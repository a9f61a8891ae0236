"""Small whole numbers, packed eight to a word, for a row of features. They work compiled or not."""

from bluffsim.sim.engine.record import Numbers
from bluffsim.sim.engine.rule_counters import Counters
from bluffsim.sim.jit.compiler import shared
from bluffsim.sim.rules.house_rule import COUNTERS_EACH
from bluffsim.sim.rules.settings import Rules


@shared
def eight(a: int, b: int, c: int, d: int, e: int, f: int, g: int, h: int) -> int:
    """Each is a flag, or a number from 0 to 127."""
    low = int(a) | int(b) << 8 | int(c) << 16 | int(d) << 24
    return low | int(e) << 32 | int(f) << 40 | int(g) << 48 | int(h) << 56


@shared
def one_of_eight(place: int) -> int:
    """A flag for each place from 0 to 7. Any other counts as the nearest of those."""
    return 1 << 8 * min(max(place, 0), 7)


@shared
def few(count: int) -> int:
    """Large when a count is small, where each one more matters most."""
    return 120 // (1 + max(count, 0))


@shared
def up_to(count: int, most: int) -> int:
    return min(max(count, 0), most)


@shared
def as_feature(counter: int) -> int:
    """A rule's counter, as far as it lies from -16 to 111."""
    return up_to(counter + 16, 127)


def house_words(rules: Rules) -> int:
    """How many words `see_house` writes."""
    return 3 + rules.rule_counters // 4


@shared
def see_house(row: Numbers, at: int, turn: int, stock: int, counters: Counters, seat: int, players: int) -> int:
    """What only some house rules make matter. Counters 1 and up come again as the seats', clockwise from `seat`."""
    row[at], row[at + 1] = one_of_eight(turn - 1), one_of_eight(turn - 9)
    laps = (turn - 1) // players
    row[at + 2] = eight(
        up_to(turn, 127), few(turn), up_to(laps, 127), turn % 2, laps % 2, up_to(stock, 127), few(stock), 0
    )
    at += 3
    for first in range(0, len(counters), COUNTERS_EACH):
        row[at] = row[at + 1] = row[at + 2] = row[at + 3] = 0
        for n in range(COUNTERS_EACH):
            row[at + n // 8] |= as_feature(counters[first + n]) << 8 * (n % 8)
        for n in range(players):
            row[at + 2 + n // 8] |= as_feature(counters[first + 1 + (seat + n) % players]) << 8 * (n % 8)
        at += 4
    return at
