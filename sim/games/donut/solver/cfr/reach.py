"""The forward pass of CFR: the probability with which each player's own choices reach each node.

Many histories meet in a plan. There the opponent's reach is the chance of getting to it at all, so that the seat fits
the plan to the games in which it is used, and the seat's own reach starts again from 1.
"""

import numpy as np

from bluffsim.sim.compiler.array_kernels import array_helper, array_kernel
from bluffsim.sim.games.donut.solver.cfr.infosets import EntryColumn, Floats, InfosetArrays
from bluffsim.sim.games.donut.solver.cfr.tables import (
    StateEntry,
    by_card,
    by_node,
    claims_of,
    guesses_of,
    transitions,
    weigh_claim,
)


@array_kernel
def propagate_reach(
    layout: InfosetArrays, tables: Floats, speaker_reach: Floats, guesser_reach: Floats, opponent_too: bool
) -> None:
    """Fill in the seat's reach and, at several times the cost, the opponent's. A speaker's reach is by card."""
    speaker_reach[:] = 0
    speaker_reach[: layout.entries[0, EntryColumn.PLACES]] = 1
    guesser_reach[:] = 1
    for entry in layout.entries:
        if not entry[EntryColumn.GOES_ON] or (entry[EntryColumn.SPEAKS] and not opponent_too):
            continue
        reach = by_card(speaker_reach, entry).copy()
        both = by_node(guesser_reach, entry)
        for place in range(len(reach)):
            for node in range(len(both)):
                reach[place, node] *= both[node] / np.float32(len(reach) - 1)
        claims, guesses, said = claims_of(tables, entry), guesses_of(tables, entry), np.empty_like(reach)
        for row in range(entry[EntryColumn.ROWS]):
            weigh_claim(reach, claims, row, said)
            if entry[EntryColumn.SPEAKS]:
                _into_plans(layout, entry, row, said, guesses[row], speaker_reach)
            else:
                _into_speaking_points(layout, entry, row, said, guesses[row], speaker_reach, guesser_reach)


@array_helper
def _into_speaking_points(
    layout: InfosetArrays,
    entry: StateEntry,
    row: int,
    said: Floats,
    guesses: Floats,
    speaker_reach: Floats,
    guesser_reach: Floats,
) -> None:
    places, choices, nodes = guesses.shape
    follows, _, links, moved = transitions(layout, entry)
    for guess in range(choices):
        for place in range(places):
            following = follows[row, guess, place]  # numba cannot type this as an assignment within the `if`
            if following < 0:
                continue
            after = layout.entries[following]
            cards_at, nodes_at, stride = (
                after[EntryColumn.CARDS_AT],
                after[EntryColumn.NODES_AT],
                after[EntryColumn.NODES],
            )
            for node in range(nodes):
                point = links[row, guess, place, node]
                guesser_reach[nodes_at + point] = said[place, node]
                for held in range(places):
                    if held != place:
                        speaker_reach[cards_at + moved[place, held] * stride + point] = guesses[held, guess, node]


@array_helper
def _into_plans(
    layout: InfosetArrays, entry: StateEntry, row: int, said: Floats, guesses: Floats, speaker_reach: Floats
) -> None:
    places, choices, nodes = guesses.shape
    follows, shared, links, moved = transitions(layout, entry)
    flow = np.dot(said, guesses.reshape(places * choices, nodes).T)
    for guess in range(choices):
        for place in range(places):
            following, plan = follows[row, guess, place], shared[row, guess, place]
            if following < 0:
                continue
            cards_at, stride = (
                layout.entries[following, EntryColumn.CARDS_AT],
                layout.entries[following, EntryColumn.NODES],
            )
            for held in range(places):
                if held == place:
                    continue
                start = cards_at + moved[place, held] * stride
                if plan >= 0:
                    speaker_reach[np.uint64(start + plan)] += flow[place, held * choices + guess]
                    continue
                for node in range(nodes):
                    chance = said[place, node] * guesses[held, guess, node]
                    speaker_reach[np.uint64(start + links[row, guess, place, node])] += chance
