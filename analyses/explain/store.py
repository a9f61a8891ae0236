"""Finds and stores the crib sheets of learned players, by the player's name.

Those of the shipped players lie beside their models, and `benchmarks/crib_sheets.py` makes them. Others are cached.
"""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from pydantic import ValidationError

from bluffsim.analyses.explain.explanation import GAMES, CribSheet, explain
from bluffsim.analyses.tuning.evaluator import Budget
from bluffsim.sim.compiler.cache import folder as cache_folder
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.engine.jobs.runner import Runner
from bluffsim.sim.util.files import write_atomically
from bluffsim.sim.version import VERSION
from bluffsim.strategies.learned import model_store

PLAYER = "the player"  # what a sheet calls a learned player, whose name is a digest
SEED = 1  # of every stored sheet, so that a report does not depend on which command made it


def shipped_path(ruleset: Ruleset, name: str) -> Path:
    return model_store.shipped_folder(ruleset.game) / "sheets" / f"{name}.json"


def _cached_path(name: str) -> Path:
    return cache_folder() / "sheets" / VERSION / f"{name}.json"  # its figures rest on a release's built-in strategies


def sheet_for(ruleset: Ruleset, player: Bot, runner: Runner) -> CribSheet | None:
    """Return a learned player's stored sheet, or else make one. None is made for a shipped player, to save the time."""
    for path in (partial(shipped_path, ruleset), _cached_path):
        with suppress(OSError, RuntimeError, ValidationError):  # RuntimeError: there is no home folder
            return CribSheet.model_validate_json(path(player.name).read_bytes())
    shipped = model_store.shipped(ruleset)
    return None if shipped and shipped.name == player.name else made_for(ruleset, player, runner)


def made_for(ruleset: Ruleset, player: Bot, runner: Runner) -> CribSheet:
    """Make a learned player's sheet, and cache it if that is possible. Ctrl-C gives none."""
    sheet = explain(ruleset, replace(player, label=PLAYER), SEED, runner, Budget(GAMES))
    if sheet.stopped_by == "interrupted":
        raise KeyboardInterrupt
    with suppress(OSError, RuntimeError):
        write(sheet, _cached_path(player.name))
    return sheet


def write(sheet: CribSheet, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, sheet.model_dump_json().encode() + b"\n")
