"""A saved `run`, as the figures that it was made from."""

from pathlib import Path
from typing import Any

from bluffsim.analyses.run import Run
from bluffsim.analyses.setup import Entrant
from bluffsim.reports import saved


class _Checkpoint(saved.Part):
    strategies: list[Entrant]
    line_up: list[saved.Count]
    fixed_seats: bool
    probe: str
    tally: saved.SavedTally


class _SavedRun(saved.SavedSetup):
    games_planned: saved.Count
    checkpoint: _Checkpoint


def open_run(path: str | Path) -> Run:
    """Its `setup`, `line_up` and `fixed_seats` say which games were played. No strategy is loaded."""
    return run_in(saved.read(path), path)


def run_in(data: dict[str, Any], path: str | Path) -> Run:
    saved.check_command(data, path, "run")
    with saved.reading(path):
        file = _SavedRun.model_validate(data)
        kept = file.checkpoint
        setup, tally = file.setup(kept.strategies), kept.tally.tally()
        saved.check_seal(data)
        run = Run(setup, tuple(kept.line_up), kept.fixed_seats, tally, file.games_planned, kept.probe)
        if not _adds_up(run):
            raise ValueError("its counts do not add up")
        run.rates  # noqa: B018 - a count that is no share fails here
    return run


def _adds_up(run: Run) -> bool:
    wins, by_strategy, entrants = run.tally.sums["seat wins"], run.tally.sums["strategy wins"], run.setup.strategies
    return (
        len(wins) == len(run.line_up) == run.setup.ruleset.rules.players
        and set(run.line_up) == set(range(len(entrants)))
        and len(by_strategy) == len(entrants)
        and min(*wins, *by_strategy, run.unfinished) >= 0
        and sum(wins) == sum(by_strategy) == run.games - run.unfinished
        and 0 < run.games == run.tally.histogram("turns").total() <= run.planned
    )
