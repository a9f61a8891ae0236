"""A saved `learn`: what it holds beside its figures, and how that is read back to learn on."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from bluffsim.analyses.learning.exam import Point
from bluffsim.analyses.learning.pupil import Attainment
from bluffsim.analyses.resume.differences import differences
from bluffsim.analyses.setup import Entrant, Setup
from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.reports import saved
from bluffsim.sim.engine.notebook import WORDS
from bluffsim.sim.text import quoted
from bluffsim.strategies.loading import player_file


class _Critic(saved.Part):
    features: Annotated[int, Field(ge=1, le=8 * WORDS)]
    layers: list[tuple[str, str]]


class _Checkpoint(saved.Part):
    rounds: saved.Count
    stage: Annotated[float, Field(ge=0, le=1)]
    against: list[Entrant]


class _Point(saved.Part):
    games: saved.Count
    opponent: str
    win_rate: float
    low: float
    high: float
    opponent_win_rate: float | None
    opponent_low: float | None
    opponent_high: float | None


class _SavedLearning(saved.SavedSetup):
    games: saved.Count
    decisions: saved.Count
    curve: list[_Point]
    checkpoint: _Checkpoint


CURVE_COLUMNS = list(_Point.model_fields)


@dataclass(frozen=True)
class Earlier:
    setup: Setup  # of those that it learned against
    attained: Attainment
    curve: list[Point]

    def differences(self, now: Setup) -> list[str]:
        old, new = (", ".join(quoted(each.label) for each in s.strategies) or "itself" for s in (self.setup, now))
        if len(self.setup.strategies) != len(now.strategies):
            return [f"it learned against {old}, and would now against {new}"]
        same_rules = self.setup.ruleset.rules.plays_as(now.ruleset.rules)
        return differences(replace(self.setup, ruleset=now.ruleset) if same_rules else self.setup, now)


def checkpoint(attained: Attainment, against: Sequence[Entrant]) -> dict[str, Any]:
    return {"rounds": attained.rounds, "stage": attained.stage, "against": list(map(asdict, against))}


def player_data(attained: Attainment) -> dict[str, Any]:
    """With its critic, which only learning on needs."""
    critic = attained.critic and {"features": len(attained.critic[0][0]), "layers": player_file.packed(attained.critic)}
    return player_file.as_data(attained.player) | {"critic": critic}


def learning_in(data: dict[str, Any], path: Path) -> Earlier:
    saved.check_command(data, path, "learn")
    player = player_file.player_in(data, f"The result file {quoted(path)}")
    with saved.reading(path):
        saved.check_seal(data)
        file, layers = _SavedLearning.model_validate(data), None
        if data["player"].get("critic"):
            critic = _Critic.model_validate(data["player"]["critic"])
            layers = player_file.unpacked(critic.layers, critic.features, player.ruleset.rules.players + 1)
        kept = file.checkpoint
        attained = Attainment(player, layers, kept.rounds, file.games, file.decisions, kept.stage)
        return Earlier(file.setup(kept.against), attained, list(map(_point, file.curve)))


def _point(row: _Point) -> Point:
    theirs: Any = row.opponent_win_rate, row.opponent_low, row.opponent_high
    alone = Estimate(row.win_rate, row.low, row.high)
    return Point(row.games, row.opponent, alone, None if None in theirs else Estimate(*theirs))
