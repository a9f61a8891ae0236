"""Converts the checkpoints of `run`, `compare` and `sweep` to JSON and back, for `--resume`, `load` and `replay`."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from bluffsim.analyses.execution.checkpoint import Checkpoint, Played, tally_as_data
from bluffsim.analyses.run import Run
from bluffsim.analyses.setup import StrategyRecord
from bluffsim.reports.storage import result_file
from bluffsim.sim.errors import InputError
from bluffsim.sim.util.text import quoted


class _RunCheckpoint(result_file.SavedModel):
    strategies: list[StrategyRecord]
    line_up: list[result_file.Count]
    fixed_seats: bool
    probe: str
    tally: result_file.SavedTally
    findings: tuple[str, ...] = ()
    rotate_dealer: bool = False


class _SavedRun(result_file.SavedSetup):
    games_planned: result_file.Count
    checkpoint: _RunCheckpoint
    pace: Annotated[float, Field(gt=0)] | None = None
    within: tuple[float, float] | None = None


def run_checkpoint(run: Run) -> dict[str, Any]:
    return {
        "strategies": list(map(asdict, run.setup.strategies)),
        "line_up": list(run.line_up),
        "fixed_seats": bool(run.fixed_seats),
        "rotate_dealer": bool(run.rotate_dealer),
        "probe": run.probe,
        "tally": tally_as_data(run.tally),
        "findings": list(run.setup.strategy_warnings),
    }


def open_run(path: str | Path) -> Run:
    """Return the run that is saved in a file. It records which games were played, and no strategy is loaded."""
    return run_in(result_file.read(path), path)


def run_in(data: dict[str, Any], path: str | Path) -> Run:
    """Return the run in a result's JSON. Raise `InputError` if it is damaged or from another command."""
    result_file.check_command(data, path, "run")
    with result_file.reading(path):
        file = _SavedRun.model_validate(data)
        saved = file.checkpoint
        setup, tally = replace(file.setup(saved.strategies), strategy_warnings=saved.findings), saved.tally.tally()
        result_file.verify_checksum(data)
        run = Run(
            setup, tuple(saved.line_up), saved.fixed_seats, tally, file.games_planned, saved.probe, saved.rotate_dealer
        )
        run = replace(run, chosen_pace=file.pace, within=file.within)
        if not _adds_up(run):
            raise ValueError("its counts do not add up")
        run.rates, run.strategies, run.by_seat  # noqa: B018 - these raise if a count exceeds its total
    return run


def _adds_up(run: Run) -> bool:
    """Return whether a saved run's counts are consistent with each other and with its line-up."""
    wins, by_strategy, strategies = run.tally.sums["seat wins"], run.tally.sums["strategy wins"], run.setup.strategies
    return (
        len(wins) == len(run.line_up) == run.setup.ruleset.rules.players
        and set(run.line_up) == set(range(len(strategies)))
        and len(by_strategy) == len(strategies)
        and min(*wins, *by_strategy, run.unfinished, run.drawn) >= 0
        and sum(wins) == sum(by_strategy)
        and run.wins.games_won == run.games - run.unfinished - run.drawn
        and 0 < run.games == run.tally.histogram("turns").total() <= run.planned
    )


class _Played(result_file.SavedModel):
    units: result_file.Count
    probe: str
    tally: result_file.SavedTally
    first: result_file.Count = 0

    def played(self) -> Played:
        return Played(self.units, self.tally.tally(), self.probe, self.first)


def _played_as_data(played: Played) -> dict[str, Any]:
    return {"units": played.units, "probe": played.probe, "tally": tally_as_data(played.tally)}


class _CompareCheckpoint(result_file.SavedModel):
    strategies: list[StrategyRecord]
    games: result_file.Count  # as asked for
    rounds: list[_Played]
    challenges: list[_Played]


class _SavedCompare(result_file.SavedSetup):
    checkpoint: _CompareCheckpoint


def compare_checkpoint(checkpoint: Checkpoint) -> dict[str, Any]:
    rounds, challenges = ([{"first": p.first, **_played_as_data(p)} for p in group] for group in checkpoint.played)
    strategies = list(map(asdict, checkpoint.setup.strategies))
    return {"strategies": strategies, "games": checkpoint.games, "rounds": rounds, "challenges": challenges}


def compare_in(data: dict[str, Any], path: str | Path) -> Checkpoint:
    """Return the checkpoint in the JSON of `compare`. Raise `InputError` if it cannot be resumed."""
    result_file.check_command(data, path, "compare")
    with result_file.reading(path):
        result_file.verify_checksum(data)
        if "checkpoint" in data:
            file = _SavedCompare.model_validate(data)
            saved = file.checkpoint
            played = [[part.played() for part in group] for group in (saved.rounds, saved.challenges)]
            return Checkpoint(file.setup(saved.strategies), saved.games, played)
    raise InputError(f"{quoted(path)} cannot be resumed: an earlier release saved it finished, with no checkpoint.")


class _SweepCheckpoint(result_file.SavedModel):
    strategies: list[StrategyRecord]
    points: list[str]
    parts: list[_Played]


class _SavedSweep(result_file.SavedSetup):
    vary: dict[str, list[Any]]
    games: result_file.Count
    checkpoint: _SweepCheckpoint
    rotate_dealer: bool = False


def sweep_checkpoint(checkpoint: Checkpoint) -> dict[str, Any]:
    return {
        "strategies": list(map(asdict, checkpoint.setup.strategies)),
        "points": list(checkpoint.points),
        "parts": [_played_as_data(played) for group in checkpoint.played for played in group],
    }


def sweep_in(data: dict[str, Any], path: str | Path) -> Checkpoint:
    """Return the checkpoint in the JSON of `sweep`. Raise `InputError` if it cannot be resumed."""
    result_file.check_command(data, path, "sweep")
    if "want" in data:
        raise InputError(f"{quoted(path)} cannot be resumed: it holds a search with --want. It is unchanged.")
    with result_file.reading(path):
        file = _SavedSweep.model_validate(data)
        result_file.verify_checksum(data)
        saved, setup = file.checkpoint, file.setup(file.checkpoint.strategies)
        parts, per_point = [part.played() for part in saved.parts], len(saved.parts) // len(saved.points)
        played = [parts[start : start + per_point] for start in range(0, len(parts), per_point)]
    return Checkpoint(setup, file.games, played, rotate_dealer=file.rotate_dealer, vary=file.vary, points=saved.points)
