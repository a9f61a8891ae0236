"""Splits the plans that have had to answer very different beliefs about the opponent's card. `search.py` calls it."""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bluffsim.sim.games.donut.solver.cfr.infosets import Floats, Infosets, Ints, cells_of_plan
from bluffsim.sim.games.donut.solver.cfr.public_states import PublicState
from bluffsim.sim.games.donut.solver.cfr.reach import propagate_reach

MAX_SPLITS = 10_000  # in one round: each takes a little Python time
DONUT_WEIGHT = 16  # a hint about a donut decides the game, where one about a number shifts the odds of one life


class Arrivals(NamedTuple):
    """Every edge into one public state in which the seat guesses."""

    links: NDArray[np.int64]  # where in `InfosetArrays.links`
    chance: Floats
    belief: Floats  # [edge, the opponent's place]


class Split(NamedTuple):
    gain: float
    stay: NDArray[np.int64]
    leave: NDArray[np.int64]


def refine(
    infosets: Infosets, tables: Floats, extra_cells: int, finely: bool
) -> tuple[Infosets, list[NDArray[np.int64]]]:
    """Return infosets about `extra_cells` larger and, for each state, the old node that each new node comes from.

    Unless `finely`, one turn leads to the same plan from every speaking point, which the kernels do much faster.
    """
    arrivals = _arrivals(infosets, tables, finely)
    links = infosets.layout.links.copy()
    parents = [list(range(nodes)) for nodes in infosets.nodes]
    prices = {index: cells_of_plan(infosets.states, index) for index in arrivals}
    best: list[tuple[float, int, int, int, Split]] = []
    order = count()

    def consider(index: int, plan: int, edges: NDArray[np.int64]) -> None:
        if split := _split(arrivals[index], edges):
            heapq.heappush(best, (-split.gain / prices[index], next(order), index, plan, split))

    for index, arrived in arrivals.items():
        plans = links[arrived.links]
        by_plan = np.argsort(plans, kind="stable")
        for plan, edges in enumerate(np.split(by_plan, np.cumsum(np.bincount(plans))[:-1])):
            consider(index, plan, edges)
    for _ in range(MAX_SPLITS):
        if not best or extra_cells <= 0:
            break
        _, _, index, plan, split = heapq.heappop(best)
        extra_cells -= prices[index]
        links[arrivals[index].links[split.leave]] = len(parents[index])
        consider(index, plan, split.stay)
        consider(index, len(parents[index]), split.leave)
        parents[index].append(parents[index][plan])
    if not finely:
        for index in infosets.speaking:
            if infosets.goes_on[index]:
                addresses = infosets.link_addresses(index)
                links[addresses] = links[addresses[..., :1]]
    return _rebuild(infosets, links, [np.array(plans) for plans in parents])


def inherit(old: Infosets, tables: Floats, new: Infosets, parents: list[NDArray[np.int64]]) -> Floats:
    """Return tables for the refined infosets that play as the old ones did."""
    copy = new.new_tables()
    for index, nodes in enumerate(parents):
        new.claims(copy, index)[:] = old.claims(tables, index)[..., nodes]
        new.guesses(copy, index)[:] = old.guesses(tables, index)[..., nodes]
    return copy


def _arrivals(infosets: Infosets, tables: Floats, finely: bool) -> dict[int, Arrivals]:
    speaker_reach, guesser_reach = infosets.new_by_card(), infosets.new_by_node()
    propagate_reach(infosets.layout, tables, speaker_reach, guesser_reach, True)
    parts: dict[int, list[Arrivals]] = defaultdict(list)
    for index in infosets.speaking:
        if infosets.goes_on[index]:
            reach = infosets.by_card(speaker_reach, index) * infosets.by_node(guesser_reach, index)
            for following, part in _departures(infosets, tables, index, reach, finely):
                parts[following].append(part)
    arrivals = {}
    for index, edges in parts.items():
        links, chance, belief = map(np.concatenate, zip(*edges, strict=True))
        arrivals[index] = Arrivals(
            links, chance, belief @ _belief_metric(infosets.states[index], infosets.claims(tables, index))
        )
    return arrivals


def _departures(
    infosets: Infosets, tables: Floats, index: int, reach: Floats, finely: bool
) -> Iterator[tuple[int, Arrivals]]:
    state, claims, guesses = infosets.states[index], infosets.claims(tables, index), infosets.guesses(tables, index)
    addresses = infosets.link_addresses(index)
    for place in range(len(state.pool)):
        held = np.arange(len(state.pool)) != place
        follows = state.follows[:, :, place]
        for following in np.unique(follows[follows >= 0]):
            row, guess = np.nonzero(follows == following)
            belief = np.zeros((len(row), infosets.nodes[index], len(infosets.states[following].pool)), np.float32)
            belief[..., state.moved[place, held]] = guesses[row, :, guess][:, held].transpose(0, 2, 1) + 1e-9
            total = belief.sum(axis=2)
            chance = total * claims[place, row] * reach[place] / held.sum()
            belief /= total[..., None]
            if not finely:
                belief = np.einsum("wn,wnp->wp", chance + 1e-15, belief)
                belief /= belief.sum(axis=1, keepdims=True)
                chance = chance.sum(axis=1)
            yield (
                int(following),
                Arrivals(
                    addresses[row, guess, place, : None if finely else 1].ravel(),
                    chance.ravel(),
                    belief.reshape(chance.size, -1),
                ),
            )


def _belief_metric(state: PublicState, claims: Floats) -> Floats:
    """Return a matrix that maps beliefs far apart if they favour different answers to the claims that get made."""
    made = claims.mean(axis=(0, 2))
    made[len(state.claims) :] *= DONUT_WEIGHT
    same_answer = state.answers[:, :, None] == state.answers[:, None, :]
    sizes, axes = np.linalg.eigh(np.tensordot(made, same_answer, 1))
    return np.asarray(axes * np.sqrt(sizes.clip(0)), np.float32)


def _split(arrivals: Arrivals, edges: NDArray[np.int64]) -> Split | None:
    """Split the edges into one plan in two, along the direction in which their beliefs differ most."""
    chance = arrivals.chance[edges]
    total = float(chance.sum())
    if len(edges) < 2 or total < 1e-9:
        return None
    belief = arrivals.belief[edges]
    belief = belief - chance @ belief / total
    _, axes = np.linalg.eigh((belief.T * chance) @ belief)
    side = belief @ axes[:, -1]
    gain = float(chance @ np.abs(side))
    leave = side > 0
    return Split(gain, edges[~leave], edges[leave]) if gain > 1e-4 * total and 0 < leave.sum() < len(edges) else None


def _rebuild(old: Infosets, links: Ints, parents: list[NDArray[np.int64]]) -> tuple[Infosets, list[NDArray[np.int64]]]:
    new = Infosets(old.states, old.seat, [len(parents[index]) for index in old.guessing])
    for index in new.speaking:
        parents[index] = np.zeros(new.nodes[index], np.int64)
    for index, state in enumerate(new.states):
        if not new.goes_on[index]:
            continue
        inherited = links[old.link_addresses(index)][..., parents[index]]
        if state.speaker == new.seat:
            new.link(index, inherited)
        else:
            for following in state.successors():
                edges = state.follows == following
                parents[following][new.links(index)[edges]] = inherited[edges]
    return new, parents
