"""The checkpoint of a run, a comparison or a sweep: written into its JSON, and read back to carry on."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from bluffsim.analyses.resume.checkpoint import Played, differences, tally_as_data
from bluffsim.analyses.resume.compare_under_way import CompareUnderWay
from bluffsim.analyses.resume.sweep_under_way import SweepUnderWay
from bluffsim.analyses.run import Run
from bluffsim.analyses.setup import Entrant
from bluffsim.reports import saved
from bluffsim.sim.errors import InputError
from bluffsim.sim.text import quoted


class _RunCheckpoint(saved.Part):
    strategies: list[Entrant]
    line_up: list[saved.Count]
    fixed_seats: bool
    probe: str
    tally: saved.SavedTally
    findings: tuple[str, ...] = ()
    rotate_dealer: bool = False


class _SavedRun(saved.SavedSetup):
    games_planned: saved.Count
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
        "findings": list(run.setup.findings),
    }


def open_run(path: str | Path) -> Run:
    """It says which games were played. No strategy is loaded."""
    return run_in(saved.read(path), path)


def run_in(data: dict[str, Any], path: str | Path) -> Run:
    saved.check_command(data, path, "run")
    with saved.reading(path):
        file = _SavedRun.model_validate(data)
        kept = file.checkpoint
        setup, tally = replace(file.setup(kept.strategies), findings=kept.findings), kept.tally.tally()
        saved.check_seal(data)
        run = Run(
            setup, tuple(kept.line_up), kept.fixed_seats, tally, file.games_planned, kept.probe, kept.rotate_dealer
        )
        run = replace(run, chosen_pace=file.pace, within=file.within)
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
        and min(*wins, *by_strategy, run.unfinished, run.drawn) >= 0
        and sum(wins) == sum(by_strategy) == run.games - run.unfinished - run.drawn
        and 0 < run.games == run.tally.histogram("turns").total() <= run.planned
    )


class _Played(saved.Part):
    units: saved.Count
    probe: str
    tally: saved.SavedTally

    def played(self) -> Played:
        return Played(self.units, self.tally.tally(), self.probe)


def _played_as_data(played: Played) -> dict[str, Any]:
    return {"units": played.units, "probe": played.probe, "tally": tally_as_data(played.tally)}


class _Begun(_Played):
    first: saved.Count


class _CompareCheckpoint(saved.Part):
    strategies: list[Entrant]
    games: saved.Count  # as asked for
    rounds: list[_Begun]
    challenges: list[_Begun]


class SavedCompare(saved.SavedSetup):
    checkpoint: _CompareCheckpoint


def compare_checkpoint(under_way: CompareUnderWay) -> dict[str, Any]:
    rounds, challenges = ([{"first": first, **_played_as_data(p)} for first, p in parts] for parts in under_way.begun)
    strategies = list(map(asdict, under_way.setup.strategies))
    return {"strategies": strategies, "games": under_way.tournament.games, "rounds": rounds, "challenges": challenges}


def compare_in(data: dict[str, Any], path: str | Path) -> SavedCompare:
    saved.check_command(data, path, "compare")
    with saved.reading(path):
        saved.check_seal(data)
        if "checkpoint" in data:
            return SavedCompare.model_validate(data)
    raise InputError(f"{quoted(path)} cannot be resumed: an earlier release saved it finished, with no checkpoint.")


def restore_compare(under_way: CompareUnderWay, file: SavedCompare, path: str | Path) -> list[str]:
    """Take up the saved games, unless there are differences, which it gives."""
    kept = file.checkpoint
    with saved.reading(path):
        rounds, challenges = ([(p.first, p.played()) for p in parts] for parts in (kept.rounds, kept.challenges))
        return under_way.restore(file.setup(kept.strategies), kept.games, rounds, challenges)


class _SweepCheckpoint(saved.Part):
    strategies: list[Entrant]
    points: list[str]
    parts: list[_Played]


class SavedSweep(saved.SavedSetup):
    vary: dict[str, list[Any]]
    games: saved.Count
    checkpoint: _SweepCheckpoint
    rotate_dealer: bool = False


def sweep_checkpoint(under_way: SweepUnderWay) -> dict[str, Any]:
    return {
        "strategies": list(map(asdict, under_way.setups[0].strategies)),
        "points": under_way.fingerprints,
        "parts": list(map(_played_as_data, under_way.played)),
    }


def sweep_in(data: dict[str, Any], path: str | Path) -> SavedSweep:
    saved.check_command(data, path, "sweep")
    if "want" in data:
        raise InputError(f"{quoted(path)} cannot be resumed: it holds a search with --want. It is unchanged.")
    with saved.reading(path):
        file = SavedSweep.model_validate(data)
        saved.check_seal(data)
    return file


def restore(under_way: SweepUnderWay, file: SavedSweep, path: str | Path) -> list[str]:
    """Take up the saved games, unless there are differences, which it gives."""
    kept, sweep = file.checkpoint, under_way.sweep
    if json.dumps(list(file.vary.items())) != json.dumps(list(sweep.vary.items())):
        varied = (f"{name}={','.join(map(str, values))}" for name, values in file.vary.items())
        return [f"it varied {' and '.join(map(quoted, varied))}"]
    if file.rotate_dealer != sweep.first.rotate_dealer:
        return [f"it was played {'with' if file.rotate_dealer else 'without'} --rotate-dealer"]
    with saved.reading(path):
        if found := differences(file.setup(kept.strategies), under_way.setups[0]):
            return found
        comparable = kept.strategies[0].fingerprint_version == under_way.setups[0].strategies[0].fingerprint_version
        for point, old, new in zip(sweep.cases, kept.points, under_way.fingerprints, strict=True):
            if comparable and old != new:
                return [f"the rules or the players at {sweep.where(point)} have changed"]
        played = [part.played() for part in kept.parts]
    if len(played) != len(under_way.parts):
        return [f"version {quoted(file.version)}, which saved it, measured other things"]
    if any(done.units > len(part.deals) for done, part in zip(played, under_way.parts, strict=True)):
        return [f"it already holds more than the {sweep.games:,} games a point that are asked for"]
    under_way.take_up(played)
    return []
