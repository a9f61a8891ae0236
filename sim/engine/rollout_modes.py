"""Names the modes in which a `Rollout` can be driven. The caller of `Match.start` chooses one."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import TypeAlias

from bluffsim.sim.engine.batch.record import LANES
from bluffsim.sim.engine.batch.rows import Column
from bluffsim.sim.engine.bot import DecisionFn


@dataclass(frozen=True)
class BatchMode:
    """Play to the end as quickly as possible, with games side by side if everything is compiled. Runs use this."""

    lanes: int = LANES  # the maximum number of games at a time
    half_times: Column | None = None  # each game's middle turn; if given, lead changes and waits are recorded
    pooled: bool = False  # sum each counter over the seats, which is faster than keeping it by seat
    is_trial: bool = False  # the games are only a check, so they add nothing to the logs that users' code keeps


@dataclass(frozen=True)
class StepMode:
    """Play one game at a time, and hand decisions to the caller. Replays, people and environments use this.

    The caller gets the decisions of seats with no bot, of users' code and of the `observed` functions. Rule files run
    as plain Python.
    """

    observed: Collection[DecisionFn] = ()
    pauses: bool = True  # whether it also stops after each turn, and keeps a record of what the rule files did


@dataclass(frozen=True)
class LogMode:
    """Play games side by side, but let the caller run each strategy's compiled loop. `DecisionLog` uses this."""


Mode: TypeAlias = BatchMode | StepMode | LogMode
