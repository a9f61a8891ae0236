"""A sweep's checkpoint: written into its JSON, and read back to carry on."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from bluffsim.analyses.resume.checkpoint import Played, differences, tally_as_data
from bluffsim.analyses.resume.under_way import SweepUnderWay
from bluffsim.analyses.setup import Entrant
from bluffsim.reports import saved
from bluffsim.reports.render.page import Paragraph
from bluffsim.reports.result import Result
from bluffsim.reports.saved import shown
from bluffsim.reports.saved.result import SavedResult
from bluffsim.reports.sweep import SweepResult
from bluffsim.sim.text import quoted


class _Played(saved.Part):
    units: saved.Count
    probe: str
    tally: saved.SavedTally


class _Checkpoint(saved.Part):
    strategies: list[Entrant]
    points: list[str]
    parts: list[_Played]


class SavedSweep(saved.SavedSetup):
    vary: dict[str, list[Any]]
    games: saved.Count
    checkpoint: _Checkpoint


def sweep_in(data: dict[str, Any], path: str | Path) -> SavedSweep:
    saved.check_command(data, path, "sweep")
    with saved.reading(path):
        file = SavedSweep.model_validate(data)
        saved.check_seal(data)
    return file


def restore(under_way: SweepUnderWay, file: SavedSweep, path: str | Path) -> list[str]:
    """Take up the saved games, unless there are differences, which it gives."""
    kept, sweep = file.checkpoint, under_way.sweep
    if json.dumps(list(file.vary.items())) != json.dumps(list(_vary(under_way).items())):
        varied = (f"{name}={','.join(map(str, values))}" for name, values in file.vary.items())
        return [f"it varied {' and '.join(map(quoted, varied))}"]
    with saved.reading(path):
        if found := differences(file.setup(kept.strategies), under_way.setups[0]):
            return found
        for point, old, new in zip(sweep.cases, kept.points, under_way.fingerprints, strict=True):
            if old != new:
                return [f"the rules or the players at {sweep.where(point)} have changed"]
        played = [Played(part.units, part.tally.tally(), part.probe) for part in kept.parts]
    if len(played) != len(under_way.parts):
        return [f"version {quoted(file.version)}, which saved it, measured other things"]
    if any(done.units > len(part.deals) for done, part in zip(played, under_way.parts, strict=True)):
        return [f"it already holds more than the {sweep.games:,} games a point that are asked for"]
    under_way.played = played
    return []


def _vary(under_way: SweepUnderWay) -> dict[str, list[Any]]:
    return {axis.name: list(axis.values) for axis in under_way.sweep.axes}


def result_so_far(under_way: SweepUnderWay, measure: str) -> Result | None:
    if not any(part.units for part in under_way.played):
        return None
    finished, planned, setup = under_way.finished(), under_way.sweep, under_way.setups[0]
    parts = [{"units": p.units, "probe": p.probe, "tally": tally_as_data(p.tally)} for p in under_way.played]
    checkpoint = {"strategies": list(map(asdict, setup.strategies)), "points": under_way.fingerprints, "parts": parts}
    if len(finished.cases) == len(planned.cases):
        return SweepResult(finished, measure, checkpoint)
    told = f"This result is partial: {len(finished.cases):,} of {len(planned.cases):,} points have all their games."
    keys = setup.to_dict() | {"vary": _vary(under_way), "games": planned.games, "table": [], "checkpoint": checkpoint}
    page, frame, warnings = [], pd.DataFrame(), []
    if finished.cases:
        result = SweepResult(finished, measure, checkpoint)
        keys, page, frame, warnings = result.to_dict(), list(result._page()), result.to_frame(), result.warnings
    page.insert(1, Paragraph(told, "warning"))
    keys |= {"command": "sweep", "partial": True, "warnings": [told, *warnings]}
    keys["shown"] = shown.as_data(page, frame.assign(partial=True))
    return SavedResult(saved.sealed(keys))
