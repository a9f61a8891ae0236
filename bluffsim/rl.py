"""PettingZoo and Gymnasium environments for the games, and `Policy`, which makes a trained agent a strategy.

It needs the `rl` extra.
"""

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
from bluffsim.sim.envs.built_in_env import BuiltInEnvironment
from bluffsim.sim.envs.game_file_env import GameFileEnvironment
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
    """Return a PettingZoo AEC environment whose agents are `seat_1`, `seat_2` and so on.

    Args:
        variant, settings, players, compile: as for `bluffsim.run`.
        strategy: a strategy for each seat, or None for an agent. The last one fills the remaining seats, so
            `[None, "expert"]` puts one agent against a table of experts. By default every seat is an agent.
        render_mode: "ansi" or "human", to narrate the game as text.
    """
    rules, specs = ruleset(variant, settings, players, compile=compile), listed(cast(Any, strategy)) or [None]
    if render_mode not in (None, *RENDER_MODES):
        raise InputError(f"There is no render mode {quoted(render_mode)}. {suggest(str(render_mode), RENDER_MODES)}")
    specs = seated(specs, rules.rules.players)
    if None not in specs:
        raise InputError('No seat is left for an agent. Mark one with None, as in strategy=[None, "expert"].')
    if rules.game.is_file:  # compiled code cannot wait for an agent
        rules, compile = rules.uncompiled(), False
    with training_on_demand():
        bots = iter(load_all([spec for spec in specs if spec is not None], rules, compile=compile))
    match = Match(rules, [None if spec is None else next(bots) for spec in specs])
    prepare([match])
    kind = GameFileEnvironment if rules.game.is_file else BuiltInEnvironment
    return kind(match, render_mode, partial(pack, purpose="pickled"))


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
    """Return a Gymnasium vector environment of many games, with one agent in each.

    Wrap an agent that is trained here in `Policy` to use it as a strategy.

    Args:
        variant, settings, players, compile: as for `bluffsim.run`.
        num_envs: how many games run in parallel.
        against: the strategies of the other seats, starting on the agent's left. The last one fills the remaining
            seats. Any of them may be a `Policy`.
        seat: the agent's seat, counted from 1. By default it has seat 1 in game 1, seat 2 in game 2, and so on.
        autoreset_mode: one of Gymnasium's `AutoresetMode`s, or its value: "NextStep", "SameStep" or "Disabled".
    """
    games, mode = parse_int_in_range(num_envs, "num_envs", 1, MAX_ENVS), autoreset_named(autoreset_mode)
    rules, specs = ruleset(variant, settings, players, compile=compile), listed(against)
    if rules.game.is_file:
        raise InputError(
            "A game file has no vector environment. Use rl.env(), or train a player with bluffsim.learn()."
        )
    size = rules.rules.players
    seats = range(size) if seat is None else [seat_index(seat, size)]
    if None in specs:
        raise InputError("`against` names only the other seats. Choose the agent's with seat=, as in seat=1.")
    with training_on_demand():
        _, *others = opponents(specs, rules, 0, compile=compile)
    agent = load(Policy(lambda _, masks: masks.argmax(axis=1), name="agent"), rules)
    from_agent = [bot and bot.for_one_lane() for bot in (agent, *others)]
    matches = [Match(rules, [from_agent[(index - agent_seat) % size] for index in range(size)]) for agent_seat in seats]
    prepare(matches)
    return VectorEnvironment(matches, seats, games, mode)
