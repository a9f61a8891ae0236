"""Figures from a separate implementation of the rules. Those from infinitely many games are exact."""

from collections.abc import Sequence
from math import inf, sqrt
from typing import NamedTuple

import numpy as np
import pytest

from bluffsim.sim.engine.match import Match
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.loading.loader import line_up
from tests.reference.samples import EXAMPLE_RULES

ERRORS = 4  # standard errors of the difference: about 150 checks, so a right core fails about 1% of seeds
TURNS = 25_000_000  # a row


class Figures(NamedTuple):
    variant: str
    strategy: str
    games: float
    seats: list[float]
    unfinished: float
    mean: float
    deviation: float
    drawn: float = 0.0
    last: Sequence[float] = ()


KNOWN = [
    Figures(
        *("classic:players=4", "simple"),
        *(100000, [0.2547, 0.2483, 0.24715, 0.24982], 3e-05, 535.8513, 467.434),
    ),
    Figures(
        *("multi-card:players=4", "simple"),
        *(300000, [0.25375, 0.253867, 0.24854, 0.243843], 0.0, 82.8675, 37.366),
    ),
    Figures(
        *("multi-card:players=5", "simple"),
        *(100000, [0.20167, 0.20102, 0.20032, 0.20144, 0.19555], 0.0, 118.2205, 55.252),
    ),
    Figures(
        *("passing:players=3", "simple"),
        *(300000, [0.331483, 0.329703, 0.33017], 0.008643, 1117.7967, 993.54),
    ),
    Figures(
        *("multi-card+up-down:players=4", "simple"),
        *(300000, [0.04974, 0.047283, 0.045527, 0.044783], 0.812667, 4074.8468, 1926.951),
    ),
    Figures(
        *("multi-card+miscount:players=4", "simple:slip=0.5"),
        *(300000, [0.259683, 0.24936, 0.246807, 0.24415], 0.0, 149.0376, 94.228),
    ),
    Figures(
        *("multi-card:players=4,opening_rank=A,callers=random", "simple:doubt=0,doubt_proven=0,random_lie=1"),
        *(300000, [0.295143, 0.2657, 0.236727, 0.20243], 0.0, 42.6823, 6.301),
    ),
    Figures(
        *("animal-bluff:players=5,lives=3", "random"),
        *(inf, [0.195007, 0.152954, 0.185059, 0.216858, 0.250122], 0.0, 13.5403, 0.635),
    ),
    Figures(
        *("number-bluff:players=2,lives=3", "random"),
        *(inf, [0.567901, 0.432099], 0.0, 4.1852, 0.772),
    ),
    Figures(
        *("number-bluff:players=4", "simple"),
        *(400000, [0.331225, 0.207355, 0.221242, 0.240178], 0.0, 10.4898, 0.657),
    ),
    Figures(
        *("clothing-bluff+donut-round:players=3", "simple"),
        *(400000, [0.340702, 0.312268, 0.34703], 0.0, 6.8146, 1.1),
    ),
    Figures(
        *("animal-bluff+judge:players=4", "simple"),
        *(400000, [0.322982, 0.194508, 0.21826, 0.26425], 0.0, 10.4207, 0.68),
    ),
    Figures(
        *("number-bluff+open-season+animal-activity:players=5", "simple"),
        *(400000, [0.205432, 0.17586, 0.198175, 0.213398, 0.207135], 0.0, 7.9356, 1.348),
    ),
    Figures(
        *("multi-card:lowest_rank=6", "simple"),
        *(40000, [0.27415, 0.25972, 0.24125, 0.22487], 0.0, 38.307, 12.192),
    ),
    Figures(
        *("multi-card+passing:deal=7,leftover=stock", "simple"),
        *(40000, [0.25262, 0.24782, 0.24607, 0.25348], 0.0, 134.199, 43.126),
    ),
    Figures(
        *("same-rank:all_pass=clear", "simple"),
        *(40000, [0.29107, 0.2134, 0.25143, 0.2441], 0.0, 67.415, 14.904),
    ),
    Figures(
        *("multi-card+soft_call.py", "simple"),
        *(40000, [0.2536, 0.25412, 0.2526, 0.23967], 0.0, 74.346, 35.336),
    ),
    Figures(
        *("multi-card+same_or_higher.py", "simple"),
        *(40000, [0.2769, 0.2519, 0.23683, 0.23438], 0.0, 116.21, 78.486),
    ),
    Figures(
        *("number-bluff+loser_speaks.py", "simple"),
        *(40000, [0.2562, 0.1674, 0.2636, 0.3128], 0.0, 10.544, 0.591),
    ),
    Figures(
        *("number-bluff+second_wind.py", "simple"),
        *(40000, [0.2867, 0.2126, 0.25593, 0.24477], 0.0, 12.572, 2.074),
    ),
    Figures(
        *("number-bluff+eight_turns.py", "simple"),
        *(40000, [0.17535, 0.13645, 0.19237, 0.2268], 0.0, 8.0, 0.0, 0.26903),
    ),
    Figures(
        *("multi-card:play_until=last-left,decks=1,players=4", "simple"),
        *(40000, [0.25315, 0.250125, 0.244525, 0.240525], 0.011675, 1031.466, 1056.765),
        last=[0.2466, 0.24745, 0.24455, 0.249725],
    ),
    Figures(
        *("same-rank:play_until=last-left,decks=1,players=5", "simple"),
        *(40000, [0.224875, 0.1703, 0.205325, 0.196675, 0.202825], 0.0, 165.102, 31.739),
        last=[0.192225, 0.20565, 0.19895, 0.203875, 0.1993],
    ),
]


@pytest.mark.parametrize("known", KNOWN, ids=lambda known: known.variant)
def test_known_figures(known, monkeypatch):
    monkeypatch.chdir(EXAMPLE_RULES)
    rules, games = ruleset(known.variant), min(int(TURNS / known.mean), 500_000)
    rows = Match(rules, line_up(known.strategy, rules)).play(2024, range(games))
    allowed = ERRORS * sqrt(1 / games + 1 / known.games)

    shares = np.bincount(rows.winner + 2, minlength=len(known.seats) + 2) / games
    last = (rows.places == len(known.seats)).mean(axis=1) if known.last else []
    for share, expected in zip(
        [*shares, *last], [known.drawn, known.unfinished, *known.seats, *known.last], strict=True
    ):
        either = max(share, expected)
        assert share == pytest.approx(expected, abs=allowed * sqrt(either * (1 - either)))
    assert rows.turns.mean() == pytest.approx(known.mean, abs=allowed * known.deviation)
    spread = np.std((rows.turns - rows.turns.mean()) ** 2) / (2 * known.deviation or 1)
    assert rows.turns.std() == pytest.approx(known.deviation, abs=allowed * spread + 0.0005)  # given to 3 places
