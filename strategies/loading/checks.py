"""Mistakes in a user's strategy that would otherwise give a wrong figure in silence."""

import os
import random
import secrets
import time
import uuid
from collections.abc import Mapping
from datetime import date, datetime
from difflib import get_close_matches
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from bluffsim.sim.engine.bot import Way
from bluffsim.sim.engine.conduct import UNREPEATABLE, USE_THE_DICE, Conduct
from bluffsim.sim.engine.interface import Engine
from bluffsim.sim.errors import InputError
from bluffsim.sim.jit.program import Program
from bluffsim.sim.rules.game import Game
from bluffsim.sim.rules.variants import games
from bluffsim.sim.text import nearest, quoted
from bluffsim.strategies.loading.second_run import what_varies

_CLOCKS = [getattr(time, f"{name}{unit}") for name in ("time", "monotonic", "perf_counter") for unit in ("", "_ns")]
_CHANCE = [*_CLOCKS, time.process_time, date.today, datetime.now, os.getpid, os.urandom, uuid.uuid1, uuid.uuid4]
_CHANCE += [random.SystemRandom, secrets.randbelow, secrets.token_bytes, secrets.token_hex]
_NEED_A_SEED = [random.Random, np.random.RandomState, np.random.SeedSequence, np.random.default_rng, np.random.PCG64]


def _decisions(game: Game) -> list[str]:
    return [decision.name for decision in Engine.of(game).decisions]


def check_module(module: ModuleType, name: str, decisions: Mapping[str, Any], game: Game) -> None:
    """A misspelt decision would be replaced by the base's in silence, so a near miss that nothing calls is an error."""
    found, who = vars(module), quoted(name)
    for other in games().values():
        if other is not game and not decisions and found.keys() & _decisions(other):
            raise InputError(f"The strategy {who} plays {other.title}, but this variant is {game.title}.")
    functions = {key: thing for key, thing in found.items() if isinstance(thing, FunctionType)}
    own = {key: function for key, function in functions.items() if function.__module__ == module.__name__}
    used = {used for key, function in own.items() for used in Program(function).own.names - {key}}
    missing = [decision for decision in _decisions(game) if decision not in decisions]
    for key in sorted(own.keys() - used - decisions.keys()):
        if close := get_close_matches(key.lower(), missing, n=1, cutoff=0.7):
            raise InputError(f"In {who}, {key}() is no decision, and nothing calls it. Did you mean '{close[0]}'?")
    for key in found.keys() - used - {"BASE"}:
        if key.lower() == "base" and isinstance(found[key], str):
            raise InputError(f"In {who}, '{key}' does nothing. Did you mean 'BASE'?")
    if not decisions and "BASE" not in found:
        raise InputError(f"The strategy {who} makes no decision. Define one of: {', '.join(missing)}.")


def check_decisions(decisions: Mapping[str, Any], game: Game) -> None:
    names = _decisions(game)
    for key in decisions.keys() - names:
        for other in games().values():
            if key in _decisions(other):
                raise InputError(f"{key}() is a decision of {other.title}, but this variant is {game.title}.")
        raise InputError(
            f"{quoted(key)} is no decision of {game.title}. {nearest(key, names)} Name the function after its "
            f"decision, or say which it is: bluffsim.Strategy({names[0]}=function)."
        )


def conduct_of(program: Program, name: str) -> Conduct:
    """With what can be seen of it before it plays."""
    conduct = Conduct()
    for thing, called_bare, (file, line) in program.outside():
        if isinstance(getattr(thing, "__self__", thing), random.Random | np.random.RandomState | np.random.Generator):
            raise InputError(
                f"The strategy {quoted(name)} draws from Python's or numpy's own random numbers, so a seed would not "
                "repeat its games. Use view.luck, or view.dice.random(), .chance(p) and .below(n)."
            )
        if callable(thing) and (thing in _CHANCE or (called_bare and thing in _NEED_A_SEED)):
            where = f"{getattr(thing, '__name__', thing)}() ({Path(file).name}, line {line})"
            conduct.note(f"calls {where}. If it goes by that, the seed will not repeat this result. {USE_THE_DICE}")
    return conduct


def check_steady(module: ModuleType, ways: Mapping[str, Way]) -> None:
    """`ways` are the module's own."""
    if name := what_varies(vars(module), list(ways)):
        for conduct in filter(None, (way.conduct for way in ways.values())):
            conduct.note(
                f"has another {quoted(name)} each time that its file is run, {UNREPEATABLE}, and it cannot be replayed "
                "or resumed. Seed its random numbers, as in np.random.default_rng(1), or load them from a file."
            )
