"""The figures of `compare`: which strategy is best, which cannot be told apart, and who beats whom.

`execution/compare.py` builds a `Comparison` from a tournament's tallies, and `reports/results/compare.py` presents it.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

from bluffsim.analyses.run import MANY_UNFINISHED
from bluffsim.analyses.scheduling.tournament import habits
from bluffsim.analyses.seat_figures import NO_ESTIMATE, Scope, SeatFigures
from bluffsim.analyses.setup import Setup
from bluffsim.analyses.stats import intervals, paired
from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.sim.engine.jobs.tally import Tally

Pair = tuple[int, int]


@dataclass(frozen=True)
class Comparison:
    """The tallies of a tournament, and the tables made from them. A strategy is known by its index in `setup`."""

    setup: Setup
    mixed: paired.Rounds
    challenges: Mapping[Pair, Tally]  # for (a, b): one seat of strategy a at a table of strategy b
    planned: int = 0  # games at the mixed tables
    partial: bool = False  # if so, a challenge may have no games yet

    @property
    def games(self) -> int:
        return self.mixed.by_deal("unfinished").second

    @property
    def deals(self) -> int:
        return self.mixed.by_deal("unfinished").units

    @property
    def matrix_games(self) -> int:
        return sum(tally.moments("wins").second for tally in self.challenges.values())

    @property
    def unfinished(self) -> int:
        return self.mixed.by_deal("unfinished").first

    @property
    def unfinished_share(self) -> Estimate:
        return self.mixed.share("unfinished") or NO_ESTIMATE

    @property
    def many_unfinished(self) -> bool:
        return self.unfinished_share.value > MANY_UNFINISHED

    @property
    def drawn(self) -> int:
        return self.mixed.by_deal("drawn").first

    @property
    def drawn_share(self) -> Estimate:
        return self.mixed.share("drawn") or intervals.wilson(0, self.deals)

    def _table(self, rows: Sequence[tuple[object, ...]], columns: list[str]) -> pd.DataFrame:
        table = pd.DataFrame(rows, columns=columns)
        return table if self.setup.ruleset.can_draw else table.drop(columns="drawn")

    @property
    def fair_share(self) -> float:
        """The win rate of one seat if all wins were shared equally."""
        wins = sum(self.mixed.by_deal(f"wins {bot}").first for bot in self._order)
        return (1 - (self.games - wins) / self.games) / self.setup.ruleset.rules.players

    @property
    def figures(self) -> SeatFigures:
        return SeatFigures(self.setup, self.mixed)

    @property
    def scopes(self) -> list[Scope]:
        """Each strategy, in the order of the ranking."""
        return list(map(Scope, self._order))

    @cached_property
    def by_seat(self) -> pd.DataFrame:
        """A row for each strategy in each seat, at the mixed tables."""
        return self.figures.by_seat(self._order)

    @cached_property
    def _labels(self) -> list[str]:
        return [record.label for record in self.setup.strategies]

    @cached_property
    def _order(self) -> list[int]:
        """The strategies' indexes, with the most wins first."""
        return sorted(range(len(self._labels)), key=lambda bot: -self.mixed.by_deal(f"wins {bot}").first)

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """A row for each strategy, with its win rate per seat taken at the mixed tables.

        Its rank is one more than the number of strategies that are shown to be better.
        """
        pairs = combinations(range(len(self._labels)), 2)
        differing = paired.holm({(a, b): self.mixed.p_value(f"lead {a} {b}") for a, b in pairs})
        differing |= {(b, a) for a, b in differing}
        rows = []
        for place, bot in enumerate(self._order):
            rank = 1 + sum((other, bot) in differing for other in self._order[:place])
            tied = [self._labels[other] for other in self._order if other != bot and (other, bot) not in differing]
            counts, unfinished = self.mixed.by_deal(f"wins {bot}"), self.mixed.by_deal(f"unfinished {bot}").first
            rate = self.mixed.share(f"wins {bot}") or NO_ESTIMATE
            drawn = self.mixed.by_deal(f"drawn {bot}").first
            rows.append((rank, self._labels[bot], *rate, counts.first, unfinished, drawn, counts.second, tied))
        columns = ["rank", "strategy", "win_rate", "low", "high", "wins", "unfinished", "drawn", "seats", "tied_with"]
        return self.figures.with_places(self._table(rows, columns), self.scopes)

    @cached_property
    def _signs(self) -> dict[Pair, int]:
        """For each significant challenge, 1 if the lone strategy wins more than its fair share and -1 if less."""
        edges = {pair: tally.moments("edge") for pair, tally in self.challenges.items()}
        significant = paired.holm({pair: paired.p_value(moments) for pair, moments in edges.items()})
        return {pair: 1 if edges[pair].first > edges[pair].second else -1 for pair in significant}

    @cached_property
    def matchups(self) -> pd.DataFrame:
        """A row for each ordered pair, with the win rate of one seat of `strategy` at a table of `against`."""
        rows = []
        for pair in ((a, b) for a in self._order for b in self._order if a != b):
            wins, unfinished, drawn = (self.challenges[pair].moments(name) for name in ("wins", "unfinished", "drawn"))
            unwon = wins.second - self.challenges[pair].moments("edge").second  # negative if many games are shared
            fair = (1 - unwon / wins.second) / self.setup.ruleset.rules.players if wins.second else np.nan
            verdict = ("unclear", "gains", "loses")[self._signs.get(pair, 0)]
            names = (self._labels[bot] for bot in pair)
            rows.append(
                (
                    *names,
                    *(intervals.share(wins) or NO_ESTIMATE),
                    fair,
                    verdict,
                    unfinished.first,
                    drawn.first,
                    wins.second,
                )
            )
        columns = ["strategy", "against", "win_rate", "low", "high", "fair_share", "verdict", "unfinished", "drawn"]
        return self._table(rows, [*columns, "games"])

    @cached_property
    def stalling(self) -> pd.DataFrame:
        """The rows of `matchups` in which many games are unfinished."""
        return self.matchups[self.matchups["unfinished"] > MANY_UNFINISHED * self.matchups["games"]]

    @cached_property
    def matrix(self) -> pd.DataFrame:
        """The win rates of `matchups` as a square table, in the order of the ranking."""
        names = self.ranking["strategy"].tolist()
        square = self.matchups.pivot(index="strategy", columns="against", values="win_rate")
        return square.reindex(index=names, columns=names)

    @cached_property
    def mutual(self) -> list[list[str]]:
        """The pairs of strategies in which each gains at the other's table, so that it pays to be the odd one out."""
        pairs = [(a, b) for a, b in combinations(self._order, 2) if self._gains(a, b) and self._gains(b, a)]
        return [[self._labels[bot] for bot in pair] for pair in pairs]

    @cached_property
    def cycles(self) -> list[list[str]]:
        """The cycles in which each strategy beats the next, and the last beats the first.

        One beats another if it gains at the other's table, and the other does not gain at its table.
        """
        places = {bot: place for place, bot in enumerate(self._order)}
        beats = [(places[a], places[b]) for a, b in self._signs if self._gains(a, b) and not self._gains(b, a)]
        return [[self._labels[self._order[place]] for place in cycle] for cycle in shortest_cycles(beats)]

    def _gains(self, bot: int, opponent: int) -> bool:
        return self._signs.get((bot, opponent)) == 1

    @cached_property
    def rates(self) -> pd.DataFrame:
        """Each strategy's behaviour statistics at the mixed tables. A situation that never came up has a NaN rate."""
        rows = []
        for bot in self._order:
            for rate in habits(self.setup.ruleset):
                counts, estimate = self.mixed.by_deal(f"{rate.name} {bot}"), self.mixed.share(f"{rate.name} {bot}")
                rows.append((self._labels[bot], rate.name, rate.label, *counts[1:3], *(estimate or NO_ESTIMATE)))
        return pd.DataFrame(rows, columns=["strategy", "measure", "label", "count", "of", "rate", "low", "high"])


def shortest_cycles(edges: Collection[Pair]) -> list[tuple[int, ...]]:
    """Return a shortest cycle through each edge of a directed graph that has one, starting at its lowest node."""
    cycles, ordered = set(), sorted(edges)
    for last, first in ordered:
        paths: dict[int, tuple[int, ...]] = {first: (first,)}
        queue = [first]
        for node in queue:
            for successor in (b for a, b in ordered if a == node and b not in paths):
                paths[successor] = (*paths[node], successor)
                queue.append(successor)
        if cycle := paths.get(last):
            start = cycle.index(min(cycle))
            cycles.add(cycle[start:] + cycle[:start])
    return sorted(cycles, key=lambda cycle: (len(cycle), cycle))
