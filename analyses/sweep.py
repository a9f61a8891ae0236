"""One or two settings or parameters over a grid of values. Every point plays the same deals."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import Any

import pandas as pd

from bluffsim.analyses.balance import measures
from bluffsim.analyses.balance.case import Case, WorkItem
from bluffsim.analyses.rule_use import unused_rules, warning_about
from bluffsim.analyses.stats.intervals import Estimate, apart
from bluffsim.analyses.stats.verdicts import Evidence, verdicts
from bluffsim.analyses.sweep_axes import Axis
from bluffsim.analyses.sweep_grid import Point, SweepGrid
from bluffsim.sim.core.variant_like import VariantLike
from bluffsim.sim.errors import InputError
from bluffsim.sim.util.parsing import match_choice, parse_bool
from bluffsim.sim.util.text import counted, join_words, quoted, suggest
from bluffsim.sim.variant_loader import resolve_variant
from bluffsim.strategies.loading.loader import load
from bluffsim.strategies.loading.strategy_like import LADDER, StrategyLike

MAX_POINTS, MAX_GAMES = 1000, 10**11
_MAX_NAMED = 4  # points in a warning
_OF_WINS = ("seat_lead", "win_rate", "bluffing", "calling")  # the measures that need games to be won


@dataclass(frozen=True)
class Sweep:
    axes: tuple[Axis, ...]
    cases: dict[Point, Case]
    games: int  # at each point
    tolerance: float
    doubts: tuple[str, ...] = ()  # about what was typed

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
        """Checks every point. Nothing is played, unless `learned` needs a player."""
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
            # All are checked before any is seated, which may mean learning a player.
            checked = {point: grid.handicapped(point, grid.common_rules(point)) for point in grid.points()}
            for point, rules in checked.items():
                bots, turn = grid.bots_at(point, rules), pace or rules.game.seconds_per_turn
                cases[point] = Case(rules, bots, seed, turn, rotate_dealer=rotate_dealer)
        return cls(grid.axes, cases, games, tolerance, grid.ambiguities)

    @property
    def first(self) -> Case:
        return next(iter(self.cases.values()))

    @property
    def assumptions(self) -> list[str]:
        """Of any point."""
        return list(dict.fromkeys(line for case in self.cases.values() for line in case.ruleset.rules.assumptions()))

    @property
    def warnings(self) -> list[str]:
        of_cases = dict.fromkeys(line for case in self.cases.values() for line in case.warnings)
        return [*self._unused_rules(), *self.doubts, *of_cases]

    def _unused_rules(self) -> Iterator[str]:
        """A warning for each rule file that changed nothing, at every point or at some."""
        unused = {point: unused_rules(case.ruleset, case.tallies.values()) for point, case in self.cases.items()}
        for rule in self.first.ruleset.rules.house_rules:
            if points := [point for point in self.cases if rule.name in unused[point]]:
                named = (
                    join_words(map(self.where, points)) if len(points) <= _MAX_NAMED else counted(len(points), "point")
                )
                where = "" if len(points) == len(self.cases) else f" at {named}"
                yield warning_about(rule, sum(unused[point][rule.name] for point in points), where)

    def where(self, point: Point) -> str:
        return ", ".join(f"{axis.name}={value}" for axis, value in zip(self.axes, point, strict=True))

    def parts(self) -> list[WorkItem]:
        casual, expert = (load(name, self.first.ruleset) for name in (LADDER[0], LADDER[-1]))
        return [part for case in self.cases.values() for part in case.work_items(self.games, casual, expert)]

    def judge(self) -> None:
        """Once the parts are played. The points are one family of verdicts."""
        evidence = [Evidence(self.tolerance) for _ in self.cases]
        for shown, case in zip(evidence, self.cases.values(), strict=True):
            shown.look(case.wins, case.run.games, case.run.drawn)
        for case, verdict in zip(self.cases.values(), verdicts(evidence), strict=True):
            case.verdict = verdict

    @property
    def varied_strategy(self) -> str | None:
        """The one whose parameter or handicap is varied, if it has others to win against."""
        owners = [axis.owner for axis in self.axes if axis.owner is not None]
        return self.first.bots[owners[0]].label if owners and len(self.first.schedule.bots) > 1 else None

    @property
    def subject(self) -> str:
        """The strategy that the measure `win_rate` is about."""
        return self.varied_strategy or self.first.schedule.bots[0].label

    @property
    def players(self) -> list[str]:
        """Of any point: those who share a strategy are told apart only where their handicaps differ."""
        return list(dict.fromkeys(bot.label for case in self.cases.values() for bot in case.schedule.bots))

    @property
    def vary(self) -> dict[str, list[Any]]:
        return {axis.name: list(axis.values) for axis in self.axes}

    def estimates(self, measure: str) -> dict[Point, Estimate | None]:
        if measure == "win_rate":
            return {point: case.chances.get(self.subject) for point, case in self.cases.items()}
        return {point: measures.figures(case)[measure] for point, case in self.cases.items()}

    def set_aside(self, measure: str) -> list[Point]:
        """Where so few games are won that the measure says nothing."""
        return [point for point, case in self.cases.items() if measure in _OF_WINS and case.seldom_won]

    def comparable(self, measure: str) -> dict[Point, Estimate]:
        """The estimates that were made, and are not set aside."""
        aside = set(self.set_aside(measure))
        return {point: found for point, found in self.estimates(measure).items() if found and point not in aside}

    def clear_ends(self, measure: str) -> tuple[Point, Point] | None:
        """Where the measure is least and where most, if the games show the two to differ."""
        found = self.comparable(measure)
        if len(found) < 2:
            return None
        least, most = min(found, key=found.__getitem__), max(found, key=found.__getitem__)
        return (least, most) if apart(found[least], found[most], among=len(found)) else None

    def main_measure(self, asked: str | None) -> str:
        """What the finding and the chart are about."""
        known = ["win_rate", *measures.measures_of(self.first.ruleset)]
        if asked and (asked := match_choice(asked, known)) not in known:
            raise InputError(f"There is no measure {quoted(asked)} for this game. {suggest(str(asked), known)}")
        return asked or ("win_rate" if self.varied_strategy else "seat_lead")

    @cached_property
    def table(self) -> pd.DataFrame:
        names = columns_of(self.axes, [*measures.COLUMNS, "verdict"])
        rows = [
            (*cells_of(self.axes, point), *row, case.verdict if row[0] == "seat_lead" else None)
            for point, case in self.cases.items()
            for row in measures.rows(case)
        ]
        return pd.DataFrame(rows, columns=[*names, *measures.COLUMNS, "verdict"]).astype({"seat": "Int64"})


def cells_of(axes: Sequence[Axis], point: Point) -> list[Any]:
    """A point as a table holds it: a flag is a boolean, however it was typed."""
    return [parse_bool(value) if axis.is_flag else value for axis, value in zip(axes, point, strict=True)]


def columns_of(axes: Sequence[Axis], others: Collection[str]) -> list[str]:
    """A rule file's setting may be named like another column."""
    taken = {*others, "games", "variant", "seed", "assumptions", "names"}
    return [f"varied_{axis.name}" if axis.name in taken else axis.name for axis in axes]
