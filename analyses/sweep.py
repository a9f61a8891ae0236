"""One or two settings or parameters over a grid of values. Every point plays the same deals."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

import pandas as pd

from bluffsim.analyses import axes
from bluffsim.analyses.axes import Axis, Steps
from bluffsim.analyses.balance import measures
from bluffsim.analyses.balance.case import LADDER, Case, Part
from bluffsim.analyses.balance.plan import any_ruleset
from bluffsim.analyses.stats.intervals import Estimate, apart
from bluffsim.analyses.stats.verdicts import Evidence, verdicts
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.errors import InputError
from bluffsim.sim.rules.spec import VariantSpec
from bluffsim.sim.rules.variants import Ruleset, recipe, ruleset
from bluffsim.sim.text import nearest, quoted
from bluffsim.sim.typed import keyed, word
from bluffsim.strategies.loading.loader import check_seats, listed, load, load_all, reseated
from bluffsim.strategies.loading.spec import DEFAULT, Spec

MOST_POINTS, MOST_GAMES = 1000, 10**11

Point = tuple[Any, ...]  # a value for each axis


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
        spec: VariantSpec,
        vary: Mapping[str, object],
        settings: Mapping[str, object],
        strategy: Spec | Sequence[Spec] | None,
        *,
        games: int,
        seed: int,
        tolerance: float,
        pace: float | None,
        compile: bool = True,
    ) -> "Sweep":
        """Checks every point. Nothing is played, unless `learned` needs a player."""
        if not isinstance(vary, Mapping) or not 1 <= len(vary) <= 2:
            raise InputError("A sweep varies one or two settings or parameters, as in --vary lives=1..5.")
        plain = any_ruleset(variant := recipe(spec, compile=compile))
        fields = plain.rules.values()
        settings = keyed(settings, fields)
        vary = keyed(vary, fields)
        if fixed := [name for name in vary if name in fields and name in settings]:
            raise InputError(f"{fixed[0]} is both varied and given one value. Drop one of the two.")
        asked = {name: _Asked.of(name, given, plain) for name, given in vary.items() if name in fields}
        with _doubting(asked.values()):
            start = ruleset(variant, {**settings, **{key: each.first for key, each in asked.items()}})
        bots = load_all(listed(strategy) or [DEFAULT], start, compile=compile)
        wanted = [asked.get(name) or _Asked.of(name, given, plain, bots) for name, given in vary.items()]
        cases = {}
        with _doubting(wanted):
            varied = _axes(wanted, games)
            if len(bots) > 1 and len(set(map(id, bots))) == 1 and any(axis.owner is not None for axis in varied):
                bots[0] = replace(bots[0], label=f"{bots[0].label} (varied)")  # one player, against its own kind
            points = []  # all are checked before any is seated, which may mean learning a player
            for point in product(*(axis.values for axis in varied)):
                chosen = [(axis, axis.meant(value)) for axis, value in zip(varied, point, strict=True)]
                rules = ruleset(variant, {**settings, **{axis.key: to for axis, to in chosen if axis.owner is None}})
                check_seats(len(bots), rules.rules.players)
                points.append((point, chosen, rules))
            for point, chosen, rules in points:
                seated = _set(reseated(bots, rules), chosen)
                cases[point] = Case(rules, seated, seed, pace or plain.game.seconds_per_turn)
        return cls(varied, cases, games, tolerance, tuple(each.doubt for each in wanted if each.doubt))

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
        return [*self.doubts, *of_cases]

    def where(self, point: Point) -> str:
        return ", ".join(f"{axis.name}={value}" for axis, value in zip(self.axes, point, strict=True))

    def parts(self) -> list[Part]:
        casual, expert = (load(name, self.first.ruleset) for name in (LADDER[0], LADDER[-1]))
        return [part for case in self.cases.values() for part in case.parts(self.games, casual, expert)]

    def judge(self) -> None:
        """Once the parts are played. The points are one family of verdicts."""
        evidence = [Evidence(self.tolerance) for _ in self.cases]
        for shown, case in zip(evidence, self.cases.values(), strict=True):
            shown.look(case.wins, case.run.games, case.run.drawn)
        for case, verdict in zip(self.cases.values(), verdicts(evidence), strict=True):
            case.verdict = verdict

    @property
    def varied_strategy(self) -> str | None:
        """The one whose parameter is varied, if it has others to win against."""
        owners = [axis.owner for axis in self.axes if axis.owner is not None]
        return self.first.bots[owners[0]].label if owners and len(self.first.schedule.bots) > 1 else None

    @property
    def subject(self) -> str:
        """The strategy that the measure `win_rate` is about."""
        return self.varied_strategy or self.first.bots[0].label

    @property
    def vary(self) -> dict[str, list[Any]]:
        return {axis.name: list(axis.values) for axis in self.axes}

    def estimates(self, measure: str) -> dict[Point, Estimate | None]:
        if measure == "win_rate":
            return {point: case.chances[self.subject] for point, case in self.cases.items()}
        return {point: measures.figures(case)[measure] for point, case in self.cases.items()}

    def set_aside(self, measure: str) -> list[Point]:
        """Where so few games are won that the measure says nothing."""
        return [point for point, case in self.cases.items() if measure == "seat_lead" and case.seldom_won]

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
        if asked and (asked := word(asked, known)) not in known:
            raise InputError(f"There is no measure {quoted(asked)} for this game. {nearest(str(asked), known)}")
        return asked or ("win_rate" if self.varied_strategy else "seat_lead")

    @cached_property
    def table(self) -> pd.DataFrame:
        taken = {*measures.COLUMNS, "verdict", "games", "variant", "seed", "assumptions"}
        names = [f"varied_{axis.name}" if axis.name in taken else axis.name for axis in self.axes]
        rows = [
            (*point, *row, case.verdict if row[0] == "seat_lead" else None)
            for point, case in self.cases.items()
            for row in measures.rows(case)
        ]
        return pd.DataFrame(rows, columns=[*names, *measures.COLUMNS, "verdict"]).astype({"seat": "Int64"})


@dataclass(frozen=True)
class _Asked:
    """One thing to vary, before its values are listed."""

    name: str
    key: str
    values: Steps | list[Any]
    owner: int | None
    doubt: str

    @classmethod
    def of(cls, name: str, given: object, rules: Ruleset, bots: Sequence[Bot] = ()) -> "_Asked":
        name, key, owner = _find(name, rules, bots)
        default = rules.rules.values()[key] if owner is None else bots[owner].parameters[key].value
        fractional = isinstance(default, float)
        values = axes.read_values(name, given, fractional=fractional)
        if owner is None and isinstance(values, list) and key in rules.game.rules.model_fields:
            words = rules.game.rules.words(key)
            values = [word(value, words) if isinstance(value, str) else value for value in values]
        return cls(name, key, values, owner, axes.doubt_about(name, given, fractional=fractional))

    @property
    def first(self) -> object:
        return (replace(self.values, size=1).listed() if isinstance(self.values, Steps) else self.values)[0]


@contextmanager
def _doubting(asked: Iterable[_Asked]) -> Iterator[None]:
    """A list that was misread may be why a value is refused."""
    try:
        yield
    except InputError as error:
        raise type(error)(" ".join([str(error), *(each.doubt for each in asked if each.doubt)])) from None


def _axes(asked: Sequence[_Asked], games: int) -> tuple[Axis, ...]:
    if len({(each.key, each.owner) for each in asked}) < len(asked):
        raise InputError(f"{asked[0].key} is varied twice.")
    sizes = [axes.size(each.values) for each in asked]
    if (points := prod(sizes)) > MOST_POINTS or points * games > MOST_GAMES:
        grid = f"{sizes[0]:,} × {sizes[1]:,} = " if len(sizes) > 1 else ""
        raise InputError(
            f"This sweep has {grid}{points:,} points of {games:,} games, {points * games:,} games in all. The most is "
            f"{MOST_POINTS:,} points and {MOST_GAMES:,} games. Take larger steps, or fewer games."
        )
    return tuple(Axis.of(each.name, each.key, each.values, each.owner) for each in asked)


def _find(name: str, rules: Ruleset, bots: Sequence[Bot]) -> tuple[str, str, int | None]:
    """The spelling, key and owner of a setting; else of a parameter of the strategy named, or the first that has it."""
    known: dict[str, tuple[str, int | None]] = {key: (key, None) for key in rules.rules.values()}
    for place, bot in enumerate(bots):
        for key in bot.parameters:
            for spelling in (key, *(f"{owner}.{key}" for owner in (bot.label, bot.name, Path(bot.name).stem))):
                known.setdefault(spelling, (key, place))
    if (name := word(name, known)) not in known:
        labels = ", ".join(dict.fromkeys(bot.label for bot in bots))
        choices = [spelling for spelling in known if ("." in spelling) == ("." in name)] or list(known)
        raise InputError(
            f"{quoted(name)} is neither a setting of {rules.game.title} nor a parameter of {labels}. "
            + nearest(name, choices)
        )
    return name, *known[name]


def _set(bots: Sequence[Bot], chosen: Sequence[tuple[Axis, Any]]) -> list[Bot]:
    """Seats that shared a bot still do."""
    seated = list(bots)
    for axis, value in chosen:
        if axis.owner is not None:
            old = seated[axis.owner]
            new = old.set_to({axis.key: value})
            seated = [new if bot is old else bot for bot in seated]
    return seated
