"""Lists what has changed since some games were saved, as clauses for the message that refuses to resume them."""

import json
from itertools import product

from bluffsim.analyses.execution.checkpoint import Checkpoint
from bluffsim.analyses.setup import Setup, StrategyRecord
from bluffsim.sim.core.settings import BaseRules
from bluffsim.sim.util.text import format_value, quoted


def plan_differences(saved: Checkpoint, now: Checkpoint) -> list[str]:
    """Return the differences between the setups, in how a run seats its players, or in what a sweep varies."""
    if json.dumps(list(saved.vary.items())) != json.dumps(list(now.vary.items())):
        varied = (f"{name}={','.join(map(str, values))}" for name, values in saved.vary.items())
        return [f"it varied {' and '.join(map(quoted, varied))}"]
    all_alike = len({*saved.line_up, *now.line_up}) == 1  # then it makes no difference who sits where
    if saved.rotate_dealer != now.rotate_dealer and not all_alike:
        return [f"it was played {'with' if saved.rotate_dealer else 'without'} --rotate-dealer"]
    if clauses := differences(saved.setup, now.setup):
        return clauses
    if saved.line_up != now.line_up:
        labels = (quoted(saved.setup.strategies[index].label) for index in saved.line_up)
        clauses.append(f"the line-up was {', '.join(labels)}")
    if saved.fixed_seats != now.fixed_seats and not all_alike:
        clauses.append(f"it was played {'with' if saved.fixed_seats else 'without'} --fixed-seats")
    comparable = len({record.fingerprint_version for record in (*saved.setup.strategies, *now.setup.strategies)}) == 1
    for values, old, new in zip(product(*now.vary.values()), saved.points, now.points, strict=False):
        if comparable and old != new:
            point = ", ".join(f"{name}={value}" for name, value in zip(now.vary, values, strict=True))
            return [f"the rules or the players at {point} have changed"]
    return clauses


def differences(saved: Setup, now: Setup) -> list[str]:
    """Return whatever would make new games unlike the saved ones. The names of variants and files do not count."""
    if saved.ruleset.game.package != now.ruleset.game.package:
        return [f"the game was {saved.ruleset.game.title} and is now {now.ruleset.game.title}"]
    clauses = _rule_differences(saved, now)
    if saved.seed != now.seed:
        clauses.append(f"the seed was {saved.seed} and is now {now.seed}")
    if len(saved.strategies) != len(now.strategies):
        before, after = (", ".join(quoted(record.label) for record in s.strategies) for s in (saved, now))
        return [*clauses, f"the strategies were {before} and are now {after}"]
    same_decisions = saved.ruleset.rules.decisions() == now.ruleset.rules.decisions()
    for old, new in zip(saved.strategies, now.strategies, strict=True):
        clauses += _strategy_differences(old, new, same_decisions)
    return clauses


def _rule_differences(saved: Setup, now: Setup) -> list[str]:
    old, new, clauses = saved.ruleset.rules, now.ruleset.rules, []
    for name in old.differences(new):
        if name not in old.values() and saved.ruleset.game.is_file:
            changed = f"the game's code is not what {quoted(old.house_rules[0].name)} had then"
            clauses += [] if changed in clauses else [changed]
        elif name not in old.values():
            clauses.append(f"the rule {quoted(name)} {_rule_change(name, old, new)}")
        else:
            change = "is another" if name in old.file_settings() else _change(old.values()[name], new.values()[name])
            clauses.append(f"the setting {name} {change}")
    return clauses


def _rule_change(rule: str, old: BaseRules, new: BaseRules) -> str:
    before, now = (any(other.name == rule for other in rules.house_rules) for rules in (old, new))
    return "has changed, or has moved among the others" if before and now else "is left out" if before else "is new"


def _strategy_differences(old: StrategyRecord, new: StrategyRecord, by_fingerprint: bool) -> list[str]:
    if by_fingerprint and not old.may_be(new):
        if old.name != new.name:
            if old.label == new.label:  # a learned player, whose name follows from its weights
                return [f"the strategy {quoted(old.label)} was {quoted(old.name)} and is now {quoted(new.name)}"]
            return [f"the strategy {quoted(old.label)} is now {quoted(new.label)}"]
        return [f"the strategy {quoted(new.name)} has changed, or its base or something that it reads has"]
    return [
        f"the parameter {name} of {quoted(new.name)} {_change(value, new.parameters[name])}"
        for name, value in old.parameters.items()
        if new.parameters.get(name, value) != value
    ] or _differences_by_decision(old, new)


def _differences_by_decision(old: StrategyRecord, new: StrategyRecord) -> list[str]:
    return [
        f"the parameter {name} of {quoted(new.name)}, in {decision}(), {_change(value, now)}"
        for decision in sorted({*old.other_values, *new.other_values})
        for name, value in old.values_in(decision).items()
        if (now := new.values_in(decision).get(name, value)) != value
    ]


def _change(before: object, after: object) -> str:
    return f"was {format_value(before)} and is now {format_value(after)}"
