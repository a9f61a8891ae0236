"""What the solver's kernels share: views of one public state's part of each flat array, and regret matching.

`tables` holds the chance of every choice of both players, laid out as `Infosets` describes.
"""

import numpy as np
from numpy.typing import NDArray

from bluffsim.sim.compiler.array_kernels import array_helper, array_kernel
from bluffsim.sim.games.donut.solver.cfr.infosets import EntryColumn, Floats, InfosetArrays, Ints

StateEntry = NDArray[np.int64]
ZERO, ONE = np.float32(0), np.float32(1)
# Smaller regrets, reaches and chances count as nothing: their products would be denormal, which is many times slower.
TINY, FAINT, RARE = np.float32(1e-24), np.float32(1e-18), np.float32(1e-7)


@array_helper
def sizes(entry: StateEntry) -> tuple[int, int, int, int]:
    return entry[EntryColumn.PLACES], entry[EntryColumn.ROWS], entry[EntryColumn.GUESSES], entry[EntryColumn.NODES]


@array_helper
def claims_of(tables: Floats, entry: StateEntry) -> Floats:
    """Return one state's chances of each claim, indexed [place, row, node]."""
    places, rows, _, nodes = sizes(entry)
    return tables[entry[EntryColumn.CLAIMS_AT] :][: places * rows * nodes].reshape(places, rows, nodes)


@array_helper
def guesses_of(tables: Floats, entry: StateEntry) -> Floats:
    """Return one state's chances of each guess, indexed [row, guesser's place, guess, node]."""
    places, rows, guesses, nodes = sizes(entry)
    return tables[entry[EntryColumn.GUESSES_AT] :][: rows * places * guesses * nodes].reshape(
        rows, places, guesses, nodes
    )


@array_helper
def by_card(values: Floats, entry: StateEntry) -> Floats:
    """Return one state's part of `values`, indexed [speaker's place, node]."""
    places, _, _, nodes = sizes(entry)
    return values[entry[EntryColumn.CARDS_AT] :][: places * nodes].reshape(places, nodes)


@array_helper
def by_node(values: Floats, entry: StateEntry) -> Floats:
    return values[entry[EntryColumn.NODES_AT] :][: entry[EntryColumn.NODES]]


@array_helper
def transitions(layout: InfosetArrays, entry: StateEntry) -> tuple[Ints, Ints, Ints, Ints]:
    """Return one state's `follows`, `shared`, `links` and `moved`."""
    places, rows, guesses, nodes = sizes(entry)
    edges, nodes = rows * guesses * places, nodes * entry[EntryColumn.GOES_ON]
    return (
        layout.follows[entry[EntryColumn.FOLLOWS_AT] :][:edges].reshape(rows, guesses, places),
        layout.shared[entry[EntryColumn.FOLLOWS_AT] :][:edges].reshape(rows, guesses, places),
        layout.links[entry[EntryColumn.LINKS_AT] :][: edges * nodes].reshape(rows, guesses, places, nodes),
        layout.moved[entry[EntryColumn.MOVED_AT] :][: places * places].reshape(places, places),
    )


@array_helper
def weigh_claim(reach: Floats, claims: Floats, row: int, said: Floats) -> None:
    """Fill `said[place, node]` with the reach of one claim."""
    for place in range(len(reach)):
        for node in range(reach.shape[1]):
            chance = reach[place, node] * claims[place, row, node]
            said[place, node] = chance if chance > FAINT else ZERO


@array_helper
def in_proportion(weights: Floats, chances: Floats) -> None:
    """Set `chances` in proportion to the positive `weights` along the middle axis, or evenly if there are none."""
    cases, choices, nodes = weights.shape
    scale = np.empty(nodes, np.float32)
    for case in range(cases):
        for node in range(nodes):
            scale[node] = 0
        for choice in range(choices):
            for node in range(nodes):
                scale[node] += max(weights[case, choice, node], TINY)
        for node in range(nodes):
            scale[node] = ONE / scale[node]
        for choice in range(choices):
            for node in range(nodes):
                chance = max(weights[case, choice, node], TINY) * scale[node]
                chances[case, choice, node] = chance if chance > RARE else ZERO


@array_kernel
def normalise(layout: InfosetArrays, weights: Floats, tables: Floats) -> None:
    """Set every table in proportion to its `weights`."""
    for entry in layout.entries:
        in_proportion(claims_of(weights, entry), claims_of(tables, entry))
        for row in range(entry[EntryColumn.ROWS]):
            in_proportion(guesses_of(weights, entry)[row], guesses_of(tables, entry)[row])
