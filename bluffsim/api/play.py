"""A person against the bots. It is a command only."""

from collections.abc import Callable, Sequence

from bluffsim.api.arguments import seat_index, seed_or_drawn
from bluffsim.api.options import Players, Settings, teaching
from bluffsim.reports.play import tell_and_ask
from bluffsim.reports.render.progress import Bar
from bluffsim.sim.engine.preparation import prepare
from bluffsim.sim.engine.table import Table
from bluffsim.sim.play.story import Story
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.loading.loader import opponents


def play(
    read: Callable[[str], str],
    say: Callable[[str], None],
    *,
    variant: str,
    settings: Settings,
    players: Players,
    strategy: Sequence[str],
    seat: str,
    seed: str | None,
) -> None:
    rules = ruleset(variant, settings, players)
    mine, drawn = seat_index(seat, rules.rules.players), seed_or_drawn(seed)
    with teaching():
        table = Table(rules, opponents(strategy, rules, mine))
    prepare([table], Bar().compiling, seed=drawn)
    tell_and_ask(Story(table, drawn, 0, mine), read, say)
