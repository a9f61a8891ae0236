"""Lists the rules that `search.py` tries: each point of the grid at each table size, with what it changes."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from typing import Any

from bluffsim.analyses.balance.plan import any_ruleset
from bluffsim.analyses.rule_search.trial import Trial
from bluffsim.analyses.sweep_axes import Axis
from bluffsim.analyses.sweep_grid import Point, SweepGrid
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.errors import IncompatibleError, InputError
from bluffsim.sim.util.text import counted, quoted
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.learned.player import is_trusted
from bluffsim.strategies.loading.loader import check_seats

MAX_VARIED, MAX_CANDIDATES = 6, 5000


@dataclass(frozen=True, eq=False)
class RuleCandidate:
    point: Point
    ruleset: Ruleset
    changes: dict[str, Any]  # by the name of each axis that is not as in the variant
    distance: float  # how far its numbers have moved, to order those with as many changes
    trial: Trial  # shared with those that play the same games

    @property
    def players(self) -> int:
        return self.ruleset.rules.players

    @property
    def rank(self) -> tuple[int, float]:
        """The sort key that puts the fewest and then the smallest changes first."""
        return len(self.changes), self.distance


def candidates(grid: SweepGrid, sizes: Sequence[int]) -> tuple[list[RuleCandidate], list[str]]:
    """Return the candidates, the fewest changes first, and a sentence on any that cannot be played.

    Raise `InputError` if some value or table size fits no candidate at all.
    """
    if (count := prod(grid.lengths) * len(sizes)) > MAX_CANDIDATES:
        tables = f" at each of {len(sizes)} table sizes, {count:,} in all" if len(sizes) > 1 else ""
        raise InputError(
            f"This search has {grid.size} candidates{tables}. The most is {MAX_CANDIDATES:,}. Take larger steps, or "
            "vary fewer things."
        )
    fitted, errors = [], {}
    for players in sizes:
        check_seats(len(grid.bots), players)
        for point in grid.points():
            try:
                common = grid.common_rules(point, players)
                fitted.append((point, common, grid.handicapped(point, common)))
            except InputError as error:
                errors[*point, players] = error
    used = {pair for point, _, rules in fitted for pair in enumerate((*point, rules.rules.players))}
    for place, first_error in sorted(errors.items(), key=lambda item: isinstance(item[1], IncompatibleError)):
        if not used.issuperset(enumerate(place)):
            raise first_error
    unvaried = {players: as_given(grid, players) for players in sizes}
    listed: list[RuleCandidate] = []
    alike: dict[object, list[Trial]] = {}
    for point, common, rules in fitted:
        key = (*rules.rules.clauses(), *(value for _, value in grid.chosen(point, "parameter")))
        trials = alike.setdefault((key, *(rule.source for rule in rules.rules.house_rules)), [])
        if not (trial := next((other for other in trials if other.ruleset.rules.plays_as(rules.rules)), None)):
            trials.append(trial := _trial(grid, point, rules))
        steps = _distances(grid, point, unvaried[rules.rules.players], common)
        changes = {axis.name: value for axis, value in zip(grid.axes, point, strict=True) if axis.name in steps}
        listed.append(RuleCandidate(point, rules, changes, sum(steps.values()), trial))
    for bot in (bot for other in listed for bot in other.trial.bots if not is_trusted(bot)):
        raise InputError(
            f"The strategy {quoted(bot.spec)} plays as a learned player that is weak or unmeasured, so no rules can be "
            "advised from its games. Search with other players."
        )
    left_out = [
        f"{counted(len(errors), 'candidate')} cannot be played, and {'is' if len(errors) == 1 else 'are'} left out. "
        f"{'' if len(errors) == 1 else 'For one: '}{why}"
        for why in list(errors.values())[:1]
    ]
    return sorted(listed, key=lambda candidate: candidate.rank), left_out


def as_given(grid: SweepGrid, players: int) -> Ruleset:
    """Return the unvaried rules for this table size, or for some other if the variant fits it only once varied."""
    try:
        return ruleset(grid.variant, grid.settings, players)
    except InputError:
        return any_ruleset(grid.variant)


def _trial(grid: SweepGrid, point: Point, rules: Ruleset) -> Trial:
    try:
        return Trial(rules, grid.bots_at(point, rules))
    except IncompatibleError as error:
        raise InputError(
            f"{error} A search needs players who can play every candidate, and learns none. Search with others, and "
            "then check the best rules with `bluffsim report`."
        ) from None


def _distances(grid: SweepGrid, point: Point, unvaried: Ruleset, common: Ruleset) -> dict[str, float]:
    """Return how far each changed axis is from its value in the variant, as a share of that value."""

    def ends(axis: Axis, value: object) -> tuple[Any, Any]:
        if axis.kind == "setting":
            return unvaried.rules.values()[axis.key], common.rules.values()[axis.key]
        if axis.kind == "handicap":
            return common.rules.with_handicaps(axis.key, {})[grid.seats_of(axis, common)[0]], value
        bot = grid.bots[axis.owner or 0]
        return bot.parameters[axis.key].value, bot.set_to({axis.key: value}).parameters[axis.key].value

    def step(axis: Axis, before: Any, after: Any) -> float:
        if axis.key in unvaried.rules.seat_settings() and axis.kind == "setting":
            before, after = (rules.rules.with_handicaps(axis.key, {}) for rules in (unvaried, common))
            return float(sum(abs(new - old) / old for old, new in zip(before, after, strict=False)) / len(after))
        numbers = all(type(value) in (int, float) for value in (before, after))
        return abs(after - before) / (abs(before) or 1) if numbers else 1.0

    pairs = {axis.name: (axis, *ends(axis, axis.meant(value))) for axis, value in zip(grid.axes, point, strict=True)}
    return {name: step(axis, before, after) for name, (axis, before, after) in pairs.items() if before != after}
