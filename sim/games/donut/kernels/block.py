"""The memory layout of a block of Dog Hat Donut games, which every kernel reads and writes.

Whose turn it is differs from lane to lane, so what each seat has (a card, lives, a counter) is one byte of an integer,
which a shift reaches in any lane. Such fields are marked "by seat". No count passes 255: every turn costs one of at
most 120 lives, and under rule files a game is cut off in time.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Annotated

import numpy as np

from bluffsim.sim.compiler.bits import usually_short
from bluffsim.sim.compiler.jit import compiled_as, numbers_at, record_at, shared
from bluffsim.sim.compiler.text import laid_out
from bluffsim.sim.engine.batch.block import Block, Column16, Column32, Column64
from bluffsim.sim.engine.batch.game_kernels import rules_layout
from bluffsim.sim.engine.batch.record import COLUMN_LENGTH, Array1D, Array2D, array_of
from bluffsim.sim.games.donut.cards import ANIMAL, CLOTHING, NUMBER, Deck
from bluffsim.sim.games.donut.counters import COUNTERS
from bluffsim.sim.games.donut.deck import Face
from bluffsim.sim.games.donut.rules import MAX_PLAYERS, DonutRules
from bluffsim.sim.games.donut.view import Rules

CLAIM, GUESS, DECLARE, JOIN, JUDGE, CHALLENGE, NO_QUESTION = range(7)
NO_SOUND, FORGOTTEN, RIGHT_SOUND, WRONG_SOUND = range(4)
AFTER_DEAL, FIRST_SPEAKER, STYLE, RESPONDER, LIVES_LOST, AFTER_TURN, WINNER, NEXT_SPEAKER = range(8)  # rule steps


class DonutBlock(Block):
    """The state of many games of Dog Hat Donut. A column has one entry for each lane, and seats count from 0."""

    rules: Annotated[Rules, rules_layout(DonutRules)]
    first_lives: int  # by seat
    first_style: int
    names_one_card: bool  # every claim in the game names one card

    # The deck. A set of cards has a bit for each.
    deck: int
    glasses: int
    hats: int
    bowties: int
    donuts: int
    faces: Annotated[Array1D, array_of("i8", 2 * 64)]  # each card's number, and then the address of each one's animal

    # How far the turn has got, which is the same in every game.
    step: int
    offered_to_join: int  # how many seats left of the speaker
    offered_challenge: int

    cards: Column64  # by seat
    lives: Column64  # by seat
    counts: Annotated[Array2D, array_of("i8", len(COUNTERS.names), COLUMN_LENGTH)]  # by seat
    living: Column16  # one bit for each seat; the game is over when one is left
    stock: Column64
    discards: Column64
    draws: Column32
    first_out: Column16
    latest_out: Column16
    usual_style: Column16  # unless a Donut Round is declared

    # This turn.
    moving: Column16
    speaker: Column16
    neighbour: Column16
    style: Column16
    claim: Column16
    guess: Column16  # the answer of the seat being asked
    responses: Column64  # by seat; 0 for none
    right_answer: Column16
    right_responses: Column16
    drawing: Column16
    sound: Column16
    challenger: Column16
    seems_wrong: Column16  # the sound seems wrong to the seat being asked

    # The turn before. All but its speaker are kept only if a strategy reads them.
    last_speaker: Column16
    keeps_last_turn: bool
    last_neighbour: Column16
    last_style: Column16
    last_claim: Column16
    last_card: Column16
    last_responses: Column64

    # Kept only if recall is below 1.
    noted: Column64  # the discards that each seat has had its chance to remember
    forgotten: Annotated[Array2D, array_of("i8", MAX_PLAYERS, COLUMN_LENGTH)]  # the discards that each seat missed
    forgot: Column64  # the same, for the seat asked

    # Kept only under rule files.
    rule_takes_lives: bool  # a rule file replaces the printed losses
    lives_before: Column64  # by seat, when this turn began
    lives_won: Column64  # by seat
    shown: Column64  # this turn's card
    seen_by: Column64  # by seat: a bit for each seat to which a rule has shown the card that it holds
    saved_speaker: int  # these two are put back after a rule's choice
    saved_decision: int
    won_in_play: Column16  # the turn left one player in before `after_turn`, and nobody has come back since
    played_on: Column16  # somebody has come back after such a turn
    files_that_judge_wins: int  # a bit for each file in which `winner` alone is called after such a turn

    # Kept only with the log of turns.
    declined: Column64  # one bit for each seat that did not join in this turn
    logged_discards: Column64  # as the log last saw them
    logged_lives: Column64


block_at: Callable[[int], DonutBlock] = record_at(DonutBlock.layout)
_numbers_at = numbers_at(np.int64)
_EVEN_SEATS = 0x00FF00FF00FF00FF


@shared
def of_seat(by_seat: int, seat: int) -> int:
    """Return one seat's byte of a by-seat integer."""
    return by_seat >> 8 * (seat & 7) & 255


@shared
def for_seat(amount: int, seat: int) -> int:
    """Return a by-seat integer that has `amount` for this seat and 0 for the others."""
    return amount << 8 * (seat & 7)


@shared
def of_all_seats(by_seat: int) -> int:
    """Return the sum of the bytes of a by-seat integer."""
    twos = (by_seat & _EVEN_SEATS) + (by_seat >> 8 & _EVEN_SEATS)
    fours = twos + (twos >> 32)
    return fours + (fours >> 16) & 0xFFFF


def _compiled_deck(t: DonutBlock) -> Deck:
    faces = _numbers_at(t.faces.ctypes.data)  # type: ignore[attr-defined]
    return Deck(faces, usually_short(t.deck), t.glasses, t.hats, t.bowties, t.donuts)


@compiled_as(_compiled_deck)
def deck_of(t: DonutBlock) -> Deck:
    deck: Deck = vars(t)["printed_deck"]
    return deck


def deck_from(rules: DonutRules) -> Deck:
    return _deck_of_faces(rules.faces)


@lru_cache
def _deck_of_faces(faces: tuple[Face, ...]) -> Deck:
    kinds = [[face.clothing == kind for face in faces] for kind in ("glasses", "hat", "bowtie")]
    sets = [[True] * len(faces), *kinds, [face.donut for face in faces]]
    return Deck(faces, *(sum(member << place for place, member in enumerate(members)) for members in sets))


@lru_cache
def _laid_out_faces(faces: tuple[Face, ...]) -> tuple[object, list[int]]:
    """Return the memory that holds the animals' names, and the words of `t.faces`, which point into it."""
    blanks = 64 - len(faces)
    animals = [laid_out(face.animal) for face in faces] + [laid_out("")] * blanks
    return animals, [face.number for face in faces] + [-1] * blanks + [animal.ctypes.data for animal in animals]


def set_up(t: DonutBlock, rules: DonutRules, names_read: frozenset[str]) -> None:
    """Fill in a new block's constants, and switch on only the bookkeeping that the strategies' `names_read` need."""
    deck = vars(t)["printed_deck"] = deck_from(rules)
    t.deck, t.glasses, t.hats, t.bowties, t.donuts = deck.cards, deck.glasses, deck.hats, deck.bowties, deck.donuts
    vars(t)["animals"], np.asarray(t.faces)[:] = _laid_out_faces(rules.faces)  # the block keeps the names alive
    t.first_lives = sum(for_seat(lives, seat) for seat, lives in enumerate(rules.starting_lives))
    t.first_style = {"clothing": CLOTHING, "animal": ANIMAL}.get(rules.style, NUMBER)
    t.names_one_card = rules.style in ("number", "animal") and not rules.donut_round and not rules.replaces("style")
    t.rule_takes_lives = rules.replaces("lives_lost")
    files = enumerate(zip(rules.house_rules, rules.may_use("gain_life"), strict=True))
    t.files_that_judge_wins = sum(1 << file for file, (rule, gives) in files if "winner" in rule.steps and not gives)
    t.keeps_last_turn = "last_turn" in names_read
    t.decision = NO_QUESTION
