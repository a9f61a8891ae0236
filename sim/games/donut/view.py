"""What a seat may know in Dog Hat Donut."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from bluffsim.sim.compiler.values import value
from bluffsim.sim.engine.batch.game_kernels import view_rules_class
from bluffsim.sim.engine.batch.rng import Dice
from bluffsim.sim.engine.batch.seats import Seats
from bluffsim.sim.engine.hooks.rule_counters import NO_COUNTERS, Counters
from bluffsim.sim.games.donut.cards import ANSWER_NAMES, Card, Cards, Claim, Claims
from bluffsim.sim.games.donut.rules import MAX_PLAYERS, DonutRules

Rules = DonutRules
if not TYPE_CHECKING:
    Rules = view_rules_class(DonutRules, __name__)


@value
class Player:
    """What everybody knows of one player, from the turns that are settled."""

    seat: int  # from 1
    lives: int  # 0 once out
    claims: int
    lies: int
    caught: int  # lies that somebody answered rightly
    guesses: int
    doubts: int  # guesses other than SAME or TRUE
    right_guesses: int


@value
class Responses:
    """The answers given to one claim. It has `len`."""

    by_seat: int

    def of(self, player: Player) -> int:
        """That player's answer, or 0."""
        return self.by_seat >> 8 * (player.seat - 1 & 7) & 255

    def count(self, answer: int) -> int:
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
class Turn:
    """A turn that is over."""

    speaker: int  # the seat, from 1; 0 before the first turn
    claim: Claim
    card: Card  # false if I don't remember it
    guesser: int  # the seat of the neighbour who had to respond
    guess: int
    responses: Responses


@value
class Lives:
    """Everybody's, at one time."""

    by_seat: int

    def of(self, player: Player) -> int:
        return self.by_seat >> 8 * (player.seat - 1 & 7) & 255

    def __repr__(self) -> str:
        lives = enumerate(self.by_seat.to_bytes(MAX_PLAYERS, "little"), start=1)
        return f"Lives({', '.join(f'seat {seat}: {left}' for seat, left in lives if left)})"


@value
class PastTurn:
    """A `Turn` in full. Seats count from 1, and 0 is NOBODY."""

    turn: int  # from 1
    speaker: int
    claim: Claim
    card: Card  # false if I don't remember it
    guesser: int
    guess: int
    responses: Responses
    declined: Seats  # those who were asked to join in, and did not
    challenger: int  # of the sound
    losers: Seats  # of any lives
    lives: Lives  # after it
    discards: Cards  # the speaker's, and that of anyone who went out: those that I remember

    @property
    def doubters(self) -> Seats:
        """Those who responded other than SAME or TRUE."""
        bits = 0
        for seat in range(MAX_PLAYERS):
            answer = self.responses.by_seat >> 8 * seat & 255
            bits |= (answer != 0 and answer != self.claim.believed) << seat
        return Seats(bits)


@dataclass(frozen=True)
class View:
    """All that a strategy is told."""

    card: Card  # mine; false for the Judge, who holds none
    style: int  # NUMBER, CLOTHING, ANIMAL, or DONUT in a Donut Round
    claims: Claims  # all that a speaker may claim in this style
    truth: Claim  # about my card; a legal lie if `can_tell_truth` is false
    can_tell_truth: bool  # false in Clothing Bluff with a card that wears nothing
    lies: Claims  # the claims that are false of my card
    claim: Claim  # the speaker's, once made
    responses: Responses  # those that I have heard this turn
    sound_seems_wrong: bool  # in `challenge`
    deck: Cards  # every card
    discards: Cards  # those that I remember
    unseen: Cards  # neither mine nor in `discards`
    living: int  # how many players are still in
    turn: int  # from 1
    last_turn: Turn
    me: Player
    speaker: Player
    neighbour: Player  # the one who must respond
    opponents: tuple[Player, ...]  # clockwise from my left, those out too
    rules: Rules
    luck: float  # one random number from 0 up to 1
    dice: Dice
    memory: NDArray[np.float64]  # mine alone; zeros at the start of each game
    counters: Counters = NO_COUNTERS  # that rule files keep
    history: tuple[PastTurn, ...] = field(default=(), repr=False)  # every turn so far, the oldest first
