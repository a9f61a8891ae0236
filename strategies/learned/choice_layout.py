"""`ChoiceLayout`: how the facts and the options of a game's or a rule's own choice become a network's features.

`pilot.py` fits the layouts to some games. A player is saved with its own, so how they are fitted may change freely, but
what a layout means may not. `sim/engine/choices/network_entry.py` writes the features.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import Annotated, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from bluffsim.sim.engine.choices.buffer import LARGEST_NUMBER, MAX_FACTS, OPTIONS_SLOT
from bluffsim.sim.engine.choices.network_entry import (
    AMOUNT,
    COUNTS,
    FIRST_ACTION,
    LENGTH,
    ONE_HOT,
    SEAT,
    STEP,
    STEP_FEATURES,
    ChoiceNet,
)
from bluffsim.sim.engine.policy.obs_buffer import ACTIONS
from bluffsim.sim.engine.policy.rollout_buffer import MAX_ROW_WORDS

_Edge = Annotated[float, Field(ge=-LARGEST_NUMBER, le=LARGEST_NUMBER)]
_Items = Annotated[int, Field(ge=0, le=8 * MAX_ROW_WORDS)]


class FactLayout(BaseModel):
    """The features of one fact, or of the options. A number or a flag counts as a list of one item."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    edges: Annotated[tuple[_Edge, ...], Field(min_length=1, max_length=ACTIONS)]  # the lowest number of each bucket
    unit: Annotated[float, Field(ge=1e-30)]  # one step of an amount, counted from the first edge
    is_counted: bool  # whether its length, and the number of its items in each bucket, are features
    amounts: _Items  # how many of its last items are each given as one feature
    one_hots: _Items  # and how many as a flag for each bucket

    @model_validator(mode="after")
    def _edges_rise(self) -> Self:
        if any(low >= high for low, high in pairwise(self.edges)):
            raise ValueError("the edges must rise")
        return self


class ChoiceLayout(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    options: FactLayout  # each of its buckets is an action
    facts: Annotated[dict[str, FactLayout], Field(max_length=MAX_FACTS)]

    @model_validator(mode="after")
    def _options_are_whole(self) -> Self:
        if not all(edge.is_integer() for edge in self.options.edges):
            raise ValueError("the options' edges must be whole numbers")
        return self

    @property
    def slots(self) -> dict[int, FactLayout]:
        return {slot: self.facts[name] for slot, name in enumerate(sorted(self.facts))} | {OPTIONS_SLOT: self.options}

    def readings(self, players: int) -> Iterator[tuple[int, int, int, int]]:
        """Yield the kind, slot, item and width of each reading. The most telling come first, for the critic."""
        slots = self.slots
        yield SEAT, 0, 0, players
        for item in range(max(1, *(max(fact.amounts, fact.one_hots) for fact in slots.values()))):
            yield from ((AMOUNT, slot, item, 1) for slot, fact in slots.items() if item < fact.amounts)
            for slot, fact in slots.items():
                if item < fact.one_hots:
                    yield ONE_HOT, slot, item, len(fact.edges)
                if fact.is_counted and not item:
                    yield LENGTH, slot, 0, 1
                    if len(fact.edges) > 1:
                        yield COUNTS, slot, 0, len(fact.edges)
        yield STEP, 0, 0, STEP_FEATURES
        if len(self.options.edges) == ACTIONS:  # with fewer, an expected option needs no second step
            yield FIRST_ACTION, 0, 0, ACTIONS

    def row_words(self, players: int) -> int:
        return -(-sum(width for *_, width in self.readings(players)) // 8)


def choice_nets(layouts: Mapping[str, ChoiceLayout], players: int, view_words: int) -> list[ChoiceNet]:
    """Return a network for each layout, with everything but its weights. Its row starts with `view_words`."""
    header = -(-len(layouts) // 8)
    wanted = [1 + layout.row_words(players) for layout in layouts.values()]
    parts = _shortened(wanted, (MAX_ROW_WORDS - header) // players)
    nets = [_net(layout, players, view_words) for layout in layouts.values()]
    for net, start, words in zip(nets, accumulate(parts, initial=0), parts, strict=False):
        net.critic_header_words, net.critic_seat_words = header, sum(parts)
        net.critic_part_start, net.critic_part_words = start, words
    return nets


def _net(layout: ChoiceLayout, players: int, view_words: int) -> ChoiceNet:
    net, at = ChoiceNet(), 8 * view_words
    net.view_words = view_words
    for *reading, width in layout.readings(players):
        np.asarray(net.readings)[net.reading_count] = *reading, at
        net.reading_count, at = net.reading_count + 1, at + width
    for slot, fact in layout.slots.items():
        np.asarray(net.edges)[slot, : len(fact.edges)] = fact.edges
        net.buckets[slot], net.unit[slot] = len(fact.edges), fact.unit
    return net


def _shortened(lengths: Sequence[int], total: int) -> list[int]:
    """Return the lengths with the longest cut down, so that they add up to `total` at most."""
    longest = next(most for most in range(total, -1, -1) if sum(min(each, most) for each in lengths) <= total)
    return [min(each, longest) for each in lengths]
