"""Picks the player who gives advice, for `advise` and `play`."""

from bluffsim.analyses.advice.adviser import Adviser
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.util.streams import print_stderr
from bluffsim.strategies.loading.loader import load
from bluffsim.strategies.loading.strategy_like import StrategyLike


def named_adviser(strategy: StrategyLike | None, rules: Ruleset) -> Adviser | None:
    return None if strategy is None else Adviser(rules, load(strategy, rules))


def announce_solving() -> None:
    print_stderr("Solving these rules for two players, which takes under a minute (kept for next time)...")
