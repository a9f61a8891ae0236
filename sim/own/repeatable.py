"""Whether a seed can repeat the games of a user's function, as far as can be seen before it plays."""

import os
import random
import secrets
import time
import uuid
from collections.abc import Mapping
from datetime import date, datetime
from pathlib import Path
from types import ModuleType

import numpy as np

from bluffsim.sim.engine.bot import Way
from bluffsim.sim.engine.conduct import UNREPEATABLE, Conduct
from bluffsim.sim.errors import InputError
from bluffsim.sim.jit.program import Program
from bluffsim.sim.own.second_run import what_varies
from bluffsim.sim.roles import STRATEGY, Role
from bluffsim.sim.text import quoted

_CLOCKS = [getattr(time, f"{name}{unit}") for name in ("time", "monotonic", "perf_counter") for unit in ("", "_ns")]
_CHANCE = [*_CLOCKS, time.process_time, date.today, datetime.now, os.getpid, os.urandom, uuid.uuid1, uuid.uuid4]
_CHANCE += [random.SystemRandom, secrets.randbelow, secrets.token_bytes, secrets.token_hex]
_NEED_A_SEED = [random.Random, np.random.RandomState, np.random.SeedSequence, np.random.default_rng, np.random.PCG64]


def conduct_of(program: Program, name: str, role: Role = STRATEGY) -> Conduct:
    conduct = Conduct()
    for thing, called_bare, (file, line) in program.outside():
        where = f"{Path(file).name}, line {line}"
        if isinstance(getattr(thing, "__self__", thing), random.Random | np.random.RandomState | np.random.Generator):
            raise InputError(
                f"The {role.noun} {quoted(name)} draws from Python's or numpy's own random numbers ({where}), so a "
                f"seed would not repeat its games. Use {role.dice}, which has .random(), .chance(p) and .below(n)."
            )
        if callable(thing) and (thing in _CHANCE or (called_bare and thing in _NEED_A_SEED)):
            call = f"{getattr(thing, '__name__', thing)}() ({where})"
            conduct.note(f"calls {call}. If it goes by that, the seed will not repeat this result. Use {role.dice}.")
    return conduct


def check_steady(module: ModuleType, ways: Mapping[str, Way]) -> None:
    """`ways` are the module's own."""
    if name := what_varies(vars(module), list(ways)):
        for conduct in filter(None, (way.conduct for way in ways.values())):
            conduct.note(
                f"has another {quoted(name)} each time that its file is run, {UNREPEATABLE}, and it cannot be replayed "
                "or resumed. Seed its random numbers, as in np.random.default_rng(1), or load them from a file."
            )
