"""Plays a run's first games both compiled and as plain Python, and has a user's code fall back if they differ.

Only code that is known to agree with Python is compiled at all. This guards against a fault in that knowledge, or in
the vector code for this processor. `preparation.py` calls it.
"""

import ctypes
import io
import threading
import time
import warnings
from contextlib import redirect_stdout, suppress
from dataclasses import replace

from bluffsim.sim.engine.modes import BatchMode
from bluffsim.sim.engine.record import LANES
from bluffsim.sim.engine.rows import Rows
from bluffsim.sim.engine.sitting import Abandoned, CompiledCodeFailed, abandon
from bluffsim.sim.engine.table import Table
from bluffsim.sim.engine.user_code import UserCode
from bluffsim.sim.errors import RunError
from bluffsim.sim.jit.compile_errors import Problem

_SECONDS, _SHARE = 0.3, 0.03  # in all; a long command, such as a sweep, may also spend this share of its time
_FIRST_GAMES, _LATER_GAMES = 16, 2  # under the first rules and parameters that some code meets, and under each other
_DIFFERS = "compiled, it played game {game} of seed {seed} differently, which is a fault in bluffsim: please report it"


def verify(table: Table, seed: int) -> None:
    """Compare the compiled users' code at a table with plain Python, unless it has been under these rules already."""
    ways = [way for way in (*table.ways, *table.ruleset.ways) if way.user and way.compiled]
    if not (users := list(dict.fromkeys(way.user for way in ways if way.user))) or not any(table.bots):
        return
    started, rules = time.monotonic(), table.ruleset.rules.model_dump_json()
    settings = {user: {(rules, way.program, way.parameters) for way in ways if way.user is user} for user in users}
    due = [user for user in users if not settings[user] <= user.verified]
    if (seconds := max((_seconds_left(user, started) for user in due), default=0)) <= 0:
        return
    games = _LATER_GAMES if all(user.verified for user in due) else _FIRST_GAMES
    problems = _Comparison(_all_compiled(table), seed, games).run_for(seconds)
    for user in users:
        user.verified |= settings[user]
        user.seconds_verifying += time.monotonic() - started
        if user in problems:
            user.fall_back([problems[user]])


def _seconds_left(user: UserCode, now: float) -> float:
    user.first_verified_at = user.first_verified_at or now
    return min(_SECONDS + _SHARE * (now - user.first_verified_at) - user.seconds_verifying, _SECONDS)


def _all_compiled(table: Table) -> Table:
    """Give the seats of people and of plain Python to a compiled bot, so that the games can fill the vector lanes."""
    names = table.ruleset.rules.decisions()
    compiled = [bot for bot in table.bots if bot and not any(bot.ways[name].in_python for name in names)]
    stand_in = next(iter(compiled), next(filter(None, table.bots), None))
    return replace(table, bots=[bot if bot and (bot in compiled or not compiled) else stand_in for bot in table.bots])


class _Comparison:
    def __init__(self, table: Table, seed: int, games: int) -> None:
        self._table, self._seed, self._games = table, seed, games
        self._problems: dict[UserCode, Problem] = {}

    def run_for(self, seconds: float) -> dict[UserCode, Problem]:
        """Play in a thread that can be left behind, since one decision in plain Python may take hours."""
        thread = threading.Thread(target=self._run, daemon=True)
        with redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
            thread.start()
            thread.join(seconds)
            if thread.is_alive():
                abandon(thread)
                interrupt = ctypes.pythonapi.PyThreadState_SetAsyncExc
                interrupt(ctypes.c_ulong(thread.ident or 0), ctypes.py_object(Abandoned))
                thread.join(0.02)
        return dict(self._problems)

    def _run(self) -> None:
        table = self._table
        with suppress(Abandoned, RunError):  # what fails as Python too is left for the run to report
            try:
                wide = self._rows(table, range(self._games if table.in_python else LANES))
            except CompiledCodeFailed as failure:
                self._rows(table.own_uncompiled(), range(failure.deal, failure.deal + 1))
                self._problems = {failure.user: failure.problem}
                return
            for deal in range(self._games):
                if (plain := self._ending(table.own_uncompiled(), deal)) != _ending(wide, deal):
                    self._blame(deal, plain)
                    return

    def _rows(self, table: Table, deals: range) -> Rows:
        rows = (sitting := table.start(self._seed, deals, BatchMode(is_trial=True))).finish()
        if sitting.block.stop:  # a learner's buffer filled up before the games ended
            raise Abandoned
        return rows

    def _ending(self, table: Table, deal: int) -> object:
        with suppress(RunError):
            return _ending(self._rows(table, range(deal, deal + 1)), 0)
        return None

    def _blame(self, deal: int, plain: object) -> None:
        """Blame the code that differs when it alone is compiled. If none does, the fault is in vector code."""
        table, cause = self._table, _DIFFERS.format(game=deal + 1, seed=self._seed)
        ways = (way for way in (*table.ways, *table.ruleset.ways) if way.compiled)
        self._problems = {way.user: way.program.problem(cause) for way in ways if way.user}
        every = self._problems
        differing = [user for user in every if self._ending(table.own_uncompiled(but=user), deal) != plain]
        self._problems = {user: every[user] for user in differing or every}


def _ending(rows: Rows, game: int) -> list[object]:
    return [column[..., game].tolist() for column in (rows.winner, rows.turns, *rows.counts.values())]
