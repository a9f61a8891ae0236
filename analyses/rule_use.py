"""Finds the rule files that changed nothing, so that a result can warn of them.

The engine counts the games that each rule file changed, so this only reads tallies. The results in `reports/` call it.
"""

from collections.abc import Collection

from bluffsim.sim.core.counters import RULE_COUNTER_PREFIX
from bluffsim.sim.core.house_rule import HouseRule
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.jobs.tally import Tally
from bluffsim.sim.util.text import counted, quoted


def change_counters(ruleset: Ruleset) -> dict[str, HouseRule]:
    """Return each rule file, keyed by the name of the counter of the games that it changed."""
    rules = {f"{RULE_COUNTER_PREFIX}games_{number}": rule for number, rule in enumerate(ruleset.rules.house_rules, 1)}
    return {counter: rule for counter, rule in rules.items() if counter in ruleset.counters}


def unused_rules(ruleset: Ruleset, tallies: Collection[Tally]) -> dict[str, int]:
    """Return the name of each rule file that changed no game, with the number of games that were counted."""
    unused = {}
    for counter, rule in change_counters(ruleset).items():
        # A search adds each contender's number to the name.
        counts = [tally.moments(key) for tally in tallies for key in tally.sums if key.partition(" ")[0] == counter]
        if (games := sum(count.second for count in counts)) and not any(count.first for count in counts):
            unused[rule.name] = games
    return unused


def warning_about(rule: HouseRule, games: int, where: str = "") -> str:
    """Return the warning for an unused rule file. `where` narrows it to part of a result, as in " at limit=30"."""
    return (
        f"The rule {quoted(rule.name)} changed nothing in {counted(games, 'game')}{where}, so those figures say "
        f"nothing about it.{' Setting a counter is not a change.' if rule.keeps_counters else ''}"
    )


def unused_rule_warnings(ruleset: Ruleset, tallies: Collection[Tally], where: str = "") -> list[str]:
    unused = unused_rules(ruleset, tallies)
    return [warning_about(rule, unused[rule.name], where) for rule in ruleset.rules.house_rules if rule.name in unused]
