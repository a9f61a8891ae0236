"""Converts the checkpoint of `learn` to JSON and back, so that training can be resumed."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from bluffsim.analyses.execution.learn import SavedTraining
from bluffsim.analyses.setup import StrategyRecord
from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.analyses.training.evaluation import CurvePoint
from bluffsim.analyses.training.ppo import TrainState
from bluffsim.analyses.training.practice import Stage
from bluffsim.reports.storage import result_file
from bluffsim.sim.engine.policy.rollout_buffer import MAX_ROW_WORDS
from bluffsim.sim.util.text import quoted
from bluffsim.strategies.learned import player_file


class _Critic(result_file.SavedModel):
    features: Annotated[int, Field(ge=1, le=8 * MAX_ROW_WORDS)]
    layers: list[tuple[str, str]]


class _Checkpoint(result_file.SavedModel):
    rounds: result_file.Count
    stage: Annotated[float, Field(ge=0, le=1)]
    against: list[StrategyRecord]


class _Stage(result_file.SavedModel):
    games: result_file.Count
    seat_advantage: float
    seat_advantage_low: float
    seat_advantage_high: float
    improvement: float | None
    improvement_low: float | None
    improvement_high: float | None
    seat_shift: float | None


class _Point(result_file.SavedModel):
    games: result_file.Count
    opponent: str
    win_rate: float
    low: float
    high: float
    opponent_win_rate: float | None
    opponent_low: float | None
    opponent_high: float | None


class _SavedLearn(result_file.SavedSetup):
    games: result_file.Count
    decisions: result_file.Count
    curve: list[_Point]
    stages: list[_Stage] = Field(default_factory=list)
    started_from: str | None = None
    checkpoint: _Checkpoint


CURVE_COLUMNS, STAGE_COLUMNS = list(_Point.model_fields), list(_Stage.model_fields)


def checkpoint(state: TrainState, against: Sequence[StrategyRecord]) -> dict[str, Any]:
    return {"rounds": state.rounds, "stage": state.stage, "against": list(map(asdict, against))}


def player_data(state: TrainState) -> dict[str, Any]:
    """Return the player as JSON data, with its critic, which only further training needs."""
    critic = state.critic and {"features": len(state.critic[0][0]), "layers": player_file.packed(state.critic)}
    return player_file.as_data(state.player) | {"critic": critic}


def training_in(data: dict[str, Any], path: Path) -> SavedTraining:
    """Return the training state in the JSON of `learn`. Raise `InputError` if it is damaged."""
    result_file.check_command(data, path, "learn")
    player = player_file.player_in(data, f"The result file {quoted(path)}")
    with result_file.reading(path):
        result_file.verify_checksum(data)
        file, layers = _SavedLearn.model_validate(data), None
        if data["player"].get("critic"):
            critic = _Critic.model_validate(data["player"]["critic"])
            layers = player_file.unpacked(critic.layers, critic.features)
        saved = file.checkpoint
        state = TrainState(
            player, layers, saved.rounds, file.games, file.decisions, saved.stage, file.started_from or ""
        )
        return SavedTraining(
            file.setup(saved.against), state, list(map(_point, file.curve)), list(map(_stage, file.stages))
        )


def _point(row: _Point) -> CurvePoint:
    opponent: Any = row.opponent_win_rate, row.opponent_low, row.opponent_high
    alone = Estimate(row.win_rate, row.low, row.high)
    return CurvePoint(row.games, row.opponent, alone, None if None in opponent else Estimate(*opponent))


def _stage(row: _Stage) -> Stage:
    improvement: Any = row.improvement, row.improvement_low, row.improvement_high
    advantage = Estimate(row.seat_advantage, row.seat_advantage_low, row.seat_advantage_high)
    return Stage(row.games, advantage, None if None in improvement else Estimate(*improvement), row.seat_shift)
