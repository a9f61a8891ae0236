"""Lists the public states of two-player Dog Hat Donut, merging those that play alike. `scope.py` calls it.

Within a state, a card is known by its *place* among the cards not yet discarded, and a claim by its *row* in `answers`.
States are numbered turn by turn, so each comes before all that can follow it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

NUMBER, CLOTHING, ANIMAL = range(3)
HIGHER, LOWER, SAME = range(3)
TRUE, LIE = range(2)
KINDS_OF_CLOTHING = 3
SPEAKER_WINS, GUESSER_WINS = -1, -2
NO_CARD = -1


@dataclass(frozen=True)
class TwoPlayerGame:
    """All of the rules that matter to two players. Cards count from 0 in the order of their numbers."""

    clothing: tuple[int, ...]  # of each card: 0–2, or -1 for none
    donuts: tuple[bool, ...]
    lives: tuple[int, int]
    styles: tuple[int, ...]  # of each turn that the game can reach
    donut_round: bool
    merge: bool = True  # false keeps every card and claim apart, for strategies that may tell them apart

    @property
    def cards(self) -> int:
        return len(self.donuts)

    @property
    def skips_discarded_numbers(self) -> bool:
        """Whether claims of a discarded number are left out.

        Such a claim gains nothing: the guesser can play on as if the nearest live number had been claimed, never
        saying "same", and is then right whenever they would have been. That argument needs a life to be worth
        having, which the Donut Round undoes.
        """
        return self.merge and not self.donut_round

    def traits(self, turn: int, card: int) -> tuple[int, bool]:
        """Return what can still matter about a card from this turn on, apart from its number."""
        return self.clothing[card] if CLOTHING in self.styles[turn:] else 0, self.donut_round and self.donuts[card]

    @cached_property
    def orders(self) -> list[list[int]]:
        """For each turn, the deck in the order that gives cards their places.

        Each is sorted from the one before, so that places move alike in all the pools that play alike.
        """
        order, orders = list(range(self.cards)), []
        for turn in range(len(self.styles)):
            if self.merge and NUMBER not in self.styles[turn:]:
                order = sorted(order, key=partial(self.traits, turn))
            orders.append(order)
        return orders

    def claims(self, turn: int, pool: Sequence[int]) -> list[int]:
        """Return one claim for each row: a kind of clothing, or the card whose number or animal is named."""
        style = self.styles[turn]
        if style == CLOTHING:
            return list(range(KINDS_OF_CLOTHING))
        gone = [card for card in range(self.cards) if card not in pool]
        if not self.merge:
            return [*pool, *gone]
        if style == ANIMAL:
            return [*pool, *gone[:1]]
        if self.skips_discarded_numbers:
            return list(pool)
        return [*pool, *(card for card in gone if card - 1 not in gone)]


class PublicState(NamedTuple):
    """Everything that both players know at the start of a turn, and where each turn leads from it."""

    turn: int
    lives: tuple[int, int]  # the speaker's, then the guesser's
    pool: tuple[int, ...]  # the cards not discarded, by place: one example of all the pools that play alike
    known: int  # the speaker's place just after a reshuffle, when both can tell it; else NO_CARD
    claims: list[int]
    answers: NDArray[np.int8]  # [row, place]: the right guess. Rows beyond `claims` are "donut" and "nothing"
    follows: NDArray[np.int32]  # [row, guess, place]: the next state, or who has won
    moved: NDArray[np.int32]  # [place shown, guesser's place]: the guesser's place in the next state

    @property
    def speaker(self) -> int:
        return self.turn % 2

    def successors(self) -> dict[int, int]:
        """Return the index of each state that can follow, with how many different turns lead to it."""
        following, counts = np.unique(self.follows[self.follows >= 0], return_counts=True)
        return dict(zip(following.tolist(), counts.tolist(), strict=True))


def enumerate_states(two_player: TwoPlayerGame) -> Iterator[PublicState]:
    """Yield every public state in order, lazily, so that a caller can give up on a game that is too large."""
    queue = [(0, two_player.lives, tuple(two_player.orders[0]), NO_CARD)]
    numbers: dict[object, int] = {}
    for turn, (speaker_lives, guesser_lives), pool, known in queue:
        claims = two_player.claims(turn, pool)
        answers = _answers(two_player, turn, pool, claims, may_declare=two_player.donut_round and speaker_lives == 1)
        after = np.array([[SPEAKER_WINS], [GUESSER_WINS]], np.int32).repeat(len(pool), axis=1)
        moved = np.zeros((len(pool), len(pool)), np.int32)
        for place, shown in enumerate(pool if turn + 1 < len(two_player.styles) else ()):
            left, held = _after_showing(two_player, turn, pool, shown)
            moved[place] = [0 if card == shown else left.index(card) for card in pool]
            key = _equivalence_key(two_player, turn + 1, left)
            for right, lives in enumerate([(guesser_lives - 1, speaker_lives), (guesser_lives, speaker_lives - 1)]):
                if all(lives):
                    after[right, place] = numbers.setdefault((lives, key, held), len(queue))
                    if after[right, place] == len(queue):
                        queue.append((turn + 1, lives, left, held))
        guesses = np.arange(3 if two_player.styles[turn] == NUMBER else 2)
        follows = np.where(answers[:, None, :] == guesses[:, None], after[1], after[0])
        # Among numbers a Donut Round has a third guess, which is a second way to say "lie".
        caught = answers[len(claims) :, None, :] == np.minimum(guesses, LIE)[:, None]
        follows[len(claims) :] = np.where(caught, GUESSER_WINS, SPEAKER_WINS)
        yield PublicState(turn, (speaker_lives, guesser_lives), pool, known, claims, answers, follows, moved)


def _answers(
    two_player: TwoPlayerGame, turn: int, pool: Sequence[int], claims: list[int], may_declare: bool
) -> NDArray[np.int8]:
    cards, claimed = np.array(pool), np.array(claims)[:, None]
    if two_player.styles[turn] == NUMBER:
        answers = np.where(claimed > cards, HIGHER, np.where(claimed < cards, LOWER, SAME))
    else:
        shown = np.array(two_player.clothing)[cards] if two_player.styles[turn] == CLOTHING else cards
        answers = np.where(claimed == shown, TRUE, LIE)
    if may_declare:
        donuts = np.array(two_player.donuts)[cards]
        answers = np.vstack([answers, np.where(donuts, TRUE, LIE), np.where(donuts, LIE, TRUE)])
    return answers.astype(np.int8)


def _after_showing(
    two_player: TwoPlayerGame, turn: int, pool: Sequence[int], shown: int
) -> tuple[tuple[int, ...], int]:
    """Return the next turn's pool, and the place of the next speaker's card if the reshuffle has given it away."""
    rest = set(pool) - {shown}
    order = two_player.orders[turn + 1]
    if len(rest) == 1:
        return tuple(order), order.index(rest.pop())
    return tuple(card for card in order if card in rest), NO_CARD


def _equivalence_key(two_player: TwoPlayerGame, turn: int, pool: tuple[int, ...]) -> object:
    """Return a key that is equal for two pools only if the rest of the game is the same, place for place."""
    numbers_after_reshuffle = NUMBER in two_player.styles[turn + len(pool) - 1 :]
    if not two_player.merge or numbers_after_reshuffle:
        return pool
    traits = tuple(two_player.traits(turn, card) for card in pool)
    if two_player.skips_discarded_numbers or NUMBER not in two_player.styles[turn:]:
        return traits
    return traits, tuple(high - low > 1 for low, high in zip((-1, *pool), (*pool, two_player.cards), strict=True))
