"""Both games for reinforcement learning, and a seat for what is learned. It needs the `rl` extra."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, cast

try:
    import pettingzoo  # noqa: F401
except ImportError as missing:
    raise ImportError(
        'bluffsim.rl needs PettingZoo. Install it with: pip install pettingzoo "gymnasium>=1.4" cloudpickle'
    ) from missing

from bluffsim.analyses.execution.cluster.payload import pack
from bluffsim.api.common.arguments import seat_index
from bluffsim.api.common.options import training_on_demand
from bluffsim.sim.core.variant_like import VariantLike
from bluffsim.sim.engine.jobs.preparation import prepare
from bluffsim.sim.engine.match import Match
from bluffsim.sim.envs.aec_env import RENDER_MODES, Environment
from bluffsim.sim.envs.vector_env import MAX_ENVS, VectorEnvironment, autoreset_named
from bluffsim.sim.errors import InputError
from bluffsim.sim.util.parsing import parse_int_in_range
from bluffsim.sim.util.text import quoted, suggest
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.loading.loader import listed, load, load_all, opponents, seated
from bluffsim.strategies.loading.strategy_like import DEFAULT, Policy, StrategyLike

__all__ = ["Environment", "Policy", "VectorEnvironment", "env", "vector_env"]


def env(
    variant: VariantLike = "classic",
    *,
    settings: Mapping[str, object] | None = None,
    players: int | str | None = None,
    strategy: Sequence[StrategyLike | None] | None = None,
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
        raise InputError(f"There is no render mode {quoted(render_mode)}. {suggest(str(render_mode), RENDER_MODES)}")
    given = seated(given, rules.rules.players)
    if None not in given:
        raise InputError('No seat is left for an agent. Mark one with None, as in strategy=[None, "expert"].')
    with training_on_demand():
        bots = iter(load_all([spec for spec in given if spec is not None], rules, compile=compile))
    match = Match(rules, [None if spec is None else next(bots) for spec in given])
    prepare([match])
    return Environment(match, render_mode, partial(pack, purpose="pickled"))


def vector_env(
    variant: VariantLike = "classic",
    *,
    num_envs: int | str = 1024,
    settings: Mapping[str, object] | None = None,
    players: int | str | None = None,
    against: StrategyLike | Sequence[StrategyLike] = DEFAULT,
    seat: int | str | None = None,
    autoreset_mode: object = "NextStep",
    compile: bool = True,
) -> VectorEnvironment:
    """A Gymnasium vector environment: many games, with one agent in each. `Policy` seats what is trained here.

    Args:
        variant, settings, players, compile: as for `bluffsim.run`.
        num_envs: how many games.
        against: who takes the other seats, from the agent's left, the last filling the rest. It may be a `Policy`.
        seat: the agent's, from 1. By default game 1 has it in seat 1, game 2 in seat 2, and so round.
        autoreset_mode: one of Gymnasium's `AutoresetMode`s, or its value: "NextStep", "SameStep" or "Disabled".
    """
    games, mode = parse_int_in_range(num_envs, "num_envs", 1, MAX_ENVS), autoreset_named(autoreset_mode)
    rules, given = ruleset(variant, settings, players, compile=compile), listed(against)
    size = rules.rules.players
    seats = range(size) if seat is None else [seat_index(seat, size)]
    if None in given:
        raise InputError("`against` names only the other seats. Choose the agent's with seat=, as in seat=1.")
    with training_on_demand():
        _, *others = opponents(given, rules, 0, compile=compile)
    from_agent = [load(Policy(lambda _, masks: masks.argmax(axis=1), name="agent"), rules), *others]
    matches = [Match(rules, [from_agent[(at - mine) % size] for at in range(size)]) for mine in seats]
    prepare(matches)
    return VectorEnvironment(matches, seats, games, mode)
