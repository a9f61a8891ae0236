"""The information sets of one seat: what it remembers, and where each of its tables lies in a flat array.

A seat that is about to guess follows one of a few *plans* (abstraction buckets) for the public state. When it next
speaks, at a *speaking point*, it remembers that plan and the whole turn since, so it knows just what its guess gave
away. The turn in which it speaks then picks its next plan, and the rest is forgotten, as its card has been shown. Plans
and speaking points are both *nodes*, and a *cell* is one chance in a node's table.

The opponent has a table at each node too. Nothing else in the history bears on the cards or on what the seat will do,
so an opponent who knows the node can do all that one who knows the whole history can.
"""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from bluffsim.sim.games.donut.solver.cfr.public_states import PublicState

Floats = NDArray[np.float32]
Ints = NDArray[np.int32]
T = TypeVar("T", bound=np.generic)

MAX_CELLS = 50_000_000  # for one seat, which then takes over 1 GB to solve


class EntryColumn(IntEnum):
    """The columns of `InfosetArrays.entries`: a public state's sizes, then its offset in each flat array."""

    SPEAKS, GOES_ON, PLACES, ROWS, GUESSES, NODES = range(6)
    CLAIMS_AT, GUESSES_AT, CARDS_AT, NODES_AT, FOLLOWS_AT, LINKS_AT, MOVED_AT = range(6, 13)


class InfosetArrays(NamedTuple):
    """The arrays of an `Infosets` that the kernels need."""

    entries: NDArray[np.int64]
    follows: Ints
    links: Ints
    shared: Ints  # like `follows`: the link, if it is the same from every node, else -1
    moved: Ints


class Infosets:
    """The nodes of one seat. In every table the node is the last axis, so that kernels sweep many nodes at once."""

    def __init__(self, states: Sequence[PublicState], seat: int, plans: Sequence[int] | None = None) -> None:
        """Lay out the nodes, with `plans` for each state in which the seat guesses. Every link starts at plan 0."""
        self.states, self.seat = states, seat
        self.speaking = [index for index, state in enumerate(states) if state.speaker == seat]
        self.guessing = [index for index, state in enumerate(states) if state.speaker != seat]
        nodes = np.zeros(len(states), np.int64)
        nodes[0] = 1
        nodes[self.guessing] = 1 if plans is None else plans
        firsts = {index: _add_speaking_points(states[index], int(nodes[index]), nodes) for index in self.guessing}

        rows, guesses, places = np.array([state.follows.shape for state in states]).T
        goes_on = np.array([state.follows.max() >= 0 for state in states])
        edges = rows * guesses * places
        sizes = [places * rows * nodes, edges * nodes, places * nodes, nodes, edges, edges * nodes * goes_on, places**2]
        starts = [np.cumsum(size) - size for size in sizes]
        starts[1] += sizes[0].sum()
        speaks = [state.speaker == seat for state in states]
        self.cells = int(sizes[0].sum() + sizes[1].sum())
        self.layout = InfosetArrays(
            np.column_stack([speaks, goes_on, places, rows, guesses, nodes, *starts]),
            np.concatenate([state.follows.ravel() for state in states]),
            np.zeros(sizes[5].sum(), np.int32),
            np.zeros(edges.sum(), np.int32),
            np.concatenate([state.moved.ravel() for state in states]),
        )
        self.nodes, self.goes_on = nodes, goes_on
        for index in self.guessing:
            if goes_on[index]:
                self.link(index, firsts[index][..., None] + np.arange(nodes[index]))

    def claims(self, tables: NDArray[T], index: int) -> NDArray[T]:
        """Return one state's chances of each claim, indexed [place, row, node]."""
        return self._part(
            tables, index, EntryColumn.CLAIMS_AT, [EntryColumn.PLACES, EntryColumn.ROWS, EntryColumn.NODES]
        )

    def guesses(self, tables: NDArray[T], index: int) -> NDArray[T]:
        """Return one state's chances of each guess, indexed [row, guesser's place, guess, node]."""
        return self._part(
            tables,
            index,
            EntryColumn.GUESSES_AT,
            [EntryColumn.ROWS, EntryColumn.PLACES, EntryColumn.GUESSES, EntryColumn.NODES],
        )

    def own(self, tables: NDArray[T], index: int) -> NDArray[T]:
        """Return the seat's own table in one state, not its opponent's. The choice is the last axis but one."""
        return self.claims(tables, index) if self.states[index].speaker == self.seat else self.guesses(tables, index)

    def own_shapes(self) -> list[tuple[int, ...]]:
        return [
            (places, rows, nodes) if speaks else (rows, places, guesses, nodes)
            for speaks, _, places, rows, guesses, nodes in self.layout.entries[:, : EntryColumn.CLAIMS_AT].tolist()
        ]

    def by_card(self, values: NDArray[T], index: int) -> NDArray[T]:
        """Return one state's part of `values`, indexed [speaker's place, node]."""
        return self._part(values, index, EntryColumn.CARDS_AT, [EntryColumn.PLACES, EntryColumn.NODES])

    def by_node(self, values: NDArray[T], index: int) -> NDArray[T]:
        return self._part(values, index, EntryColumn.NODES_AT, [EntryColumn.NODES])

    def links(self, index: int) -> Ints:
        """Return the node that each turn leads to in the next state, indexed [row, guess, place shown, node]."""
        return self._part(
            self.layout.links,
            index,
            EntryColumn.LINKS_AT,
            [EntryColumn.ROWS, EntryColumn.GUESSES, EntryColumn.PLACES, EntryColumn.NODES],
        )

    def link(self, index: int, links: NDArray[np.integer[Any]]) -> None:
        mine = self.links(index)
        mine[:] = links
        mine[self.states[index].follows < 0] = 0
        shared = self._part(
            self.layout.shared,
            index,
            EntryColumn.FOLLOWS_AT,
            [EntryColumn.ROWS, EntryColumn.GUESSES, EntryColumn.PLACES],
        )
        shared[:] = np.where((mine == mine[..., :1]).all(axis=-1), mine[..., 0], -1)

    def link_addresses(self, index: int) -> NDArray[np.int64]:
        """Return where each entry of `links(index)` lies in the flat array."""
        links = self.links(index)
        return np.arange(links.size).reshape(links.shape) + int(self.layout.entries[index, EntryColumn.LINKS_AT])

    def new_tables(self) -> Floats:
        return np.zeros(self.cells, np.float32)

    def new_by_card(self) -> Floats:
        return np.zeros(self.layout.entries[:, EntryColumn.PLACES] @ self.nodes, np.float32)

    def new_by_node(self) -> Floats:
        return np.zeros(self.nodes.sum(), np.float32)

    def _part(self, flat: NDArray[T], index: int, start: int, axes: list[int]) -> NDArray[T]:
        entry = self.layout.entries[index]
        return flat[entry[start] : entry[start] + entry[axes].prod()].reshape(entry[axes])


def cells_at_node(state: PublicState) -> int:
    return state.answers.size + state.follows.size


def cells_of_plan(states: Sequence[PublicState], index: int) -> int:
    """Return the cells that one plan in this state takes, with the speaking points that follow it."""
    points = sum(cells_at_node(states[following]) * count for following, count in states[index].successors().items())
    return cells_at_node(states[index]) + points


def _add_speaking_points(state: PublicState, plans: int, nodes: NDArray[np.int64]) -> NDArray[Any]:
    """Give each edge out of a guessing state one new node for each plan, and return the first of each."""
    first = np.zeros(state.follows.shape, np.int64)
    for following, count in state.successors().items():
        first[state.follows == following] = nodes[following] + plans * np.arange(count)
        nodes[following] += plans * count
    return first
