"""Lists the rules that differ from a case's in one setting, for `single_changes.py` to try."""

from collections.abc import Iterator
from contextlib import suppress
from math import isfinite
from typing import Any, NamedTuple

from bluffsim.analyses.balance.case import Case
from bluffsim.sim.core.parameter import Parameter
from bluffsim.sim.core.settings import HOUSE_RULE_MARK, READING_MARK, BaseRules
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.errors import InputError
from bluffsim.sim.util.text import format_value

_NOT_RULES = ("players", "max_turns")  # a report covers the table sizes, and a cut-off only hides long games
_STEPS, _FACTORS = (-1, 1, -2, 2), (0.75, 1.25, 0.5, 1.5, 2)


class Neighbour(NamedTuple):
    setting: str
    change: str  # as `--set` takes it
    rule: str  # in words
    ruleset: Ruleset


def neighbours(case: Case) -> list[Neighbour]:
    """Return each valid change of one setting that is in force. Of those that play alike, only the first is kept."""
    rules, found = case.ruleset.rules, list[Neighbour]()
    for name, value in (*_built_in_values(case), *_users_values(rules)):
        with suppress(InputError):  # beyond the setting's limits, or at odds with another setting
            changed = case.ruleset.changed(**{name: value})
            if not any(changed.rules.plays_as(other) for other in (rules, *(each.ruleset.rules for each in found))):
                change = f"{name}={format_value(value)}"
                found.append(Neighbour(name, change, _in_words(rules, changed.rules) or change, changed))
    return found


def _built_in_values(case: Case) -> Iterator[tuple[str, Any]]:
    """Yield values for the game's own settings. Its chances describe the players, and so are no rules to change."""
    rules = case.ruleset.rules
    for name, value in rules:
        if name in (*_NOT_RULES, *rules.file_settings()) or isinstance(value, float):
            continue
        values: list[Any] = rules.other_readings().get(name) or [*rules.words(name)]
        if isinstance(value, bool):
            values = [not value]
        elif name in rules.seat_settings():
            values += [*_whole_numbers(max(rules.with_handicaps(name, {}))), *_handicaps(case, name)]
        elif name not in rules.other_readings():  # a word such as `all` may stand for a number
            in_play = rules.numeric_settings().get(name)
            values += _whole_numbers(value if isinstance(value, int) else in_play.of(rules) if in_play else 1)
        yield from ((name, each) for each in values)


def _handicaps(case: Case, name: str) -> list[tuple[int, ...]]:
    """Return the values that give the best or the worst seat a little more or less than it has."""
    if case.rotate_dealer or not case.seats_differ:  # with a rotating dealer, a handicap follows its player
        return []
    rules = case.ruleset.rules
    now, seats = rules.with_handicaps(name, {}), (case.best_seat - 1, case.worst_seat - 1)
    return [rules.with_handicaps(name, {seat: now[seat] + step}) for step in _STEPS for seat in seats]


def _users_values(rules: BaseRules) -> Iterator[tuple[str, Any]]:
    for rule in rules.house_rules:
        yield from ((setting.name, value) for setting in rule.settings for value in _near(setting))


def _near(setting: Parameter) -> list[Any]:
    """Return values near a user's setting. With no declared range, a positive number stays positive."""
    value = setting.value
    if setting.kind is bool:
        return [not value]
    if setting.kind is int:
        values: list[Any] = _whole_numbers(int(value))
    else:
        bases = [value] if value else [min(setting.high, 1) / 2, max(setting.low, -1) / 2]
        values = [float(f"{base * factor:.3g}") for base in bases for factor in _FACTORS]
    return [each for each in values if isfinite(setting.low) or value < 0 or each > 0]


def _whole_numbers(value: int) -> list[int]:
    return [*(value + step for step in _STEPS), value // 2, 2 * value]


def _in_words(before: BaseRules, after: BaseRules) -> str:
    """Quote the clauses that the change adds, or else those that it drops. A rule file's settings have none."""
    added = [clause for clause in after.clauses() if clause not in before.clauses()]
    dropped = [f"without “{clause}”" for clause in before.clauses() if clause not in after.clauses()]
    return ", ".join(added or dropped).replace(READING_MARK, "").replace(HOUSE_RULE_MARK, "")
