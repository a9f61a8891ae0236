"""Both games as PettingZoo AEC environments. It needs the `rl` extra."""

from collections.abc import Mapping, Sequence
from typing import Any, cast

try:
    import pettingzoo  # noqa: F401
except ImportError as missing:
    raise ImportError('bluffsim.rl needs PettingZoo. Install the rl extra: pip install "bluffsim[rl]"') from missing

from bluffsim.api.options import teaching
from bluffsim.sim.engine.table import Table
from bluffsim.sim.errors import InputError
from bluffsim.sim.play.environment import RENDER_MODES, Environment
from bluffsim.sim.rules.spec import VariantSpec
from bluffsim.sim.rules.variants import ruleset
from bluffsim.sim.text import nearest, quoted
from bluffsim.strategies.loading.loader import listed, load_all, seated
from bluffsim.strategies.loading.spec import Spec

__all__ = ["Environment", "env"]


def env(
    variant: VariantSpec = "classic",
    *,
    settings: Mapping[str, object] | None = None,
    players: int | str | None = None,
    strategy: Sequence[Spec | None] | None = None,
    compile: bool = True,
    render_mode: str | None = None,
) -> Environment:
    """An environment whose agents are `seat_1`, `seat_2` and so on.

    Args:
        variant, settings, players, compile: as for `bluffsim.run`.
        strategy: who takes each seat, the last filling the rest; None is an agent. `[None, "expert"]` puts one agent
            against a table of experts. By default every seat is an agent.
        render_mode: "ansi" or "human" tells the game in words.
    """
    rules, given = ruleset(variant, settings, players, compile=compile), listed(cast(Any, strategy)) or [None]
    if render_mode not in (None, *RENDER_MODES):
        raise InputError(f"There is no render mode {quoted(render_mode)}. {nearest(str(render_mode), RENDER_MODES)}")
    given = seated(given, rules.rules.players)
    if None not in given:
        raise InputError('No seat is left for an agent. Mark one with None, as in strategy=[None, "expert"].')
    with teaching():
        bots = iter(load_all([spec for spec in given if spec is not None], rules, compile=compile))
    table = Table(rules, [None if spec is None else next(bots) for spec in given])
    return Environment(table, render_mode)
