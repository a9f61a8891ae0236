"""Reads a saved result of `solve` back into a `Solution`, for `load`."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from bluffsim.analyses.solve import Solution
from bluffsim.reports.storage import result_file
from bluffsim.sim.engine.solver_protocol import Advice, Solved

_Chance = Annotated[float, Field(ge=-0.001, le=1.001)]


class _Choice(result_file.SavedModel):
    topic: str
    when: str
    choice: str
    chance: _Chance


class _SavedSolve(result_file.SavedSetup):
    value: _Chance
    low: _Chance
    high: _Chance
    stopped_by: Literal["target", "time", "interrupted"]
    tips: list[str]
    stages: Annotated[list[dict[str, str | int | float | None]], Field(min_length=1)]
    choices: Annotated[list[_Choice], Field(min_length=1)]
    policy: dict[str, Any] | None = None


def solution_in(data: dict[str, Any], path: str | Path) -> tuple[Solution, int | None]:
    """Return the solution in a result's JSON, and its seed if it was given one."""
    with result_file.reading(path):
        file = _SavedSolve.model_validate(data | {"seed": data["seed"] or 0})
        if len({(row.topic, row.when, row.choice) for row in file.choices}) < len(file.choices):
            raise ValueError("it gives a choice twice")
        stages = [{name: cell for name, cell in row.items() if cell is not None} for row in file.stages]
        advice = Advice(file.tips, stages, [row.model_dump() for row in file.choices])
        out_of_time, interrupted = file.stopped_by == "time", file.stopped_by == "interrupted"
        solved = Solved(file.value, file.low, file.high, out_of_time, advice, lambda: file.policy or {}, interrupted)
        return Solution(file.setup([]).ruleset, solved), None if data["seed"] is None else file.seed
