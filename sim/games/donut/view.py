"""The `View` that a Dog Hat Donut strategy is given, and the records in it.

`binding.py` reads each field from a game.
"""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from bluffsim.sim.compiler.values import value
from bluffsim.sim.engine.batch.game_kernels import view_rules_class
from bluffsim.sim.engine.batch.rng import Dice
from bluffsim.sim.engine.batch.seats import Seats
from bluffsim.sim.engine.hooks.rule_counters import NO_COUNTERS, Counters
from bluffsim.sim.games.donut.cards import ANSWER_NAMES, NO_PLACE, Card, Cards, Claim, Claims, Deck
from bluffsim.sim.games.donut.rules import MAX_PLAYERS, DonutRules

Rules = DonutRules
if not TYPE_CHECKING:
    Rules = view_rules_class(DonutRules, __name__)


@value
class Player:
    """What everybody knows about one player, from the claims whose cards have been shown.

    Attributes:
        seat: The player's seat, from 1.
        lives: How many lives they have. It is 0 once they are out.
        claims: How many claims they made.
        lies: How many of their claims were lies.
        caught: How many of their lies somebody answered rightly.
        guesses: How many claims they responded to, not counting as the Judge.
        doubts: How many of their guesses were neither SAME nor TRUE.
        right_guesses: How many of their guesses were right.
    """

    seat: int
    lives: int
    claims: int
    lies: int
    caught: int
    guesses: int
    doubts: int
    right_guesses: int


@value
class Responses:
    """The answers given to one claim. `len` gives how many there are."""

    by_seat: int

    def of(self, player: Player) -> int:
        """Return this player's answer, or 0 if they gave none."""
        return self.by_seat >> 8 * (player.seat - 1 & 7) & 255

    def count(self, answer: int) -> int:
        """Return how many players gave this answer."""
        total = 0
        for seat in range(MAX_PLAYERS):
            total += self.by_seat >> 8 * seat & 255 == answer
        return total

    def __len__(self) -> int:
        return MAX_PLAYERS - self.count(0)

    def __bool__(self) -> bool:
        return self.by_seat != 0

    def __str__(self) -> str:
        answers = enumerate(self.by_seat.to_bytes(MAX_PLAYERS, "little"), start=1)
        return ", ".join(f"seat {seat}: {ANSWER_NAMES[answer]}" for seat, answer in answers if answer)

    def __repr__(self) -> str:
        return f"Responses({self})"


@value
class SeenCards:
    """The other players' cards that a rule has shown you, and that they still hold. It is false if there are none."""

    by_seat: int  # 1 + a card's place, or 0
    deck: Deck = field(compare=False)

    def of(self, player: Player) -> Card:
        """Return this player's card. If you have not seen it, it is no card, which is false."""
        number = self.by_seat >> 8 * (player.seat - 1 & 7) & 255
        return Card(number - 1 if number else NO_PLACE, self.deck)

    def __bool__(self) -> bool:
        return self.by_seat != 0

    def __str__(self) -> str:
        numbers = enumerate(self.by_seat.to_bytes(MAX_PLAYERS, "little"), start=1)
        return ", ".join(f"seat {seat}: {Card(number - 1, self.deck)}" for seat, number in numbers if number)

    def __repr__(self) -> str:
        return f"SeenCards({self})"


NOTHING_SEEN = SeenCards(0, Deck((), 0, 0, 0, 0, 0))


@value
class Turn:
    """A finished turn, as `view.last_turn` gives it.

    Attributes:
        speaker: The seat that made the claim, from 1. It is 0 before the first turn.
        claim: What the speaker claimed.
        card: The card that was shown. If you don't remember it, it is no card, which is false.
        guesser: The seat that had to respond.
        guess: The guesser's answer.
        responses: Everybody's answers.
    """

    speaker: int
    claim: Claim
    card: Card
    guesser: int
    guess: int
    responses: Responses


@value
class Lives:
    """Every player's lives at one moment."""

    by_seat: int

    def of(self, player: Player) -> int:
        """Return how many lives this player had."""
        return self.by_seat >> 8 * (player.seat - 1 & 7) & 255

    def __repr__(self) -> str:
        lives = enumerate(self.by_seat.to_bytes(MAX_PLAYERS, "little"), start=1)
        return f"Lives({', '.join(f'seat {seat}: {left}' for seat, left in lives if left)})"


@value
class PastTurn:
    """A finished turn, as `view.history` gives it.

    Seats count from 1, and 0 is NOBODY.

    Attributes:
        turn: The number of the turn, from 1.
        speaker: The seat that made the claim.
        claim: What the speaker claimed.
        card: The card that was shown. If you don't remember it, it is no card, which is false.
        guesser: The seat that had to respond.
        guess: The guesser's answer.
        responses: Everybody's answers.
        declined: The seats that were asked whether to join in, and did not.
        challenger: The seat that challenged the speaker's sound, or NOBODY.
        losers: The seats that lost any lives.
        lives: Everybody's lives after the turn.
        discards: The cards that you remember being discarded: the speaker's, and those of players who went out.
    """

    turn: int
    speaker: int
    claim: Claim
    card: Card
    guesser: int
    guess: int
    responses: Responses
    declined: Seats
    challenger: int
    losers: Seats
    lives: Lives
    discards: Cards

    @property
    def doubters(self) -> Seats:
        """The seats whose response was neither SAME nor TRUE."""
        bits = 0
        for seat in range(MAX_PLAYERS):
            answer = self.responses.by_seat >> 8 * seat & 255
            bits |= (answer != 0 and answer != self.claim.believed) << seat
        return Seats(bits)


@dataclass(frozen=True)
class View:
    """Everything that your seat knows when it decides.

    Attributes:
        card: Your card. The Judge holds no card, and this is then false.
        style: What this turn's claim is about: NUMBER, CLOTHING, ANIMAL, or DONUT in a Donut Round.
        claims: Every claim that a speaker may make in this style.
        truth: The true claim about your card. If `can_tell_truth` is false, it is a legal lie.
        can_tell_truth: Whether any claim is true of your card. In Clothing Bluff, none is if the card wears nothing.
        lies: The claims that are false of your card.
        claim: The speaker's claim, once it is made.
        responses: The responses that you have heard this turn.
        sound_seems_wrong: In `challenge`, whether the speaker's sound seems wrong to you.
        deck: Every card of the game.
        discards: The discards that you remember.
        unseen: The cards that are neither yours nor in `discards`.
        living: How many players are still in.
        turn: The number of this turn, from 1.
        last_turn: The turn before this one.
        me: Your own record.
        speaker: The player who makes this turn's claim.
        neighbour: The player who must respond to it.
        opponents: The other players, clockwise from your left, including those who are out.
        rules: The settings of this game.
        luck: One random number, from 0 up to but not including 1.
        dice: A source of more random numbers.
        memory: An array for your own notes, which holds zeros at the start of each game.
        counters: The counters that rule files keep.
        history: Every turn so far, oldest first.
        seen: The other players' cards that a rule file has shown you. They are still in `unseen`.
    """

    card: Card
    style: int
    claims: Claims
    truth: Claim
    can_tell_truth: bool
    lies: Claims
    claim: Claim
    responses: Responses
    sound_seems_wrong: bool
    deck: Cards
    discards: Cards
    unseen: Cards
    living: int
    turn: int
    last_turn: Turn
    me: Player
    speaker: Player
    neighbour: Player
    opponents: tuple[Player, ...]
    rules: Rules
    luck: float
    dice: Dice
    memory: NDArray[np.float64]
    counters: Counters = NO_COUNTERS
    history: tuple[PastTurn, ...] = field(default=(), repr=False)
    seen: SeenCards = field(default=NOTHING_SEEN, repr=False)
