"""Which strategy is best, which cannot be told apart, and who beats whom."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

from bluffsim.analyses.run import MANY_UNFINISHED
from bluffsim.analyses.scheduling.tournament import habits
from bluffsim.analyses.setup import Setup
from bluffsim.analyses.stats import intervals, paired
from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.sim.engine.jobs.tally import Tally

Pair = tuple[int, int]
_NEVER = Estimate(np.nan, np.nan, np.nan)


@dataclass(frozen=True)
class Comparison:
    setup: Setup
    mixed: paired.Rounds
    challenges: Mapping[Pair, Tally]  # one of the first at a table of the second
    planned: int = 0  # games at the mixed tables
    partial: bool = False  # then a challenge may have no games yet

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
        return self.mixed.share("unfinished") or _NEVER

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
        return (1 - (self.unfinished + self.drawn) / self.games) / self.setup.ruleset.rules.players

    @cached_property
    def _labels(self) -> list[str]:
        return [record.label for record in self.setup.strategies]

    @cached_property
    def _order(self) -> list[int]:
        return sorted(range(len(self._labels)), key=lambda bot: -self.mixed.by_deal(f"wins {bot}").first)

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """Per seat taken. A rank is one more than the number of strategies shown to be better."""
        pairs = combinations(range(len(self._labels)), 2)
        apart = paired.holm({(a, b): self.mixed.p_value(f"lead {a} {b}") for a, b in pairs})
        apart |= {(b, a) for a, b in apart}
        rows = []
        for place, bot in enumerate(self._order):
            rank = 1 + sum((other, bot) in apart for other in self._order[:place])
            tied = [self._labels[other] for other in self._order if other != bot and (other, bot) not in apart]
            counts, stalls = self.mixed.by_deal(f"wins {bot}"), self.mixed.by_deal(f"unfinished {bot}").first
            rate = self.mixed.share(f"wins {bot}") or _NEVER
            drawn = self.mixed.by_deal(f"drawn {bot}").first
            rows.append((rank, self._labels[bot], *rate, counts.first, stalls, drawn, counts.second, tied))
        columns = ["rank", "strategy", "win_rate", "low", "high", "wins", "unfinished", "drawn", "seats", "tied_with"]
        return self._table(rows, columns)

    @cached_property
    def _edges(self) -> dict[Pair, int]:
        """Where the games show it: 1 if the lone strategy wins more than its fair share, and -1 if less."""
        edges = {pair: tally.moments("edge") for pair, tally in self.challenges.items()}
        shown = paired.holm({pair: paired.p_value(moments) for pair, moments in edges.items()})
        return {pair: 1 if edges[pair].first > edges[pair].second else -1 for pair in shown}

    @cached_property
    def matchups(self) -> pd.DataFrame:
        """One of `strategy` at a table of `against`."""
        rows = []
        for pair in ((a, b) for a in self._order for b in self._order if a != b):
            wins, stalls, drawn = (self.challenges[pair].moments(name) for name in ("wins", "unfinished", "drawn"))
            unwon = stalls.first + drawn.first
            fair = (1 - unwon / wins.second) / self.setup.ruleset.rules.players if wins.second else np.nan
            verdict = ("unclear", "gains", "loses")[self._edges.get(pair, 0)]
            names = (self._labels[bot] for bot in pair)
            rows.append(
                (*names, *(intervals.share(wins) or _NEVER), fair, verdict, stalls.first, drawn.first, wins.second)
            )
        columns = ["strategy", "against", "win_rate", "low", "high", "fair_share", "verdict", "unfinished", "drawn"]
        return self._table(rows, [*columns, "games"])

    @cached_property
    def stalling(self) -> pd.DataFrame:
        return self.matchups[self.matchups["unfinished"] > MANY_UNFINISHED * self.matchups["games"]]

    @cached_property
    def matrix(self) -> pd.DataFrame:
        """The win rates of `matchups`, in the order of the ranking."""
        names = self.ranking["strategy"].tolist()
        square = self.matchups.pivot(index="strategy", columns="against", values="win_rate")
        return square.reindex(index=names, columns=names)

    @cached_property
    def mutual(self) -> list[list[str]]:
        """Pairs of which each gains at the other's table: it pays to be the odd one out."""
        pairs = [(a, b) for a, b in combinations(self._order, 2) if self._gains(a, b) and self._gains(b, a)]
        return [[self._labels[bot] for bot in pair] for pair in pairs]

    @cached_property
    def cycles(self) -> list[list[str]]:
        """Each beats the next, and the last the first. To beat is to gain at its table, unless that is mutual."""
        places = {bot: place for place, bot in enumerate(self._order)}
        beats = [(places[a], places[b]) for a, b in self._edges if self._gains(a, b) and not self._gains(b, a)]
        return [[self._labels[self._order[place]] for place in cycle] for cycle in shortest_cycles(beats)]

    def _gains(self, bot: int, field: int) -> bool:
        return self._edges.get((bot, field)) == 1

    @cached_property
    def rates(self) -> pd.DataFrame:
        """How each plays at the mixed tables. What never came up has no rate."""
        rows = []
        for bot in self._order:
            for rate in habits(self.setup.ruleset):
                counts, estimate = self.mixed.by_deal(f"{rate.name} {bot}"), self.mixed.share(f"{rate.name} {bot}")
                rows.append((self._labels[bot], rate.name, rate.label, *counts[1:3], *(estimate or _NEVER)))
        return pd.DataFrame(rows, columns=["strategy", "measure", "label", "count", "of", "rate", "low", "high"])


def shortest_cycles(arrows: Collection[Pair]) -> list[tuple[int, ...]]:
    """For each arrow that lies on a cycle, a shortest such cycle, starting from its lowest number."""
    found, ordered = set(), sorted(arrows)
    for last, first in ordered:
        paths: dict[int, tuple[int, ...]] = {first: (first,)}
        reached = [first]
        for here in reached:
            for there in (b for a, b in ordered if a == here and b not in paths):
                paths[there] = (*paths[here], there)
                reached.append(there)
        if cycle := paths.get(last):
            start = cycle.index(min(cycle))
            found.add(cycle[start:] + cycle[:start])
    return sorted(found, key=lambda cycle: (len(cycle), cycle))
