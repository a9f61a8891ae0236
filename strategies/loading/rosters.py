"""Loads the built-in strategies for `bluffsim strategies` to list."""

from bluffsim.sim.core.game import Game
from bluffsim.sim.core.variants import games
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.errors import InputError
from bluffsim.sim.util.parsing import match_choice
from bluffsim.sim.util.text import quoted, suggest
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.learned.player import LEARNED
from bluffsim.strategies.loading.loader import load_all
from bluffsim.strategies.loading.reading import roster


def rosters(variant: str | None = None, name: str | None = None) -> list[tuple[Game, list[Bot]]]:
    """Return each game with its built-in strategies, or only the variant's game, or only strategies of one name."""
    variants = [variant] if variant else [next(iter(game.variants)) for game in games().values()]
    offered = [(rules, roster(rules.game)) for rules in map(ruleset, variants)]
    if name is not None:
        known = [strategy for _, names in offered for strategy in names]
        if (name := match_choice(name, [*known, LEARNED])) == LEARNED:
            raise InputError(
                f"{quoted(name)} is a different player for each set of rules, and has no parameters to list. "
                "--strategy learned seats it; see `bluffsim learn --help`."
            )
        if name not in known:
            raise InputError(f"There is no built-in strategy {quoted(name)}. {suggest(name, known)}")
        offered = [(rules, [name]) for rules, names in offered if name in names]
    return [(rules.game, load_all(names, rules)) for rules, names in offered]
