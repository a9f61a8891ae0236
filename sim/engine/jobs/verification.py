"""Plays a run's first games both compiled and as plain Python, and has a user's code fall back if they differ.

Only code that is known to agree with Python is compiled at all. This guards against a fault in that knowledge, or in
the vector code for this processor. `preparation.py` calls it.
"""

import ctypes
import io
import sys
import threading
import time
import warnings
from contextlib import redirect_stdout, suppress
from dataclasses import replace
from functools import cache

from bluffsim.sim.compiler.diagnostics import Problem
from bluffsim.sim.engine.batch.record import LANES
from bluffsim.sim.engine.batch.rows import GameRows
from bluffsim.sim.engine.fallback import UserCode
from bluffsim.sim.engine.match import Match
from bluffsim.sim.engine.rollout import Cancelled, CompiledCodeFailed, cancel
from bluffsim.sim.engine.rollout_modes import BatchMode
from bluffsim.sim.errors import RunError

_SECONDS, _SHARE = 0.3, 0.03  # in all; a long command, such as a sweep, may also spend this share of its time
_FIRST_GAMES, _LATER_GAMES = 16, 2  # under the first rules and parameters that some code meets, and under each other
_DIFFERS = "compiled, it played game {game} of seed {seed} differently, which is a fault in bluffsim: please report it"
_FAILS = "game {game} of seed {seed} raises an error, which compiled code would pass over"


def verify(match: Match, seed: int) -> None:
    """Compare users' compiled code in a match with plain Python, unless that was done under these rules already."""
    fns = [fn for fn in (*match.decision_fns, *match.ruleset.decision_fns) if fn.user and fn.compiled]
    if not (users := list(dict.fromkeys(fn.user for fn in fns if fn.user))) or not any(match.bots):
        return
    started, rules = time.monotonic(), match.ruleset.rules.model_dump_json()
    settings = {user: {(rules, fn.program, fn.parameters) for fn in fns if fn.user is user} for user in users}
    due = [user for user in users if not settings[user] <= user.verified]
    if (seconds := max((_seconds_left(user, started) for user in due), default=0)) <= 0:
        return
    games = _LATER_GAMES if all(user.verified for user in due) else _FIRST_GAMES
    problems = _Comparison(_all_compiled(match), seed, games).run_for(seconds)
    for user in users:
        user.verified |= settings[user]
        user.seconds_verifying += time.monotonic() - started
        if user in problems:
            user.fall_back([problems[user]])


def _seconds_left(user: UserCode, now: float) -> float:
    user.first_verified_at = user.first_verified_at or now
    return min(_SECONDS + _SHARE * (now - user.first_verified_at) - user.seconds_verifying, _SECONDS)


def _all_compiled(match: Match) -> Match:
    """Give the seats of people and of plain Python to a compiled bot, so that the games can fill the vector lanes."""
    names = match.ruleset.rules.decisions()
    compiled = [bot for bot in match.bots if bot and not any(bot.decision_fns[name].in_python for name in names)]
    substitute = next(iter(compiled), next(filter(None, match.bots), None))
    return replace(match, bots=[bot if bot and (bot in compiled or not compiled) else substitute for bot in match.bots])


@cache
def _hide_stray_cancels() -> None:
    """Keep Python from printing a `Cancelled` that lands in a finaliser. The thread then stops at its next decision."""
    report = sys.unraisablehook
    sys.unraisablehook = lambda error: None if error.exc_type is Cancelled else report(error)


class _Comparison:
    def __init__(self, match: Match, seed: int, games: int) -> None:
        self._match, self._seed, self._games = match, seed, games
        self._problems: dict[UserCode, Problem] = {}

    def run_for(self, seconds: float) -> dict[UserCode, Problem]:
        """Play in a thread that can be left behind, since one decision in plain Python may take hours."""
        thread = threading.Thread(target=self._run, daemon=True)
        with redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
            thread.start()
            thread.join(seconds)
            if thread.is_alive():
                cancel(thread)
                _hide_stray_cancels()
                interrupt = ctypes.pythonapi.PyThreadState_SetAsyncExc
                interrupt(ctypes.c_ulong(thread.ident or 0), ctypes.py_object(Cancelled))
                thread.join(0.02)
        return dict(self._problems)

    def _run(self) -> None:
        match = self._match
        with suppress(Cancelled, RunError):  # what fails as Python too is left for the run to report
            try:
                wide = self._rows(match, range(self._games if match.in_python else LANES))
            except CompiledCodeFailed as failure:
                self._rows(match.user_code_uncompiled(), range(failure.deal, failure.deal + 1))
                self._problems = {failure.user: failure.problem}
                return
            for deal in range(self._games):
                if (plain := self._outcome(match.user_code_uncompiled(), deal)) != _outcome(wide, deal):
                    self._blame(deal, plain)
                    return

    def _rows(self, match: Match, deals: range) -> GameRows:
        rows = (rollout := match.start(self._seed, deals, BatchMode(is_trial=True))).finish()
        if rollout.block.stop:  # a learner's buffer filled up before the games ended
            raise Cancelled
        return rows

    def _outcome(self, match: Match, deal: int) -> object:
        with suppress(RunError):
            return _outcome(self._rows(match, range(deal, deal + 1)), 0)
        return None

    def _blame(self, deal: int, plain: object) -> None:
        """Blame the code that differs when it alone is compiled. If none does, the fault is in vector code."""
        match, cause = self._match, (_FAILS if plain is None else _DIFFERS).format(game=deal + 1, seed=self._seed)
        fns = (fn for fn in (*match.decision_fns, *match.ruleset.decision_fns) if fn.compiled)
        self._problems = {fn.user: fn.program.problem(cause) for fn in fns if fn.user}
        every = self._problems
        differing = [user for user in every if self._outcome(match.user_code_uncompiled(but=user), deal) != plain]
        self._problems = {user: every[user] for user in differing or every}


def _outcome(rows: GameRows, game: int) -> list[object]:
    columns = (rows.winner, rows.turns, rows.places, *rows.counts.values(), *rows.measures.values())
    return [column[..., game].tolist() for column in columns if column is not None]
