"""The exact best response to one seat's tables, by an opponent who remembers everything.

At a plan the seat's card is freshly drawn, so the opponent's chance depends on their own card alone. A speaking
point is reached by one plan and one turn, which say how likely the seat is to hold each card there. So one pass from
the last turn to the first settles every choice.
"""

import numpy as np
from numpy.typing import NDArray

from bluffsim.sim.compiler.array_kernels import array_helper, array_kernel
from bluffsim.sim.games.donut.solver.cfr.infosets import EntryColumn, Floats, InfosetArrays, Infosets
from bluffsim.sim.games.donut.solver.cfr.public_states import SPEAKER_WINS
from bluffsim.sim.games.donut.solver.cfr.reach import propagate_reach
from bluffsim.sim.games.donut.solver.cfr.tables import (
    StateEntry,
    by_card,
    by_node,
    claims_of,
    guesses_of,
    sizes,
    transitions,
)


def best_response(infosets: Infosets, tables: Floats) -> float:
    """Return the opponent's best chance of winning, and replace their part of `tables` with the policy that gets it."""
    seat_cards, by_plan, by_point = infosets.new_by_card(), infosets.new_by_card(), infosets.new_by_node()
    propagate_reach(infosets.layout, tables, seat_cards, infosets.new_by_node(), False)
    for entry in infosets.layout.entries[::-1]:
        if entry[EntryColumn.SPEAKS]:
            _best_guesses(infosets.layout, entry, tables, seat_cards, by_plan, by_point)
        else:
            _best_claims(infosets.layout, entry, tables, by_plan, by_point)
    cards = len(infosets.states[0].pool)
    return float(by_point[0] if infosets.seat == 0 else by_plan[:cards].sum()) / cards


@array_kernel
def _best_guesses(
    layout: InfosetArrays, entry: StateEntry, tables: Floats, seat_cards: Floats, by_plan: Floats, by_point: Floats
) -> None:
    """Choose the opponent's guesses in one state, and fill in `by_point`.

    That is the opponent's chance of winning, summed over the seat's cards as weighted by `seat_cards`.
    """
    places, rows, choices, nodes = sizes(entry)
    follows, _, links, moved = transitions(layout, entry)
    claims, guesses, weight = claims_of(tables, entry), guesses_of(tables, entry), by_card(seat_cards, entry)
    total, index = np.zeros(nodes), layout.entries
    for row in range(rows):
        wins = np.zeros((places, choices, nodes))
        for guess in range(choices):
            for place in range(places):
                following = follows[row, guess, place]
                for held in range(places):
                    if held == place or following == SPEAKER_WINS:
                        continue
                    after = max(following, 0)
                    start = index[after, EntryColumn.CARDS_AT] + moved[place, held] * index[after, EntryColumn.NODES]
                    for node in range(nodes):
                        win = 1.0 if following < 0 else by_plan[start + links[row, guess, place, node]]
                        wins[held, guess, node] += win * weight[place, node] * claims[place, row, node]
        for held in range(places):
            _choose(wins[held], guesses[row, held], total)
    best = by_node(by_point, entry)
    for node in range(nodes):
        best[node] = total[node] / (places - 1)


@array_kernel
def _best_claims(layout: InfosetArrays, entry: StateEntry, tables: Floats, by_plan: Floats, by_point: Floats) -> None:
    """Choose the opponent's claims in one state, and put their chance of winning with each card in `by_plan`."""
    places, rows, choices, nodes = sizes(entry)
    follows, _, links, _ = transitions(layout, entry)
    claims, guesses, best = claims_of(tables, entry), guesses_of(tables, entry), by_card(by_plan, entry)
    for place in range(places):
        wins, total = np.zeros((rows, nodes)), np.zeros(nodes)
        for row in range(rows):
            for guess in range(choices):
                following = follows[row, guess, place]
                for node in range(nodes):
                    if following >= 0:
                        wins[row, node] += by_point[
                            layout.entries[following, EntryColumn.NODES_AT] + links[row, guess, place, node]
                        ]
                    elif following == SPEAKER_WINS:
                        for held in range(places):
                            wins[row, node] += guesses[row, held, guess, node] * (held != place)
        _choose(wins, claims[place], total)
        for node in range(nodes):
            best[place, node] = total[node] / (places - 1)


@array_helper
def _choose(wins: NDArray[np.float64], chances: Floats, total: NDArray[np.float64]) -> None:
    """Add the best of `wins[choice, node]` to `total`, and share `chances` evenly among the choices that reach it."""
    choices, nodes = wins.shape
    for node in range(nodes):
        best, ties = 0.0, 0
        for choice in range(choices):
            best = max(best, wins[choice, node])
        for choice in range(choices):
            ties += wins[choice, node] >= best * (1 - 1e-6)
        for choice in range(choices):
            chances[choice, node] = (wins[choice, node] >= best * (1 - 1e-6)) / ties
        total[node] += best
