"""Plays a policy that `solve` saved, by following the game through the policy's tables.

The loader calls `load_decisions`. Advice needs `follower` too, as the policy has not seen the game in question.
"""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bluffsim.donut import ANIMAL, CLOTHING, DONUT, HIGHER, LIE, LOWER, NUMBER, SAME, TRUE, Claim, View
from bluffsim.sim.compiler.bits import count_bits, lowest_bit, nth_bit
from bluffsim.sim.errors import InputError
from bluffsim.sim.games.donut.rules import DonutRules
from bluffsim.sim.games.donut.solver.cfr.infosets import EntryColumn
from bluffsim.sim.games.donut.solver.policy import SolvedPolicy
from bluffsim.sim.games.donut.solver.policy_file import read_policy

# Indices in `view.memory`. A state below 0 means that the game which the policy follows has ended: see `_row`.
STATE, NODE, TURNS_SEEN, MEANT, POOL, KNOWN_CARD = range(6)
# The columns of `Tables.entries`.
PLACES, CLAIMS, ROWS, GUESSES, KNOWN, FOLLOWS_AT, WEIGHTS_AT, LINKS_AT, LINKS_A_TURN = range(9)


class Tables(NamedTuple):
    """A policy as flat arrays. Stored fingerprints include the names of this class and its fields, so keep them."""

    entries: NDArray[np.int64]  # [seat, public state, column]
    orders: NDArray[np.int64]  # [turn, n]: the deck in the order of places
    follows: NDArray[np.int32]
    links: NDArray[np.int32]
    weights: NDArray[np.uint16]
    skips_discarded_numbers: bool


def load_decisions(path: Path, rules: DonutRules) -> tuple[SolvedPolicy, dict[str, Callable[..., Any]]]:
    """Return the policy in this file, and its decision functions by name."""
    policy = read_policy(path, rules)
    tables = _flatten(policy)

    def declare(view: View) -> bool:
        return _declares(view, tables)

    def claim(view: View) -> Claim:
        return _claim(view, tables)

    def guess(view: View) -> int:
        return _guess(view, tables)

    return policy, {"claim": claim, "guess": guess, "declare": declare}


def follower(policy: SolvedPolicy) -> Callable[[View], View]:
    """Return a function that gives a view the memory that the policy would have, had it played the view's history."""
    tables, states = _flatten(policy), policy.seats[0].infosets.states

    def with_memory(view: View) -> View:
        memory, nothing = np.zeros_like(view.memory), view.deck - view.deck
        then = replace(view, turn=1, discards=nothing, memory=memory)
        _catch_up(then, tables)
        for turn in view.history:
            guess = turn.guess
            if turn.claim.style == NUMBER and tables.skips_discarded_numbers and memory[STATE] >= 0:
                # The tables take a discarded number for its neighbour, so find the guess that costs the same life.
                row, shown = _row(then, tables, then.turn, turn.claim), _place(then, tables, then.turn, turn.card.place)
                right = HIGHER if row > shown else LOWER if row < shown else SAME
                wrong = guess if guess != right else LOWER if right == HIGHER else HIGHER
                guess = right if guess == turn.claim.answer_for(turn.card) else wrong
            memory[MEANT] = guess - (HIGHER if turn.claim.style == NUMBER else TRUE)
            discards = then.discards | turn.discards
            discards = nothing if len(discards) > len(view.deck) - 2 else discards
            last = replace(view.last_turn, claim=turn.claim, card=turn.card, guesser=turn.guesser, guess=guess)
            _catch_up(then := replace(then, turn=then.turn + 1, discards=discards, last_turn=last), tables)
        state = states[int(memory[STATE])]
        reached = then.turn, then.discards, state.speaker + 1, state.lives
        lives = view.speaker.lives, view.neighbour.lives
        if memory[STATE] < 0 or reached != (view.turn, view.discards, view.speaker.seat, lives):
            raise InputError(
                "A solved policy follows the game from its start, so the view's history must lead to its discards, "
                "lives and speaker. Seat 1 speaks first, and each turn needs its card, claim, guess and losers."
            )
        return replace(view, memory=memory)

    return with_memory


def _flatten(policy: SolvedPolicy) -> Tables:
    """Return the policy with each node's weights together, and with links that all nodes share stored once."""
    index, links, weights = [], [], []
    links_at = weights_at = 0
    for seat in policy.seats:
        infosets = seat.infosets
        for at, (state, own) in enumerate(zip(infosets.states, seat.by_state(), strict=True)):
            onward = infosets.links(at) if infosets.goes_on[at] else np.zeros((0, 1), np.int32)
            onward = onward[..., :1] if (onward == onward[..., :1]).all() else onward
            rows, guesses, places = state.follows.shape
            sizes = places, len(state.claims), rows, guesses, state.known
            index.append(
                [*sizes, infosets.layout.entries[at, EntryColumn.FOLLOWS_AT], weights_at, links_at, onward.shape[-1]]
            )
            links.append(onward.ravel())
            weights.append(np.moveaxis(own, -1, 0).ravel())
            links_at, weights_at = links_at + onward.size, weights_at + own.size
    return Tables(
        np.array(index).reshape(2, len(index) // 2, -1),
        np.array(policy.two_player.orders),
        policy.seats[0].infosets.layout.follows,
        np.concatenate(links),
        np.concatenate(weights),
        policy.two_player.skips_discarded_numbers,
    )


def _declares(view: View, tables: Tables) -> bool:
    if not _catch_up(view, tables):
        return False
    entry = _entry(view, tables)
    return bool(_pick(view, tables, _my_claims(view, tables), 0, entry[ROWS]) >= entry[CLAIMS])


def _claim(view: View, tables: Tables) -> Claim:
    if not _catch_up(view, tables):
        return view.claims.pick(view.dice)
    entry, start = _entry(view, tables), _my_claims(view, tables)
    if view.style == DONUT:
        return view.claims[1 if _pick(view, tables, start, entry[CLAIMS], entry[ROWS]) == entry[CLAIMS] else 0]
    row, pool = _pick(view, tables, start, 0, entry[CLAIMS]), int(view.memory[POOL])
    if view.style == CLOTHING:
        return view.claims[row]
    if row >= entry[PLACES]:
        return view.claims[nth_bit(_gaps(view.deck.bits & ~pool), row - entry[PLACES], -1)]
    if entry[KNOWN] >= 0:
        if row == entry[KNOWN]:
            return view.truth
        row, pool = row - (row > entry[KNOWN]), pool & ~(1 << view.card.place)
    for card in tables.orders[view.turn - 1]:
        row -= pool >> card & 1
        if row < 0:
            return view.claims[card]
    return view.truth


def _guess(view: View, tables: Tables) -> int:
    if not _catch_up(view, tables):
        return view.claim.likeliest(view.unseen).pick(view.dice)
    entry, pool = _entry(view, tables), int(view.memory[POOL])
    row, place = _row(view, tables, view.turn, view.claim), _place(view, tables, view.turn, view.card.place)
    if row >= entry[ROWS]:  # a handicap has changed my guesses, and with them the lives
        return view.claim.believed
    case = (int(view.memory[NODE]) * entry[ROWS] + row) * entry[PLACES] + place
    meant = _pick(view, tables, entry[WEIGHTS_AT] + case * entry[GUESSES], 0, entry[GUESSES])
    view.memory[MEANT] = meant
    if view.style != NUMBER:
        return LIE if meant else TRUE
    if meant == 2 and tables.skips_discarded_numbers and not pool >> view.claim.value & 1:
        return HIGHER if pool & (1 << view.claim.value) - 1 else LOWER
    return (HIGHER, LOWER, SAME)[meant]


def _catch_up(view: View, tables: Tables) -> bool:
    """Follow the last turn to the present node, and return False if there is none."""
    memory, last = view.memory, view.last_turn
    if view.turn > memory[TURNS_SEEN] + 1 and memory[STATE] >= 0:
        entry, row = _entry(view, tables), _row(view, tables, view.turn - 1, last.claim)
        guess = last.guess - (HIGHER if last.claim.style == NUMBER else TRUE)
        if last.guesser == view.me.seat:
            guess = int(memory[MEANT])
        shown = _place(view, tables, view.turn - 1, last.card.place)
        edge = (row * entry[GUESSES] + guess) * entry[PLACES] + shown
        memory[KNOWN_CARD] = lowest_bit(int(memory[POOL]) & ~(1 << last.card.place))  # if it was the only one left
        memory[STATE] = tables.follows[entry[FOLLOWS_AT] + edge]
        if memory[STATE] >= 0:
            among = entry[LINKS_A_TURN]
            memory[NODE] = tables.links[entry[LINKS_AT] + edge * among + min(int(memory[NODE]), among - 1)]
    memory[TURNS_SEEN], memory[POOL] = view.turn - 1, (view.deck - view.discards).bits  # 48 bits fit in a float
    return bool(memory[STATE] >= 0)


def _row(view: View, tables: Tables, turn: int, claim: Claim) -> int:
    """Return the row of a claim. A discarded number with no row is treated as the nearest number left below it.

    My real guess is right whenever the one I meant would be, so I have at least the lives that I think I have.
    """
    entry, pool = _entry(view, tables), int(view.memory[POOL])
    if claim.style == DONUT:
        return int(entry[CLAIMS]) + 1 - claim.value
    if claim.style == CLOTHING:
        return claim.value
    place = _place(view, tables, turn, claim.value)
    if pool >> claim.value & 1:
        return place
    if claim.style == ANIMAL:
        return int(entry[PLACES])
    if tables.skips_discarded_numbers:
        return max(place - 1, 0)
    return int(entry[PLACES]) + count_bits(_gaps(view.deck.bits & ~pool) & (2 << claim.value) - 1) - 1


def _entry(view: View, tables: Tables) -> NDArray[np.int64]:
    entry: NDArray[np.int64] = tables.entries[view.me.seat - 1, int(view.memory[STATE])]
    return entry


def _my_claims(view: View, tables: Tables) -> int:
    """Return the index at which the weights of my claims start."""
    entry, place = _entry(view, tables), _place(view, tables, view.turn, view.card.place)
    return int(entry[WEIGHTS_AT] + (int(view.memory[NODE]) * entry[PLACES] + place) * entry[ROWS])


def _place(view: View, tables: Tables, turn: int, card: int) -> int:
    """Return how many cards of the pool come before this one. A card that a reshuffle gave away has a fixed place."""
    pool, known, place = int(view.memory[POOL]), int(_entry(view, tables)[KNOWN]), 0
    if known >= 0:
        if card == view.memory[KNOWN_CARD]:
            return known
        pool &= ~(1 << int(view.memory[KNOWN_CARD]))
    for other in tables.orders[turn - 1]:
        if other == card:
            break
        place += pool >> other & 1
    return place + (0 <= known <= place)


def _pick(view: View, tables: Tables, start: int, first: int, end: int) -> int:
    """Return a random choice from `first` up to `end`, in proportion to its weight."""
    total = 0
    for choice in range(first, end):
        total += int(tables.weights[start + choice])
    mark = view.dice.below(max(total, 1))
    for choice in range(first, end):
        mark -= int(tables.weights[start + choice])
        if mark < 0:
            return choice
    return first


def _gaps(discards: int) -> int:
    """Return the lowest card of each run of discards."""
    return discards & ~(discards << 1)
