"""The figures of `sweep`, which varies one or two settings or parameters over a grid of values.

Each point is a `Case` of the balance report, and all play the same deals. `bluffsim.sweep` builds a `Sweep`,
`execution/sweep.py` plays it, and `reports/results/sweep.py` presents it.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import log, prod
from typing import Any

import pandas as pd

from bluffsim.analyses import seat_figures, sweep_measures
from bluffsim.analyses.balance import measures
from bluffsim.analyses.balance.case import Case, WorkItem
from bluffsim.analyses.rule_use import unused_rules, warning_about
from bluffsim.analyses.stats.intervals import Estimate, apart
from bluffsim.analyses.stats.verdicts import Evidence, verdicts
from bluffsim.analyses.sweep_axes import Axis
from bluffsim.analyses.sweep_grid import Point, SweepGrid
from bluffsim.analyses.sweep_measures import LAST_LEAD, PERSONAL
from bluffsim.sim.core.variant_like import VariantLike
from bluffsim.sim.errors import InputError
from bluffsim.sim.util.parsing import match_choice, parse_bool
from bluffsim.sim.util.text import counted, join_words, quoted, suggest
from bluffsim.sim.variant_loader import resolve_variant
from bluffsim.strategies.loading.strategy_like import StrategyLike

MAX_POINTS, MAX_GAMES = 1000, 10**11
_MAX_NAMED = 4  # points in a warning
_NEED_WINS = ("seat_lead", LAST_LEAD, *PERSONAL, "bluffing", "calling")  # the measures that need games to be won
# The measures that a sweep may open with. To compare their changes, a rate's 5 points count as much as a length's 25%.
_HEADLINES = ("seat_lead", LAST_LEAD, "unfinished", "drawn", "minutes_median", "skill", "bluffing", "calling")
_RATE_STEP, _LENGTH_STEP = 0.05, 1.25


@dataclass(frozen=True)
class Sweep:
    axes: tuple[Axis, ...]
    cases: dict[Point, Case]
    games: int  # at each point
    tolerance: float
    ambiguities: tuple[str, ...] = ()  # warnings that a list of values may have been misread

    @classmethod
    def of(
        cls,
        spec: VariantLike,
        vary: Mapping[str, object],
        settings: Mapping[str, object],
        strategy: StrategyLike | Sequence[StrategyLike] | None,
        *,
        games: int,
        seed: int,
        tolerance: float,
        pace: float | None,
        rotate_dealer: bool = False,
        compile: bool = True,
    ) -> "Sweep":
        """Return an unplayed sweep, or raise `InputError` if any point is wrong.

        Seating `learned` may train a player.
        """
        if not isinstance(vary, Mapping) or not 1 <= len(vary) <= 2:
            raise InputError(
                "A sweep varies one or two settings or parameters, as in --vary lives=1..5. With --want, it searches "
                "more."
            )
        grid = SweepGrid.of(resolve_variant(spec, compile=compile), vary, settings, strategy, compile=compile)
        rotate_dealer, cases = rotate_dealer or grid.has_handicap, {}
        with grid.noting_ambiguities():
            if (points := prod(grid.lengths)) > MAX_POINTS or points * games > MAX_GAMES:
                raise InputError(
                    f"This sweep has {grid.size} points of {games:,} games, {points * games:,} games in all. The most "
                    f"is {MAX_POINTS:,} points and {MAX_GAMES:,} games. Take larger steps, or fewer games."
                )
            # All are checked before any is seated, which may mean training a player.
            checked = {point: grid.handicapped(point, grid.common_rules(point)) for point in grid.points()}
            for point, rules in checked.items():
                bots, seconds_per_turn = grid.bots_at(point, rules), pace or rules.game.seconds_per_turn
                cases[point] = Case(rules, bots, seed, seconds_per_turn, rotate_dealer=rotate_dealer)
        return cls(grid.axes, cases, games, tolerance, grid.ambiguities)

    @property
    def first(self) -> Case:
        return next(iter(self.cases.values()))

    @property
    def assumptions(self) -> list[str]:
        """The assumptions that the rules make at any of the points."""
        return list(dict.fromkeys(line for case in self.cases.values() for line in case.ruleset.rules.assumptions()))

    @property
    def warnings(self) -> list[str]:
        of_cases = dict.fromkeys(line for case in self.cases.values() for line in case.warnings)
        return [*self._unused_rules(), *self.ambiguities, *of_cases]

    def _unused_rules(self) -> Iterator[str]:
        """Yield a warning for each rule file that changed nothing, at every point or at some."""
        unused = {point: unused_rules(case.ruleset, case.tallies.values()) for point, case in self.cases.items()}
        for rule in self.first.ruleset.rules.house_rules:
            if points := [point for point in self.cases if rule.name in unused[point]]:
                named = (
                    join_words(map(self.where, points)) if len(points) <= _MAX_NAMED else counted(len(points), "point")
                )
                where = "" if len(points) == len(self.cases) else f" at {named}"
                yield warning_about(rule, sum(unused[point][rule.name] for point in points), where)

    def where(self, point: Point) -> str:
        """Return a point as text, such as `lives=3, limit=30`."""
        return ", ".join(f"{axis.name}={value}" for axis, value in zip(self.axes, point, strict=True))

    def work_items(self) -> list[WorkItem]:
        """Return the games to play, point by point."""
        names, (casual, expert) = self.measure_names, sweep_measures.skill_pair(self.first.ruleset)
        return [item for case in self.cases.values() for item in case.work_items_for(names, self.games, casual, expert)]

    @cached_property
    def measure_names(self) -> list[str]:
        """The measures of a whole table that apply at any of the points."""
        return list(
            dict.fromkeys(name for case in self.cases.values() for name in sweep_measures.names_for(case.ruleset))
        )

    def judge(self) -> None:
        """Set each point's verdict on fairness, once it is played. The points share one family-wise error rate."""
        tests = [Evidence(self.tolerance) for _ in self.cases]
        for test, case in zip(tests, self.cases.values(), strict=True):
            case.run.test_fairness(test)
        for case, verdict in zip(self.cases.values(), verdicts(tests), strict=True):
            case.verdict = verdict

    @property
    def varied_strategy(self) -> str | None:
        """The label of the strategy whose parameter or handicap is varied, if it has others to win against."""
        owners = [axis.owner for axis in self.axes if axis.owner is not None]
        return self.first.bots[owners[0]].label if owners and len(self.first.schedule.bots) > 1 else None

    @property
    def subject(self) -> str:
        """The strategy that the measures `win_rate`, `last` and `mean_place` are about."""
        return self.varied_strategy or self.first.schedule.bots[0].label

    @property
    def players(self) -> list[str]:
        """The players' labels at all points. Those who share a strategy count apart only where handicaps differ."""
        return list(dict.fromkeys(bot.label for case in self.cases.values() for bot in case.schedule.bots))

    @property
    def vary(self) -> dict[str, list[Any]]:
        return {axis.name: list(axis.values) for axis in self.axes}

    def estimates(self, measure: str) -> dict[Point, Estimate | None]:
        if measure in PERSONAL:
            return {
                point: sweep_measures.by_player(case, measure).get(self.subject) for point, case in self.cases.items()
            }
        return {point: sweep_measures.lookup(measure).of(case) for point, case in self.cases.items()}

    def set_aside(self, measure: str) -> list[Point]:
        """Return the points at which so few games are won that the measure says nothing."""
        return [point for point, case in self.cases.items() if measure in _NEED_WINS and case.seldom_won]

    def comparable(self, measure: str) -> dict[Point, Estimate]:
        """Return the measure's estimate at each point that has one and is not set aside."""
        aside = set(self.set_aside(measure))
        return {point: value for point, value in self.estimates(measure).items() if value and point not in aside}

    def clear_ends(self, measure: str) -> tuple[Point, Point] | None:
        """Return the points at which the measure is lowest and highest, if the games show the two to differ."""
        estimates = self.comparable(measure)
        if len(estimates) < 2:
            return None
        lowest, highest = min(estimates, key=estimates.__getitem__), max(estimates, key=estimates.__getitem__)
        return (lowest, highest) if apart(estimates[lowest], estimates[highest], among=len(estimates)) else None

    @property
    def usual_measure(self) -> str:
        """The measure that the sweep is about, unless another is asked for or changes more."""
        return "win_rate" if self.varied_strategy else "seat_lead"

    def most_changed(self) -> str:
        """Return the measure that is shown to change most. A varied strategy's win rate comes first if it changes."""
        if self.varied_strategy and self.clear_ends(self.usual_measure):
            return self.usual_measure
        judges_last = any(case.run.judges_last for case in self.cases.values())
        steps = {}
        for name in _HEADLINES:
            if name in self.measure_names and (name != LAST_LEAD or judges_last) and (ends := self.clear_ends(name)):
                low, high = (estimate.value for estimate in map(self.comparable(name).__getitem__, ends))
                is_length = name == "minutes_median"
                steps[name] = log(high / low, _LENGTH_STEP) if is_length and low else (high - low) / _RATE_STEP
        own = (name for name in seat_figures.own_measures(self.first.ruleset) if self.clear_ends(name))
        return max(steps, key=steps.__getitem__) if steps else next(own, self.usual_measure)

    def named_measure(self, asked: str) -> str:
        """Return the name of the measure that was asked for, or raise `InputError`."""
        names = [*(PERSONAL if LAST_LEAD in self.measure_names else ["win_rate"]), *self.measure_names]
        known = {name: key for key, name in seat_figures.own_measures(self.first.ruleset).items()}
        known |= {name: name for name in names}
        if (asked := match_choice(asked, known)) not in known:
            raise InputError(f"There is no measure {quoted(asked)} for this game. {suggest(str(asked), known)}")
        return known[asked]

    @cached_property
    def table(self) -> pd.DataFrame:
        names = columns_of(self.axes, [*measures.COLUMNS, "verdict"])
        rows = [
            (*cells_of(self.axes, point), *row, case.verdict if row[0] == "seat_lead" else None)
            for point, case in self.cases.items()
            for row in sweep_measures.rows(case)
        ]
        return pd.DataFrame(rows, columns=[*names, *measures.COLUMNS, "verdict"]).astype({"seat": "Int64"})


def cells_of(axes: Sequence[Axis], point: Point) -> list[Any]:
    """Return a point's values as table cells. A flag becomes a boolean, however it was typed."""
    return [parse_bool(value) if axis.is_flag else value for axis, value in zip(axes, point, strict=True)]


def columns_of(axes: Sequence[Axis], others: Collection[str]) -> list[str]:
    """Return the axes' column names. One that clashes, as a rule file's setting may, gets the prefix `varied_`."""
    taken = {*others, "games", "variant", "seed", "assumptions", "names", "chooses_evenly"}
    return [f"varied_{axis.name}" if axis.name in taken else axis.name for axis in axes]
