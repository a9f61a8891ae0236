"""Gives a book more plans where one plan has had to answer very different beliefs about the opponent's card."""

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
    """Every way into one guessing situation."""

    links: NDArray[np.int64]  # where in `InfosetArrays.links`
    chance: Floats
    belief: Floats  # [way, the opponent's place]


class Split(NamedTuple):
    gain: float
    stay: NDArray[np.int64]
    leave: NDArray[np.int64]


def refine(
    infosets: Infosets, tables: Floats, extra_cells: int, finely: bool
) -> tuple[Infosets, list[NDArray[np.int64]]]:
    """A book about `extra_cells` larger, and for each situation the old node that each new node descends from.

    Unless `finely`, one turn leads to the same plan from every speaking point, which the kernels do much faster.
    """
    arrivals = _arrivals(infosets, tables, finely)
    links = infosets.layout.links.copy()
    parents = [list(range(nodes)) for nodes in infosets.nodes]
    prices = {at: cells_of_plan(infosets.states, at) for at in arrivals}
    best: list[tuple[float, int, int, int, Split]] = []
    order = count()

    def consider(at: int, plan: int, ways: NDArray[np.int64]) -> None:
        if split := _split(arrivals[at], ways):
            heapq.heappush(best, (-split.gain / prices[at], next(order), at, plan, split))

    for at, arrived in arrivals.items():
        plans = links[arrived.links]
        by_plan = np.argsort(plans, kind="stable")
        for plan, ways in enumerate(np.split(by_plan, np.cumsum(np.bincount(plans))[:-1])):
            consider(at, plan, ways)
    for _ in range(MAX_SPLITS):
        if not best or extra_cells <= 0:
            break
        _, _, at, plan, split = heapq.heappop(best)
        extra_cells -= prices[at]
        links[arrivals[at].links[split.leave]] = len(parents[at])
        consider(at, plan, split.stay)
        consider(at, len(parents[at]), split.leave)
        parents[at].append(parents[at][plan])
    if not finely:
        for at in infosets.speaking:
            if infosets.goes_on[at]:
                addresses = infosets.link_addresses(at)
                links[addresses] = links[addresses[..., :1]]
    return _rebuild(infosets, links, [np.array(plans) for plans in parents])


def inherit(old: Infosets, tables: Floats, new: Infosets, parents: list[NDArray[np.int64]]) -> Floats:
    """Tables for the refined book that play as the old ones did."""
    copy = new.new_tables()
    for at, nodes in enumerate(parents):
        new.claims(copy, at)[:] = old.claims(tables, at)[..., nodes]
        new.guesses(copy, at)[:] = old.guesses(tables, at)[..., nodes]
    return copy


def _arrivals(infosets: Infosets, tables: Floats, finely: bool) -> dict[int, Arrivals]:
    speaker_reach, guesser_reach = infosets.new_by_card(), infosets.new_by_node()
    propagate_reach(infosets.layout, tables, speaker_reach, guesser_reach, True)
    parts: dict[int, list[Arrivals]] = defaultdict(list)
    for at in infosets.speaking:
        if infosets.goes_on[at]:
            reach = infosets.by_card(speaker_reach, at) * infosets.by_node(guesser_reach, at)
            for following, part in _departures(infosets, tables, at, reach, finely):
                parts[following].append(part)
    arrivals = {}
    for at, ways in parts.items():
        links, chance, belief = map(np.concatenate, zip(*ways, strict=True))
        arrivals[at] = Arrivals(links, chance, belief @ _bearing(infosets.states[at], infosets.claims(tables, at)))
    return arrivals


def _departures(
    infosets: Infosets, tables: Floats, at: int, reach: Floats, finely: bool
) -> Iterator[tuple[int, Arrivals]]:
    state, claims, guesses = infosets.states[at], infosets.claims(tables, at), infosets.guesses(tables, at)
    addresses = infosets.link_addresses(at)
    for place in range(len(state.pool)):
        held = np.arange(len(state.pool)) != place
        follows = state.follows[:, :, place]
        for following in np.unique(follows[follows >= 0]):
            row, guess = np.nonzero(follows == following)
            belief = np.zeros((len(row), infosets.nodes[at], len(infosets.states[following].pool)), np.float32)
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


def _bearing(state: PublicState, claims: Floats) -> Floats:
    """Maps beliefs so that two lie far apart if they favour different answers to the claims that get made."""
    made = claims.mean(axis=(0, 2))
    made[len(state.claims) :] *= DONUT_WEIGHT
    same_answer = state.answers[:, :, None] == state.answers[:, None, :]
    sizes, axes = np.linalg.eigh(np.tensordot(made, same_answer, 1))
    return np.asarray(axes * np.sqrt(sizes.clip(0)), np.float32)


def _split(arrivals: Arrivals, ways: NDArray[np.int64]) -> Split | None:
    """Cuts the ways into one plan in two, across the direction in which their beliefs differ most."""
    chance = arrivals.chance[ways]
    total = float(chance.sum())
    if len(ways) < 2 or total < 1e-9:
        return None
    belief = arrivals.belief[ways]
    belief = belief - chance @ belief / total
    _, axes = np.linalg.eigh((belief.T * chance) @ belief)
    side = belief @ axes[:, -1]
    gain = float(chance @ np.abs(side))
    leave = side > 0
    return Split(gain, ways[~leave], ways[leave]) if gain > 1e-4 * total and 0 < leave.sum() < len(ways) else None


def _rebuild(old: Infosets, links: Ints, parents: list[NDArray[np.int64]]) -> tuple[Infosets, list[NDArray[np.int64]]]:
    new = Infosets(old.states, old.seat, [len(parents[at]) for at in old.guessing])
    for at in new.speaking:
        parents[at] = np.zeros(new.nodes[at], np.int64)
    for at, state in enumerate(new.states):
        if not new.goes_on[at]:
            continue
        inherited = links[old.link_addresses(at)][..., parents[at]]
        if state.speaker == new.seat:
            new.link(at, inherited)
        else:
            for following in state.successors():
                ways = state.follows == following
                parents[following][new.links(at)[ways]] = inherited[ways]
    return new, parents
