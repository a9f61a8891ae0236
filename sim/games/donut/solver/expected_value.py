"""Plays two policies against each other exactly, weighting every deal and every choice by its chance.

The solver uses the result for the game's value and for its advice.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bluffsim.sim.games.donut.solver.cfr.infosets import Floats, Infosets, Ints
from bluffsim.sim.games.donut.solver.cfr.public_states import GUESSER_WINS, SPEAKER_WINS, PublicState

NEGLIGIBLE = 1e-12

Turns = NDArray[np.float64]
"""[row, speaker's place, guesser's place, guess]: the chance that a game has such a turn in one public state."""


class SeatTables(NamedTuple):
    infosets: Infosets
    tables: Floats


class _Meetings(NamedTuple):
    """The pairs of nodes at which the two sides can be."""

    speaker: Ints
    guesser: Ints
    chance: Floats  # [pair, the speaker's place]


def play_out(first: SeatTables, second: SeatTables) -> list[Turns]:
    """Return, for each public state, the chance of every turn that can be played in it."""
    states, sides = first.infosets.states, (first, second)
    cards, start = len(states[0].pool), np.zeros(1, np.int32)
    arriving: dict[int, list[_Meetings]] = defaultdict(list)
    arriving[0].append(_Meetings(start, start, np.full((1, cards), 1 / cards, np.float32)))
    turns_by_state = []
    for index, state in enumerate(states):
        speaker, guesser = sides[state.speaker], sides[1 - state.speaker]
        (rows, choices, places), met = state.follows.shape, _merged(arriving.pop(index))
        said = speaker.infosets.claims(speaker.tables, index)[..., met.speaker] * met.chance.T[:, None] / (places - 1)
        guesses = guesser.infosets.guesses(guesser.tables, index)[..., met.guesser]
        pairs_last = guesses.reshape(rows, places * choices, len(met.chance))
        turns = (said.transpose(1, 0, 2) @ pairs_last.transpose(0, 2, 1)).reshape(rows, places, places, choices)
        turns_by_state.append(turns * (1 - np.eye(places))[..., None])
        if speaker.infosets.goes_on[index]:
            links = speaker.infosets.links(index)[..., met.speaker], guesser.infosets.links(index)[..., met.guesser]
            for following, meetings in _successors(state, said, guesses, *links, first.infosets):
                arriving[following].append(meetings)
    return turns_by_state


def first_seat_wins(states: list[PublicState], turns: list[Turns]) -> float:
    """Return the first seat's chance of winning, from the turns that `play_out` gave."""
    return sum(
        float(
            turn.sum(axis=2)
            .transpose(0, 2, 1)[state.follows == (GUESSER_WINS if state.speaker else SPEAKER_WINS)]
            .sum()
        )
        for state, turn in zip(states, turns, strict=True)
    )


def _successors(
    state: PublicState, said: Floats, guesses: Floats, speaker_links: Ints, guesser_links: Ints, infosets: Infosets
) -> Iterator[tuple[int, _Meetings]]:
    for place in range(len(state.pool)):
        held, follows = np.arange(len(state.pool)) != place, state.follows[:, :, place]
        for following in np.unique(follows[follows >= 0]).tolist():
            row, guess = np.nonzero(follows == following)
            flow = guesses[row, :, guess][:, held] * said[place, row][:, None]
            edge, pair = np.nonzero(flow.sum(axis=1) > NEGLIGIBLE)
            chance = np.zeros((len(edge), len(infosets.states[following].pool)), np.float32)
            chance[:, state.moved[place, held]] = flow[edge, :, pair]
            turn = row[edge], guess[edge], place, pair
            yield following, _Meetings(guesser_links[turn], speaker_links[turn], chance)


def _merged(parts: list[_Meetings]) -> _Meetings:
    """Combine meetings, adding up the chances of those that have the same pair of nodes."""
    speaker, guesser, chance = map(np.concatenate, zip(*parts, strict=True))
    _, one_of, pair = np.unique(speaker.astype(np.int64) << 32 | guesser, return_index=True, return_inverse=True)
    sums = np.column_stack([np.bincount(pair, column, len(one_of)) for column in chance.T])
    return _Meetings(speaker[one_of], guesser[one_of], sums.astype(np.float32))
