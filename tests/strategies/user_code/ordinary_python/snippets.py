# ruff: noqa
"""Each function whose name starts with `same` is compiled, and must agree with Python for each `n` from 0 to 11."""

import functools
import itertools
import math
import operator
from collections import Counter
from dataclasses import dataclass
from enum import Enum, IntEnum
from typing import NamedTuple

import numpy as np


def numbers(n):
    return [(i * i * 7 + n) % 15 for i in range(n)]


def same_generators(n):
    i = 100
    total = sum(i * j for i in range(n) if i % 2 for j in range(i))
    return total, i, sum((i / 2 for i in range(n)), 1), math.prod(i + 1 for i in range(n)), [i for i in range(i - 98)]


def same_laziness(n):
    """Each would divide by zero if it went one item further."""
    later = (6 // (3 - i) for i in range(n))
    found = any(6 // (3 - i) == 6 for i in range(n)), all(6 // (3 - i) < 6 for i in range(n))
    return found, next(later, -1), 3 in (6 // (2 - i) for i in range(n)), n > 0 and max(i for i in range(n)) > 2


def same_order_of_evaluation(n):
    log = 1

    def note(digit, times=1):
        nonlocal log
        for _ in range(9):
            if (times := times - 1) < 0:
                return digit
            log = log * 10 + digit
        return -1

    total = log + note(2) + sum(note(3) for _ in range(n % 3)) + log + note(4, times=2)
    chosen = note(5) if n % 2 else max(note(6) for _ in range(1))
    return total, chosen, note(1) < note(n % 3) < min(note(7) for _ in range(1)), log


def same_ties(n):
    return max(range(n), key=lambda i: i * n % 3), min(range(n), key=lambda i: (i % 2, -i % 3)), max(2, n, key=bool)


def same_defaults(n):
    best = max((i for i in range(n) if i > 2), default=None)
    return min(range(n), key=lambda i: -i, default=-1), best is None, best == 3, best != 4, not best, (best or 7) + 1


def same_where_none_is_ruled_out(n):
    pair, place = next(((i, 2) for i in range(n)), None), None
    for i in range(3, n):
        if place is None or i % 4 == 1:
            place = i
    if not pair or place is None:
        return -1, pair == None
    return np.int64(place) + pair[1], pair == (0, 2)


def same_sorts(n):
    items = list(range(3 * n))
    items.sort(key=lambda i: i % 4, reverse=n % 2 == 0)
    return items, sorted(items, key=lambda i: i % 3), sorted((i % 5 for i in items), reverse=True)


def same_loops(n):
    k = 0
    while k < 9 and any(i > k for i in range(n)):
        k += 1
    else:
        k += 100
    for product in (i * j for i in range(n) for j in range(i)):
        if product > 9:
            break
    else:
        product = -1
    match n, n % 2:
        case 0, _:
            return k, product, 1
        case (1 | 3, 1):
            return k, product, 2
        case even, 0 if even > 5:
            return k, product, even
        case _:
            return k, product, -1


def best_of(items, key=None):
    return max(items, key=key)


def odd_ones(n):
    return (i for i in range(n) if i % 2)


def nearness(to):
    return lambda i: -abs(i - to)


def same_helpers(n):
    scale = 1
    key = lambda i: i * scale % 4
    scale = n
    return (
        best_of(range(4), key),
        best_of(i % 3 for i in range(n + 1)),
        sum(odd_ones(n)),
        max(range(9), key=nearness(n)),
    )


def same_iterators(n):
    first, *rest = numbers(n + 1)
    pairs = [a - b for a, b in itertools.combinations(reversed(rest), 2)]
    shifted = [*map(lambda i: i + n, filter(None, rest)), first]
    return (
        pairs,
        shifted,
        functools.reduce(lambda a, b: 2 * a + b, rest),
        max(enumerate(rest), key=operator.itemgetter(1)),
    )


def same_order_of_a_set(n):
    ranks = set(numbers(n))
    return [rank for rank in ranks], [x for x in {i * 37 % 101 - 9 for i in range(4 * n)}]


WEIGHTS = {1: 0.5, 2: 1, 3: 2.5}
LARGE = {(i, j): i * j / 3 for i in range(20, -1, -1) for j in range(0, 20, 2)}
RAGGED, LONG = [[1, 2], [3], []], list(range(2000))
CALM, WILD = {"nerve": 0.1, "cards": 2, "wary": True}, {"nerve": 1, "cards": 3, "wary": False}


def same_dicts(n):
    return WEIGHTS[n % 4 + 1], WEIGHTS.get(n, 0), max(WEIGHTS, key=WEIGHTS.get), LARGE.get((n, n), -1), (n, 2) in LARGE


def same_tables(n):
    settings = CALM if n % 2 else WILD
    return sum(RAGGED[n % 3]), LONG[-n * 100], settings["nerve"], len(range(settings["cards"])), settings["wary"]


def same_counter(n):
    counts = Counter(i * i % 5 for i in range(n))
    return counts[9], len(counts), [rank * 10 + count for rank, count in counts.items()]


class Mood(Enum):
    CALM = (1, 0.5)
    WILD = (3, 0.1)

    def __init__(self, reach, doubt):
        self.reach = reach

    def scaled(self, number, by=2):
        return number * by * self.reach + (self is Mood.CALM)


class Slot(IntEnum):
    FIRST = 1
    SECOND = 2


def same_enums(n):
    mood, slot = Mood.CALM if n % 2 else Mood.WILD, Slot.SECOND if n % 3 else Slot.FIRST
    return mood.scaled(n), sum(each.reach for each in Mood), (4, 5, 6)[slot], slot * 0.5, slot == 1, slot is Slot.FIRST


class Option(NamedTuple):
    score: float
    count: int = 3

    def twice(self):
        return self.score * 2


@dataclass(frozen=True, order=True)
class Style:
    nerve: float = 0.1
    cards: int = 2
    LIMIT = 4

    def __post_init__(self):
        assert self.cards != 7

    @property
    def _most(self):
        return self.cards + self.LIMIT

    @classmethod
    def laying(cls, cards):
        return cls(cards=cards)


USUAL = Style()


def most(style=USUAL):
    return style._most


def same_records(n):
    best = Option(0, 0)
    for i in range(n):
        best = max(best, Option(count=-i, score=i % 3 / 2), key=lambda option: option.twice())
    score, count = best._replace(count=best.count - 1)
    return score, count, most(), most(Style.laying(n)), Style(cards=n) == USUAL, Style(0.1, n) < USUAL


NARROW = np.arange(6, dtype=np.float32).reshape(3, 2) / 4


def same_numpy(n):
    return (np.array([n, n > 2, 0.5]) @ NARROW)[1], np.clip(n, 2, 5), np.clip(n / 2, None, 3)


def same_members_as_numbers(n):
    slot = Slot.SECOND if n % 3 else Slot.FIRST
    return float(slot), min(slot, Slot.FIRST), np.sqrt(slot), np.clip(slot, 0, 1.5), np.maximum(slot, n)


def half(n):
    return n / 2


FEATURES, SCALES = [half, lambda n: n > 4], [0.5, 2]
BY_NAME, SHAPES = {"half": half, "size": abs}, (np.arange(3), NARROW)


def same_loops_over_functions(n):
    total = 0
    for place, feature in enumerate(FEATURES):
        if feature(n) == 2:
            continue
        if feature(n) > 4:
            break
        for table in SHAPES:
            total += (place + 1) * feature(n) * table.size
    else:
        total += 100
    weighed = sum(scale * feature(n) for scale, feature in zip(SCALES, FEATURES))
    return total, weighed, max(len(name) * feature(n) for name, feature in BY_NAME.items())


def same_tuples_unrolled(n):
    signs, option = (n > 2, n, 0.5), Option(n / 2)
    sizes = [len(each) for each in (range(n), "abc", [1.5])]
    return sizes, all(signs), [i * sign for i, sign in enumerate(signs)], sum(x for x in option), option[n % 2]


def same_columns(n):
    places, halves = zip(*[(i, i / 2) for i in range(n)])
    firsts = {}
    for i in places:
        firsts.setdefault(i % 3, i)
    return sum(halves), sum(firsts.values())


class Side(str, Enum):
    LEFT = "left"
    RIGHT = "right"


NEXT_TO, NESTED = {1: [2, 3], 2: [4]}, {1: {2: 0.5}}


def same_defaults_and_copies(n):
    weights, counts = WEIGHTS.copy(), dict.fromkeys(range(4), 0)
    weights[1] += n
    counts[n % 4] += 1
    return sum(NEXT_TO.get(n, [])), NESTED.get(n, {}).get(2, 0), weights[1], max(counts, key=counts.get)


def same_texts_and_sets(n):
    side = Side.LEFT if n % 2 else Side.RIGHT
    return side == "left", "left" != side, sorted({i % 3 for i in range(n)} - {1}), np.inner([n, 0.5], NARROW)[2]


EDGES = (0, 1, 2, 31, 62, 63, 64, 65, -1, -2, -64, 1000, 2**61 - 1, 2**61, -(2**62))


def some(n, step):
    return {EDGES[(i * i * step + n) % len(EDGES)] for i in range(n)}


def same_sets_of_small_and_large_numbers(n):
    a, b, small = some(n, 1), some(n, 2) | {63}, set(range(n))
    combined = sorted(a | b), sorted(a & b), sorted(a - b), sorted(a ^ b), sorted(a & small), sorted(small - a)
    compared = a <= b, a < a | b, a & b < b, small < small, b >= small, a == b, a == a.copy(), a.isdisjoint(small)
    return combined, compared, [each in a for each in EDGES], len(a | b), bool(a), max(b), min(b), sum(small)


def same_sets_that_grow_and_shrink(n):
    items, sizes = {5, 63}, []
    for i in range(40 * n):
        items.add(i * 3 - 7)
    copy = items.copy()
    for i in range(120 * n):
        items.discard(i + 6)
    items.remove(5)
    sizes += [len(items), len(copy)]
    copy -= items
    copy |= some(n, 3)
    copy &= set(range(-3, 70))
    before = sorted(items)
    items.clear()
    items.update(numbers(n))
    return sizes, before, sorted(copy), sorted(items)


def same_binomials(n):
    return [math.comb(size, n) for size in (0, 5, 52, 66, 67, 104)], math.comb(66, 3 * n), math.comb(n, 70)
