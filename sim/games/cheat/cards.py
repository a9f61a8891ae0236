"""The ranks, cards and plays of Cheat, which both the kernels and users' strategies use.

A set of cards is one integer, with four bits for the count of each rank. A set of ranks uses the lowest of those bits.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from bluffsim.sim.compiler.bits import count_bits, highest_bit, sum_of_bytes, trailing_zeros
from bluffsim.sim.compiler.jit import shared
from bluffsim.sim.compiler.values import value
from bluffsim.sim.engine.batch.rng import Dice
from bluffsim.sim.games.cheat.rules import RANK_NAMES

JACK, QUEEN, KING, ACE, JOKER = range(11, 16)

EVERY_RANK = 0x0111111111111100  # the lowest bit of each count from 2 to ACE
JOKERS = 7 << 4 * JOKER
_ONES = 0x1111111111111111
_LOW_HALVES = 0x0F0F0F0F0F0F0F0F
_FIFTH_BITS = 0x1010101010101010


@value
class Ranks:
    """A set of ranks. It supports `len`, `in`, `&`, `|` and `-`, and iterates from the lowest rank up."""

    bits: int

    @property
    def lowest(self) -> int:
        """The lowest rank in the set, or 0 if the set is empty."""
        return trailing_zeros(self.bits) >> 2 & 15

    @property
    def highest(self) -> int:
        """The highest rank in the set, or 0 if the set is empty."""
        return max(highest_bit(self.bits), 0) >> 2

    def above(self, rank: int) -> "Ranks":
        """Return a set of just the next rank above `rank`, wrapping round from the highest to the lowest."""
        higher = self.bits & -(2 << 4 * (rank & 15))
        bits = higher if higher else self.bits
        return Ranks(bits & -bits)

    def below(self, rank: int) -> "Ranks":
        """Return a set of just the next rank below `rank`, wrapping round from the lowest to the highest."""
        lower = self.bits & (1 << 4 * (rank & 15)) - 1
        return Ranks(self.bits & 1 << (highest_bit(lower if lower else self.bits) & 60))

    def between(self, low: int, high: int) -> "Ranks":
        """Return the ranks from `low` up to `high`, both included. The range does not wrap round."""
        return Ranks(self.bits & -(1 << 4 * min(max(low, 0), 15)) & (2 << 4 * min(max(high, 0), 15)) - 1)

    def pick(self, dice: Dice) -> int:
        """Return one of the ranks at random, each with the same chance."""
        return Cards(self.bits).nth(dice.below(len(self)))

    def __len__(self) -> int:
        return count_bits(self.bits)

    def __bool__(self) -> bool:
        return self.bits != 0

    def __contains__(self, rank: int) -> bool:
        return (rank >> 4 == 0) & (self.bits >> 4 * (rank & 15) & 1 == 1)

    def __and__(self, other: "Ranks") -> "Ranks":
        return Ranks(self.bits & other.bits)

    def __or__(self, other: "Ranks") -> "Ranks":
        return Ranks(self.bits | other.bits)

    def __sub__(self, other: "Ranks") -> "Ranks":
        return Ranks(self.bits & ~other.bits)

    def _start(self) -> int:
        return self.bits

    def _take(self, bits: int) -> tuple[int, int]:
        return trailing_zeros(bits) >> 2, bits & bits - 1

    def __repr__(self) -> str:
        return f"Ranks({self})"

    def __str__(self) -> str:
        return str(Cards(self.bits))

    if TYPE_CHECKING:

        def __iter__(self) -> Iterator[int]: ...


@shared
def _excess(bits: int, other: int) -> int:
    """Return `bits` minus `other`, but at least 0, for each count that is in the low half of a byte."""
    difference = (bits & _LOW_HALVES | _FIFTH_BITS) - (other & _LOW_HALVES)
    enough = difference & _FIFTH_BITS
    return difference & enough - (enough >> 4)


@lru_cache(maxsize=2**14)
def _format_cards(bits: int) -> str:
    return "".join(f"{RANK_NAMES.get(rank, '?')} " * (bits >> 4 * rank & 15) for rank in range(JOKER + 1))


@value
class Cards:
    """A collection of cards, such as a hand. Suits are not recorded.

    It supports `len`, `rank in cards`, `+`, `-` and `&`. Iterating gives each card's rank, from the lowest up.
    """

    bits: int

    def count(self, rank: int) -> int:
        """Return how many of the cards have this rank."""
        if rank < 0 or rank > JOKER:
            raise IndexError("there is no such rank: they run from 2 to 14 (ACE), and 15 is JOKER")
        return self.bits >> 4 * rank & 15

    @property
    def counts(self) -> "NDArray[np.int64]":
        """A new array in which `counts[rank]` is `count(rank)`, for every rank up to JOKER."""
        counts = np.zeros(JOKER + 1, np.int64)
        for rank in range(JOKER + 1):
            counts[rank] = self.bits >> 4 * rank & 15
        return counts

    def of(self, rank: int, most: int = 15) -> "Cards":
        """Return the cards of this rank, but no more than `most` of them."""
        return Cards(min(self.count(rank), max(most, 0)) << 4 * rank)

    def among(self, ranks: Ranks) -> "Cards":
        """Return the cards that have one of these ranks."""
        return Cards(self.bits & ranks.bits * 15)

    def without(self, ranks: Ranks) -> "Cards":
        """Return the cards that have none of these ranks."""
        return Cards(self.bits & ~(ranks.bits * 15))

    @property
    def ranks(self) -> Ranks:
        """The set of ranks that these cards have. Jokers are left out."""
        pairs = self.bits | self.bits >> 2
        return Ranks((pairs | pairs >> 1) & EVERY_RANK)

    @property
    def commonest(self) -> Ranks:
        """The set of the rank with the most cards here, or of several ranks if they tie."""
        best = self.ranks.bits
        for bit in (3, 2, 1, 0):
            more = best & self.bits >> bit
            best = more if more else best
        return Ranks(best)

    @property
    def rarest(self) -> Ranks:
        """The set of the rank with the fewest cards here (but at least one), or of several ranks if they tie."""
        best = self.ranks.bits
        for bit in (3, 2, 1, 0):
            fewer = best & ~self.bits >> bit
            best = fewer if fewer else best
        return Ranks(best)

    @property
    def lowest(self) -> "Cards":
        """The single lowest card, or no cards if there are none. Jokers are the highest."""
        held = self.ranks.bits | (1 << 4 * JOKER if self.bits & JOKERS else 0)
        return Cards(held & -held)

    def nth(self, n: int) -> int:
        """Return the rank of the card at index `n`, counting from 0 for the lowest card."""
        twos = (self.bits & _LOW_HALVES) + (self.bits >> 4 & _LOW_HALVES)
        fours = twos + (twos >> 8)
        eights = fours + (fours >> 16)
        if n < 0 or n >= eights + (eights >> 32) & 255:
            raise IndexError("there are not that many cards")
        place = 0
        for sums, width, mask in ((eights, 32, 255), (fours, 16, 255), (twos, 8, 255), (self.bits, 4, 15)):
            lower = sums >> place & mask
            place, n = (place + width, n - lower) if n >= lower else (place, n)
        return place >> 2

    def pick(self, dice: Dice) -> "Cards":
        """Return one of the cards at random, each with the same chance."""
        return Cards(1 << 4 * self.nth(dice.below(len(self))))

    def sample(self, dice: Dice, count: int) -> "Cards":
        """Return `count` of the cards at random, or all of them if there are no more than that."""
        left = self.bits
        for _ in range(min(count, len(self))):
            left -= Cards(left).pick(dice).bits
        return Cards(self.bits - left)

    def __len__(self) -> int:
        return sum_of_bytes((self.bits & _LOW_HALVES) + (self.bits >> 4 & _LOW_HALVES))

    def __bool__(self) -> bool:
        return self.bits != 0

    def __contains__(self, rank: int) -> bool:
        return self.count(rank) > 0

    def __add__(self, other: "Cards") -> "Cards":
        total = self.bits + other.bits
        if carried(self.bits, other.bits, total):
            raise OverflowError("that is more cards of one rank than any game has")
        return Cards(total)

    def __sub__(self, other: "Cards") -> "Cards":
        """Return these cards without those in `other`. Cards that only `other` has are ignored."""
        return Cards(_excess(self.bits, other.bits) | _excess(self.bits >> 4, other.bits >> 4) << 4)

    def __and__(self, other: "Cards") -> "Cards":
        return Cards(self.bits - (self - other).bits)

    def _start(self) -> int:
        return self.bits

    def _take(self, bits: int) -> tuple[int, int]:
        rank = trailing_zeros(bits) >> 2
        return rank, bits - (1 << 4 * rank)

    def __repr__(self) -> str:
        return f"Cards({self})"

    def __str__(self) -> str:
        bits = self.bits  # a decision log formats millions of these, so the text is cached a few ranks at a time
        low = _format_cards(bits & 0xFFFFFF) + _format_cards(bits & 0xFFF << 24)
        return (
            f"{low}{_format_cards(bits & 0xFFF << 36)}{_format_cards(bits & 0xFFFF << 48)}"[:-1] if bits >= 0 else "?"
        )

    if TYPE_CHECKING:

        def __iter__(self) -> Iterator[int]: ...


@shared
def carried(first: int, second: int, total: int) -> bool:
    """Return whether adding `first` and `second` to get `total` overflowed the count of any rank."""
    return (first ^ second ^ total) & _ONES | total >> 63 != 0


@value
class Play:
    """A move: the `cards` laid face down, and the `rank` and `count` claimed. Make one with `lay`, or use `PASS`."""

    cards: Cards
    rank: int
    count: int

    def __repr__(self) -> str:
        if self == PASS:
            return "PASS"
        return f"lay {self.cards or 'nothing'} as {self.count} × {RANK_NAMES.get(self.rank, self.rank)}"


NO_CARDS, NO_RANKS = Cards(0), Ranks(0)
PASS = Play(NO_CARDS, -1, 0)


@shared
def lay(cards: Cards, rank: int, count: int | None = None) -> Play:
    """Return the play that lays these cards and claims that they have this rank.

    The count claimed is the number of cards. Under the setting `miscount`, you may claim another `count`.
    """
    if count is None:
        return Play(cards, rank, len(cards))
    return Play(cards, rank, count)


@shared
def has_other_ranks(laid: Cards, rank: int) -> bool:
    """Return whether any card laid is neither of this rank nor a joker."""
    return laid.bits & ~(15 << 4 * (rank & 15) | JOKERS) != 0


@shared
def can_play_truly(hand: Cards, allowed: Ranks) -> bool:
    """Return whether the hand holds a joker or a card of an allowed rank."""
    return hand.bits & (allowed.bits * 15 | JOKERS) != 0


@shared
def is_whole_hand(laid: Cards, hand: Cards) -> bool:
    return (laid.bits == hand.bits) & (laid.bits != 0)


@shared
def only(rank: int) -> Ranks:
    """Return the set of just this rank."""
    return Ranks(1 << 4 * (rank & 15))


@shared
def as_claimed(rank: int, count: int) -> Cards:
    """Return the cards that a claim names, up to the 15 of a rank that `Cards` can hold."""
    return Cards(min(count, 15) << 4 * (rank & 15))


@shared
def is_lie(laid: Cards, rank: int, count: int) -> bool:
    """Return whether the cards laid differ from the claim in rank or in number."""
    return has_other_ranks(laid, rank) or len(laid) != count
