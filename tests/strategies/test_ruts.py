"""The ladder finishes games that have fallen into a rut, and plays all others as it always has."""

from pathlib import Path

import numpy as np
import pytest

import bluffsim
from bluffsim.sim.engine.batch.block import NOBODY
from bluffsim.sim.engine.match import Match
from bluffsim.sim.games.cheat import GAME
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.loading.loader import line_up
from bluffsim.strategies.loading.strategy_like import LADDER

JACKS = Path(__file__).parents[1] / "reference" / "jacks_reverse.py"
TABLES = [
    *((f"{variant}+{JACKS}", players) for variant in ("classic", "multi-card") for players in (2, 4)),
    *((f"{name}:play_until=last-left", 4) for name, variant in GAME.variants.items() if variant.printed),
    ("classic", 2),
]


def winners(variant, strategy, games, players=4):
    rules = ruleset(variant, players=players)
    return Match(rules, line_up(strategy, rules)).play(1, range(games), pooled=True).winner


@pytest.mark.parametrize("strategy", LADDER)
def test_at_least_95_in_100_games_finish(strategy):
    """The worst table leaves about 1 in 100. Without `ruts.py`, each strategy has one that leaves them all."""
    unfinished = {table: np.mean(winners(table[0], strategy, 100, table[1]) == NOBODY) for table in TABLES}
    assert max(unfinished.values()) <= 0.05, unfinished


@pytest.mark.parametrize(
    ("strategy", "outcomes"),
    [("casual", [13, 68, 77, 65, 77]), ("regular", [3, 74, 64, 78, 81]), ("expert", [72, 56, 63, 48, 61])],
)
def test_the_first_thousand_turns_are_those_of_the_first_release(strategy, outcomes):
    assert np.bincount(winners("up-down:max_turns=1000", strategy, 300) - NOBODY).tolist() == outcomes


def test_a_run_says_when_many_games_outlasted_the_ladders_patience():
    def warns(strategy, players):
        result = bluffsim.run("classic", strategy=strategy, players=players, games=100, seed=1)
        return any("went past 1,000 turns" in warning for warning in result.warnings)

    assert [warns("expert", 2), warns("expert", 4), warns("simple", 2)] == [True, False, False]
