"""The figures that a game gives each seat beside its win: being last, its place, and the user's own measures.

Each is a ratio of two sums. `run` calls `observe_games`, and `compare` adds up the `ratios` of each deal and then
calls `observe`. `SeatFigures` reads the estimates back: for a seat, a strategy, a strategy in one seat, or the table.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import prod
from operator import mul
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bluffsim.analyses.setup import Setup
from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.analyses.stats.paired import Rounds
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.batch.rows import MEASURE_SCALE, Column, GameRows
from bluffsim.sim.engine.jobs.moments import Columns, Moments, exact_moments, moments_of
from bluffsim.sim.engine.jobs.tally import Tally

WIN_RATE, LAST, MEAN_PLACE, OPTIONS = "win_rate", "last", "mean_place", "options"
MEASURE_PREFIX = "measure_"  # before a user's name for a measure, so that it can never be one of ours
NO_ESTIMATE = Estimate(np.nan, np.nan, np.nan)

_PLACE_COLUMNS = ["last", "last_rate", "last_low", "last_high", "mean_place", "mean_place_low", "mean_place_high"]
_RANKED = "games with ranked losers"
_NOT_FLAGS = "sums that flags cannot give: "
_LARGEST_SUMMED = 2**48  # many thousands of these still add up within 64 bits

Ratio = tuple[NDArray[Any], NDArray[Any]]  # its numerators and denominators, by seat and game


class Scope(NamedTuple):
    """Whose figure it is, by indexes from 0. With neither, it is the whole table's."""

    strategy: int | None = None
    seat: int | None = None

    def key(self, figure: str) -> str:
        """Return the name under which a tally keeps the figure."""
        whose = [f"{kind} {index}" for kind, index in zip(self._fields, self, strict=True) if index is not None]
        return f"{' '.join(whose) or 'table'}: {figure}"


def own_measures(ruleset: Ruleset) -> dict[str, str]:
    """Return the user's name for each measure of a game file or rule file, keyed by its name in our tables."""
    return {MEASURE_PREFIX + name: name for name in ruleset.rules.measures}


def figures_of(ruleset: Ruleset) -> list[str]:
    """Return the names of the figures that these rules give each seat."""
    return [*([LAST, MEAN_PLACE] if ruleset.rules.has_places else []), *own_measures(ruleset)]


def has_options(ruleset: Ruleset) -> bool:
    """Return whether these rules count choices and their options."""
    return OPTIONS in ruleset.counters


def ratios(rows: GameRows, tally: Tally) -> dict[str, Ratio]:
    """Return each figure's terms. Note in the tally whether games rank their losers, and which measures are flags.

    A measure has one more row than there are seats, for the values that name no seat.
    """
    return ({} if rows.places is None else _place_ratios(rows.places, tally)) | _measure_ratios(rows, tally)


def observe_games(tally: Tally, rows: GameRows, scopes: Mapping[Scope, Sequence[int]]) -> None:
    """Add each figure's moments over independent games to the tally, given the seats that make up each scope."""
    observe(tally, _measure_ratios(rows, tally), scopes)
    if rows.places is None:
        return
    rankings, games = _distinct(rows.places)  # which are few, and so quicker to work on than the games
    members = np.array([[seat in seats for seat in range(len(rankings))] for seats in scopes.values()], np.int64)
    for figure, (part, whole) in _place_ratios(rankings, tally, games).items():
        a, b = members @ part, members @ whole
        moments = np.array([np.ones_like(a), a, b, a * a, a * b, b * b]) @ games
        for scope, of_scope in zip(scopes, moments.T.tolist(), strict=True):
            tally.add(scope.key(figure), of_scope)


def _distinct(places: Column) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return a column for each distinct ranking of the seats, and the number of games that ended with it."""
    shape = (len(places) + 1,) * len(places)
    codes: NDArray[Any] = np.zeros(places.shape[1], np.int32 if prod(shape) < 2**31 else np.int64)
    for of_seat, size in zip(places, shape, strict=True):
        codes *= size
        codes += of_seat
    distinct, games = np.unique(codes, return_counts=True)
    return np.array(np.unravel_index(distinct, shape)), games


def _place_ratios(places: NDArray[Any], tally: Tally, games: Any = 1) -> dict[str, Ratio]:
    """Return the terms of places, and count the games that rank their losers. A column stands for `games` games."""
    places, seats = places.astype(np.int8), len(places)
    sharing = (places[:, None] == places).view(np.int8).sum(axis=1, dtype=np.int8)
    has_place = (places[0] > 0).view(np.int8)
    tally.add(_RANKED, [np.sum(games * (places.max(axis=0) > (places == 1).sum(axis=0, dtype=np.int8) + 1))])
    # A mean place is a share of the way from first to last, in half places, since seats may share one.
    behind, way = (2 * places + sharing - 3) * has_place, has_place * (2 * seats - 2)
    return {
        # Seats that share have the best place that they cover, so none of them is last.
        LAST: (places == seats, np.broadcast_to(np.int32(1), places.shape)),
        MEAN_PLACE: (behind.astype(np.int32), np.broadcast_to(way.astype(np.int32), places.shape)),
    }


def _measure_ratios(rows: GameRows, tally: Tally) -> dict[str, Ratio]:
    terms: dict[str, Ratio] = {}
    for name, (sums, counts) in rows.measures.items():
        not_flags = sum(map(_count_not_flags, sums, counts))  # a row at a time stays in the processor's cache
        tally.add(_NOT_FLAGS + MEASURE_PREFIX + name, [not_flags])
        terms[MEASURE_PREFIX + name] = sums.astype(object) if _largest(sums) > _LARGEST_SUMMED else sums, counts
    return terms


def _count_not_flags(sums: NDArray[np.int64], counts: NDArray[np.int64]) -> int:
    wholes = sums // MEASURE_SCALE
    return int(np.count_nonzero((wholes < 0) | (wholes > counts) | (wholes * MEASURE_SCALE != sums)))


def _largest(numbers: NDArray[Any]) -> int:
    return max(int(numbers.max()), -int(numbers.min()))


def observe(tally: Tally, terms: Mapping[str, Ratio], scopes: Mapping[Scope, Sequence[int]]) -> None:
    """Add each figure's moments to the tally, given the rows of its terms that make up each scope."""
    groups = list(dict.fromkeys(map(tuple, scopes.values())))  # scopes of the same rows share their moments
    for figure, (part, whole) in terms.items():
        if figure.startswith(MEASURE_PREFIX):
            of_table, *moments = _moments_of_measure(part, whole, [range(len(part)), *groups])
            tally.add(Scope().key(figure), of_table)
        else:
            moments = moments_of(_pairs(part, whole, groups))
        by_rows = dict(zip(groups, moments, strict=True))
        for scope, rows in scopes.items():
            tally.add(scope.key(figure), by_rows[tuple(rows)])


def _pairs(part: Any, whole: Any, groups: Sequence[Sequence[int]]) -> list[tuple[Columns, Columns]]:
    return [([part[row] for row in rows], [whole[row] for row in rows]) for rows in groups]


def _moments_of_measure(sums: NDArray[Any], counts: NDArray[Any], groups: Sequence[Sequence[int]]) -> list[Moments]:
    """Return each group's moments. Most measures are whole numbers, and those are far quicker without their scale."""
    if _largest(sums) < 2**31 * MEASURE_SCALE and _largest(counts) < 2**31:
        wholes = [(row // MEASURE_SCALE).astype(np.int32) for row in sums]
        if all(np.array_equal(each * np.int64(MEASURE_SCALE), row) for each, row in zip(wholes, sums, strict=True)):
            scales = 1, MEASURE_SCALE, 1, MEASURE_SCALE**2, MEASURE_SCALE, 1
            unscaled = moments_of(_pairs(wholes, [row.astype(np.int32) for row in counts], groups))
            return [Moments(*map(mul, each, scales)) for each in unscaled]
    return [exact_moments(*pair) for pair in _pairs(sums, counts, groups)]


@dataclass(frozen=True)
class SeatFigures:
    setup: Setup
    rounds: Rounds

    def estimate(self, figure: str, scope: Scope) -> Estimate | None:
        """Return a figure, or None if it never came up or the tallies do not hold it."""
        if figure.startswith(MEASURE_PREFIX) or figure == OPTIONS:
            scale = 1 if figure == OPTIONS else MEASURE_SCALE
            return self.rounds.mean(scope.key(figure), scale, not self._ever(_NOT_FLAGS + figure))
        share = self.rounds.share(scope.key(figure))
        if share and figure == MEAN_PLACE:
            return Estimate(*(1 + end for end in share.scaled(self.setup.ruleset.rules.players - 1)))
        return share

    def _counts(self, figure: str, scope: Scope) -> tuple[int, int]:
        return self.rounds.by_deal(scope.key(figure))[1:3]

    @property
    def options(self) -> Estimate | None:
        """The mean number of options in a choice that has more than one."""
        return self.estimate(OPTIONS, Scope())

    @property
    def has_places(self) -> bool:
        """Whether places were counted. A result of an earlier release may lack them though its rules have them."""
        return any(_RANKED in tally.sums for tally in self.rounds.tallies)

    @property
    def ranks_losers(self) -> bool:
        """Whether places say more than who won: in some game, one loser did better than another."""
        return self._ever(_RANKED)

    def _ever(self, name: str) -> bool:
        return any(sum(tally.sums.get(name, ())) for tally in self.rounds.tallies)

    def times_last(self, scope: Scope) -> int:
        return self._counts(LAST, scope)[0]

    def with_places(self, table: pd.DataFrame, scopes: Iterable[Scope]) -> pd.DataFrame:
        """Return a table that has a row for each scope, with the columns of places added if there are any."""
        if not self.has_places:
            return table
        rows = [
            (
                self.times_last(scope),
                *(n for name in (LAST, MEAN_PLACE) for n in self.estimate(name, scope) or NO_ESTIMATE),
            )
            for scope in scopes
        ]
        return table.join(pd.DataFrame(rows, columns=_PLACE_COLUMNS))

    def by_seat(self, strategies: Iterable[int]) -> pd.DataFrame:
        """Return a row for each of these strategies in each seat that it took."""
        every = (Scope(strategy, seat) for strategy in strategies for seat in range(self.setup.ruleset.rules.players))
        rates = {scope: rate for scope in every if (rate := self.estimate(WIN_RATE, scope))}
        rows = [
            (*self._names(scope)[::-1], *self._counts(WIN_RATE, scope)[::-1], *rate) for scope, rate in rates.items()
        ]
        columns = ["strategy", "seat", "games", "wins", "win_rate", "low", "high"]
        return self.with_places(pd.DataFrame(rows, columns=columns), rates)

    def _names(self, scope: Scope) -> tuple[int | None, str | None]:
        """Return a scope's seat, from 1, and its strategy's label."""
        strategy, seat = scope
        return None if seat is None else seat + 1, None if strategy is None else self.setup.strategies[strategy].label

    def _estimates(self, figure: str, scopes: Iterable[Scope]) -> Iterator[tuple[Scope, Estimate]]:
        """Yield the figure for each scope that has it. A measure starts with the whole table's, which may be NaN."""
        if figure.startswith(MEASURE_PREFIX):
            yield Scope(), self.estimate(figure, Scope()) or NO_ESTIMATE
        yield from ((scope, estimate) for scope in scopes if (estimate := self.estimate(figure, scope)))

    def measures(self, scopes: Sequence[Scope]) -> pd.DataFrame:
        """Return the mean of each of the user's measures: for the table, and for those scopes that recorded it."""
        rows = []
        for figure, name in own_measures(self.setup.ruleset).items():
            for scope, estimate in self._estimates(figure, scopes):
                total, count = self._counts(figure, scope)
                rows.append((name, *self._names(scope), total / MEASURE_SCALE, count, *estimate))
        columns = ["measure", "seat", "strategy", "sum", "count", "mean", "low", "high"]
        return pd.DataFrame(rows, columns=columns).astype({"seat": "Int64"})

    def rows(self, scopes: Sequence[Scope]) -> list[tuple[Any, ...]]:
        """Return every figure as a row of a tidy table: its name, seat, strategy, value and interval."""
        return [
            (figure, *self._names(scope), *estimate)
            for figure in figures_of(self.setup.ruleset)
            for scope, estimate in self._estimates(figure, scopes)
        ]
