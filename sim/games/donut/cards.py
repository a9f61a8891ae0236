"""The cards, claims and answers of Dog Hat Donut, which both the kernels and users' strategies use.

A card is its place in the deck, counted from the lowest number. A set of cards has one bit for each place.
"""

from collections.abc import Iterator
from dataclasses import field
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from numpy.typing import NDArray

from bluffsim.sim.compiler.bits import count_bits, highest_bit, lowest_bit, nth_bit
from bluffsim.sim.compiler.jit import compiled_as, pointer_to, shared
from bluffsim.sim.compiler.text import text_at
from bluffsim.sim.compiler.values import private_fields, value
from bluffsim.sim.engine.batch.rng import Dice
from bluffsim.sim.games.donut import deck as printed

NUMBER, CLOTHING, ANIMAL, DONUT = range(4)  # styles
GLASSES, HAT, BOWTIE, NOTHING = range(4)
HIGHER, LOWER, SAME, TRUE, LIE = range(1, 6)  # answers; the first three say how the claim compares with the card

ANSWER_NAMES = {HIGHER: "higher", LOWER: "lower", SAME: "the same", TRUE: "true", LIE: "a lie"}
NO_PLACE = 63  # the place of "no card", which is what a Judge holds


@value
class Deck:
    """What is printed on the cards, which everybody knows.

    Each public field has one bit for each card that it covers.
    """

    _faces: Annotated[Any, pointer_to(np.int64)]  # in compiled code, the block's `faces`
    cards: int
    glasses: int
    hats: int
    bowties: int
    donuts: int


@compiled_as(lambda deck, place: private_fields(deck)[0][place & 63])
def _number(deck: Deck, place: int) -> int:
    faces: tuple[printed.Face, ...] = private_fields(deck)[0]
    return faces[place].number if 0 <= place < len(faces) else -1


def _face(deck: Deck, place: int) -> printed.Face | None:
    faces: tuple[printed.Face, ...] = private_fields(deck)[0]
    return faces[place] if 0 <= place < len(faces) else None


@compiled_as(lambda deck, place: text_at(private_fields(deck)[0][64 + (place & 63)]))
def _animal(deck: Deck, place: int) -> str:
    return "" if (face := _face(deck, place)) is None else face.animal


@value
class Answers:
    """A set of answers to a claim. It supports `len`, `in` and iteration."""

    bits: int

    def pick(self, dice: Dice) -> int:
        """Return one of the answers at random, each with the same chance."""
        n, bits = dice.below(len(self)), self.bits
        for skipped in range(2):  # there are three at most
            bits = bits & bits - 1 if n > skipped else bits
        return lowest_bit(bits)

    def __len__(self) -> int:
        return count_bits(self.bits)

    def __bool__(self) -> bool:
        return self.bits != 0

    def __contains__(self, answer: int) -> bool:
        return (answer >> 3 == 0) & (self.bits >> (answer & 7) & 1 == 1)

    def _start(self) -> int:
        return self.bits

    def _take(self, bits: int) -> tuple[int, int]:
        return lowest_bit(bits), bits & bits - 1

    def __repr__(self) -> str:
        return f"Answers({', '.join(ANSWER_NAMES[answer] for answer in self)})"

    if TYPE_CHECKING:

        def __iter__(self) -> Iterator[int]: ...


@value
class Claim:
    """What a speaker says about their card.

    Attributes:
        style: NUMBER, CLOTHING, ANIMAL or DONUT.
        value: For NUMBER and ANIMAL, the place of the card named. For CLOTHING, GLASSES, HAT or BOWTIE. For DONUT, 1
            claims a donut and 0 claims none.
    """

    style: int
    value: int
    deck: Deck = field(compare=False)

    @property
    def number(self) -> int:
        """The number claimed, or the number of the animal claimed. It is -1 in the other styles."""
        return _number(self.deck, self.value if self.style == NUMBER or self.style == ANIMAL else NO_PLACE)

    @property
    def cards(self) -> "Cards":
        """The cards for which this claim is true."""
        deck, bits = self.deck, 1 << (self.value & 63)
        if self.style == CLOTHING:
            bits = deck.glasses if self.value == GLASSES else deck.hats if self.value == HAT else deck.bowties
        elif self.style == DONUT:
            bits = deck.donuts if self.value else ~deck.donuts
        return Cards(bits & deck.cards, deck)

    @property
    def answers(self) -> Answers:
        """The answers that a responder may give to this claim."""
        return Answers(1 << HIGHER | 1 << LOWER | 1 << SAME if self.style == NUMBER else 1 << TRUE | 1 << LIE)

    @property
    def believed(self) -> int:
        """The answer of a responder who believes this claim: SAME for a number, or else TRUE."""
        return SAME if self.style == NUMBER else TRUE

    def answer_for(self, card: "Card") -> int:
        """Return the answer that is right if the speaker holds this card."""
        if card in self.cards:
            return self.believed
        return LIE if self.style != NUMBER else HIGHER if self.value > card.place else LOWER

    def cards_where(self, answer: int) -> "Cards":
        """Return the cards for which this answer is right."""
        true = self.cards.bits
        bits = (
            true
            if answer == self.believed
            else true - 1
            if answer == HIGHER
            else -2 * true
            if answer == LOWER
            else ~true
        )
        return Cards(bits & self.deck.cards if answer in self.answers else 0, self.deck)

    def likeliest(self, cards: "Cards") -> Answers:
        """Return the set of the answer that is right for most of these cards, or of several if they tie."""
        true, total, best = len(cards & self.cards), len(cards), 0
        if self.style == NUMBER:
            higher = count_bits(cards.bits & self.cards.bits - 1)
            lower = total - true - higher
            most = max(true, higher, lower)
            best = (higher == most) << HIGHER | (lower == most) << LOWER | (true == most) << SAME
        else:
            best = (2 * true >= total) << TRUE | (2 * true <= total) << LIE
        return Answers(best)

    def __str__(self) -> str:
        if self.style == CLOTHING:
            return dict(enumerate(printed.CLOTHING)).get(self.value, "?")
        if self.style == DONUT:
            return "donut" if self.value else "nothing"
        face = _face(self.deck, self.value)
        return "" if face is None else str(face.number) if self.style == NUMBER else face.animal

    def __repr__(self) -> str:
        return f"Claim({self})"


@value
class Claims:
    """A set of claims in one style.

    It supports `len`, `in`, `[n]`, `&`, `|` and `-`, and iterates from the lowest value up.
    """

    style: int
    bits: int
    deck: Deck = field(compare=False)

    @property
    def lowest(self) -> Claim:
        """The claim with the lowest value."""
        return Claim(self.style, lowest_bit(self.bits), self.deck)

    @property
    def highest(self) -> Claim:
        """The claim with the highest value."""
        return Claim(self.style, highest_bit(self.bits), self.deck)

    def pick(self, dice: Dice) -> Claim:
        """Return one of the claims at random, each with the same chance."""
        return Claim(self.style, nth_bit(self.bits, dice.below(len(self)), self.deck.cards), self.deck)

    def __getitem__(self, n: int) -> Claim:
        if not -len(self) <= n < len(self):
            raise IndexError("there are not that many claims")
        return Claim(self.style, nth_bit(self.bits, n if n >= 0 else n + len(self), self.deck.cards), self.deck)

    def __len__(self) -> int:
        return count_bits(self.bits)

    def __bool__(self) -> bool:
        return self.bits != 0

    def __contains__(self, claim: Claim) -> bool:
        return (claim.style == self.style) & (claim.value >> 6 == 0) & (self.bits >> (claim.value & 63) & 1 == 1)

    def __and__(self, other: "Claims") -> "Claims":
        return Claims(self.style, self.bits & other.bits, self.deck)

    def __or__(self, other: "Claims") -> "Claims":
        return Claims(self.style, self.bits | other.bits, self.deck)

    def __sub__(self, other: "Claims") -> "Claims":
        return Claims(self.style, self.bits & ~other.bits, self.deck)

    def _start(self) -> int:
        return self.bits

    def _take(self, bits: int) -> tuple[Claim, int]:
        return Claim(self.style, lowest_bit(bits), self.deck), bits & bits - 1

    def __str__(self) -> str:
        return ", ".join(map(str, self))

    def __repr__(self) -> str:
        return f"Claims({self})"

    if TYPE_CHECKING:

        def __iter__(self) -> Iterator[Claim]: ...


@value
class Card:
    """One card, or no card, which is false.

    Attributes:
        place: The card's index in the deck, from 0 for the lowest number.
    """

    place: int
    deck: Deck = field(compare=False)

    @property
    def number(self) -> int:
        """The number on the card, or -1 for no card."""
        return _number(self.deck, self.place)

    @property
    def animal(self) -> str:
        """The name of the card's animal, as the deck spells it, or "" for no card."""
        return _animal(self.deck, self.place)

    @property
    def clothing(self) -> int:
        """What the card's animal wears: GLASSES, HAT, BOWTIE or NOTHING."""
        deck, place = self.deck, self.place & 63
        return NOTHING - 3 * (deck.glasses >> place & 1) - 2 * (deck.hats >> place & 1) - (deck.bowties >> place & 1)

    @property
    def donut(self) -> bool:
        """Whether the card shows a donut."""
        return self.deck.donuts >> (self.place & 63) & 1 == 1

    def claims(self, style: int) -> Claims:
        """Return the set of true claims about this card in this style: one, or none if it has no clothing to claim."""
        return Cards(self.deck.cards & 1 << (self.place & 63), self.deck).claims(style)

    def __bool__(self) -> bool:
        return self.place != NO_PLACE

    def __str__(self) -> str:
        if (face := _face(self.deck, self.place)) is None:
            return "no card"
        return f"{face.number} ({', '.join(filter(None, [face.animal, face.clothing, 'donut' if face.donut else '']))})"

    def __repr__(self) -> str:
        return f"Card({self})"


@value
class Cards:
    """A set of cards. It supports `len`, `in`, `[n]`, `&`, `|` and `-`, and iterates from the lowest number up."""

    bits: int
    deck: Deck = field(compare=False)

    @property
    def counts(self) -> "NDArray[np.int64]":
        """A new array with an entry for each `place` in the deck: 1 if that card is in the set, or else 0."""
        counts = np.zeros(count_bits(self.deck.cards), np.int64)
        for place in range(len(counts)):
            counts[place] = self.bits >> place & 1
        return counts

    def claims(self, style: int) -> Claims:
        """Return the claims in this style that are true of at least one of these cards."""
        deck, bits = self.deck, self.bits
        if style == CLOTHING:
            bits = (bits & deck.glasses != 0) + (bits & deck.hats != 0) * 2 + (bits & deck.bowties != 0) * 4
        elif style == DONUT:
            bits = (bits & ~deck.donuts != 0) + (bits & deck.donuts != 0) * 2
        return Claims(style, bits, deck)

    def pick(self, dice: Dice) -> Card:
        """Return one of the cards at random, each with the same chance."""
        return Card(nth_bit(self.bits, dice.below(len(self)), self.deck.cards), self.deck)

    def __getitem__(self, n: int) -> Card:
        if not -len(self) <= n < len(self):
            raise IndexError("there are not that many cards")
        return Card(nth_bit(self.bits, n if n >= 0 else n + len(self), self.deck.cards), self.deck)

    def __len__(self) -> int:
        return count_bits(self.bits)

    def __bool__(self) -> bool:
        return self.bits != 0

    def __contains__(self, card: Card) -> bool:
        return self.bits >> (card.place & 63) & 1 == 1

    def __and__(self, other: "Cards") -> "Cards":
        return Cards(self.bits & other.bits, self.deck)

    def __or__(self, other: "Cards") -> "Cards":
        return Cards(self.bits | other.bits, self.deck)

    def __sub__(self, other: "Cards") -> "Cards":
        return Cards(self.bits & ~other.bits, self.deck)

    def _start(self) -> int:
        return self.bits

    def _take(self, bits: int) -> tuple[Card, int]:
        return Card(lowest_bit(bits), self.deck), bits & bits - 1

    def __str__(self) -> str:
        return " ".join(str(card.number) for card in self)

    def __repr__(self) -> str:
        return f"Cards({self})"

    if TYPE_CHECKING:

        def __iter__(self) -> Iterator[Card]: ...


@shared
def believes(answer: int) -> bool:
    """Return whether this answer accepts the claim as true."""
    return (answer == SAME) | (answer == TRUE)
