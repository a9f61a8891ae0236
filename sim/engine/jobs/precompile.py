"""Compiles the built-in machine code that some matches need and the cache lacks, on several cores.

Meanwhile the main process compiles users' code, since only it is sure to have the same functions. `preparation.py`
calls this module.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

from bluffsim.sim.compiler.compile_pool import compile_in_parallel
from bluffsim.sim.compiler.program import Program
from bluffsim.sim.core.game import Game
from bluffsim.sim.engine.bot import DecisionFn
from bluffsim.sim.engine.jobs.moments import moments_entry
from bluffsim.sim.engine.match import Match
from bluffsim.sim.engine.rollout import advance_entry, deal_entry, decisions_of, drive_entry
from bluffsim.sim.engine.rule_loop import hooks_entry
from bluffsim.sim.engine.strategy_loop import strategy_loop_entry
from bluffsim.sim.engine.views.view_encoder import view_encoder_entry


@dataclass(frozen=True)
class _BuiltIn:
    """The job of compiling one built-in decision function. It is pickled by the function's name."""

    game: Game
    index: int
    decision_fn: DecisionFn

    def __call__(self, on_compile: Callable[[], None] | None = None) -> None:
        strategy_loop_entry(self.game, self.index, self.decision_fn, on_compile)

    def __reduce__(self) -> tuple[Any, ...]:
        fn = self.decision_fn
        return _unpickle, (self.game, self.index, fn.program.function, fn.parameters, fn.net, fn.one_lane)

    @property
    def size(self) -> int:
        return sum(len(code.co_code) for code in self.decision_fn.program.frozen.codes)


def _unpickle(
    game: Game, index: int, function: Callable[..., Any], parameters: Any, net: Any, one_lane: bool
) -> _BuiltIn:
    return _BuiltIn(
        game, index, DecisionFn(Program(function), parameters, "", built_in=True, net=net, one_lane=one_lane)
    )


def precompile_matches(matches: Iterable[Match], cores: int, on_compile: Callable[[str], None]) -> None:
    """Compile what is missing, largest first. `on_compile` is called with the name of each game or strategy."""
    entries: dict[tuple[Callable[..., object], str], Game] = {}
    decisions: dict[tuple[int, Program, bool], _BuiltIn] = {}
    users_code = []
    for match in matches:
        if (game := match.ruleset.game).is_file:
            continue
        needed = {
            advance_entry: True,
            deal_entry: True,
            hooks_entry: match.ruleset.rules.house_rules,
            view_encoder_entry: match.needs_view_encoder,
        }
        if match.users and not match.ruleset.rules.choices:  # a choice is compiled only after games have been played
            users_code.append(partial(match.compile_users_code, on_compile))
        entries |= {(part, game.name): game for part in needed if needed[part]}
        for index, name in decisions_of(match.ruleset):
            fns = (bot.decision_fns[name] for bot in match.bots if bot)
            decisions |= {
                (index, fn.program, fn.one_lane): _BuiltIn(game, index, fn) for fn in fns if fn.built_in and fn.compiled
            }
    parts = {partial(part, game): game.title for (part, _), game in entries.items()}
    missing = [part for part, title in parts.items() if _is_missing(part, partial(on_compile, title))]
    missing_loops = [job for job in decisions.values() if _is_missing(job, partial(on_compile, job.decision_fn.owner))]
    small = [part for part in (moments_entry, drive_entry) if missing and _is_missing(part, lambda: None)]
    compile_in_parallel([*missing, *sorted(missing_loops, key=lambda job: -job.size), *small], cores, users_code)


class _MissingError(Exception):
    pass


def _is_missing(job: Callable[[Callable[[], None]], object], on_compile: Callable[[], None]) -> bool:
    """Return whether a job's machine code is absent from the cache, without compiling it."""

    def instead_of_compiling() -> None:
        raise _MissingError

    try:
        job(instead_of_compiling)
    except _MissingError:
        on_compile()
        return True
    return False
