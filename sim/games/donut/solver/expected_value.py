"""Two sets of tables play each other, with every deal and every choice weighed by its chance."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bluffsim.sim.games.donut.solver.cfr.infosets import Floats, Infosets, Ints
from bluffsim.sim.games.donut.solver.cfr.public_states import GUESSER_WINS, SPEAKER_WINS, PublicState

NEGLIGIBLE = 1e-12

Turns = NDArray[np.float64]
"""[row, speaker's place, guesser's place, guess]: the chance that a game has such a turn in one situation."""


class SeatTables(NamedTuple):
    infosets: Infosets
    tables: Floats


class _Meetings(NamedTuple):
    """The pairs of nodes at which the two sides can be."""

    speaker: Ints
    guesser: Ints
    chance: Floats  # [pair, the speaker's place]


def play_out(first: SeatTables, second: SeatTables) -> list[Turns]:
    states, sides = first.infosets.states, (first, second)
    cards, start = len(states[0].pool), np.zeros(1, np.int32)
    arriving: dict[int, list[_Meetings]] = defaultdict(list)
    arriving[0].append(_Meetings(start, start, np.full((1, cards), 1 / cards, np.float32)))
    found = []
    for at, state in enumerate(states):
        speaker, guesser = sides[state.speaker], sides[1 - state.speaker]
        (rows, choices, places), met = state.follows.shape, _merged(arriving.pop(at))
        said = speaker.infosets.claims(speaker.tables, at)[..., met.speaker] * met.chance.T[:, None] / (places - 1)
        guesses = guesser.infosets.guesses(guesser.tables, at)[..., met.guesser]
        pairs_last = guesses.reshape(rows, places * choices, len(met.chance))
        turns = (said.transpose(1, 0, 2) @ pairs_last.transpose(0, 2, 1)).reshape(rows, places, places, choices)
        found.append(turns * (1 - np.eye(places))[..., None])
        if speaker.infosets.goes_on[at]:
            links = speaker.infosets.links(at)[..., met.speaker], guesser.infosets.links(at)[..., met.guesser]
            for following, meetings in _onwards(state, said, guesses, *links, first.infosets):
                arriving[following].append(meetings)
    return found


def first_seat_wins(states: list[PublicState], turns: list[Turns]) -> float:
    return sum(
        float(
            turn.sum(axis=2)
            .transpose(0, 2, 1)[state.follows == (GUESSER_WINS if state.speaker else SPEAKER_WINS)]
            .sum()
        )
        for state, turn in zip(states, turns, strict=True)
    )


def _onwards(
    state: PublicState, said: Floats, guesses: Floats, speaker_links: Ints, guesser_links: Ints, infosets: Infosets
) -> Iterator[tuple[int, _Meetings]]:
    for place in range(len(state.pool)):
        held, follows = np.arange(len(state.pool)) != place, state.follows[:, :, place]
        for following in np.unique(follows[follows >= 0]).tolist():
            row, guess = np.nonzero(follows == following)
            flow = guesses[row, :, guess][:, held] * said[place, row][:, None]
            way, pair = np.nonzero(flow.sum(axis=1) > NEGLIGIBLE)
            chance = np.zeros((len(way), len(infosets.states[following].pool)), np.float32)
            chance[:, state.moved[place, held]] = flow[way, :, pair]
            turn = row[way], guess[way], place, pair
            yield following, _Meetings(guesser_links[turn], speaker_links[turn], chance)


def _merged(parts: list[_Meetings]) -> _Meetings:
    speaker, guesser, chance = map(np.concatenate, zip(*parts, strict=True))
    _, one_of, pair = np.unique(speaker.astype(np.int64) << 32 | guesser, return_index=True, return_inverse=True)
    sums = np.column_stack([np.bincount(pair, column, len(one_of)) for column in chance.T])
    return _Meetings(speaker[one_of], guesser[one_of], sums.astype(np.float32))
