"""Defines `Match`, a ruleset with a bot in each seat. It is the whole interface between the analyses and the engine.

`Match.play(seed, deals)` means "play these deals, and give me a row for each". It returns `GameRows`, and hides whether
the game is built in or a user's file, and which code is compiled. Analyses need nothing else.

A caller that follows a game decision by decision, such as a replay or an environment, calls `Match.start` with a mode
from `rollout_modes.py`, and drives the `Rollout` that it returns.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import cast

from bluffsim.sim.compiler.diagnostics import CompileError
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.batch.game_kernels import GameKernels
from bluffsim.sim.engine.batch.rows import Column, GameRows
from bluffsim.sim.engine.bot import Bot, DecisionFn, chooses_evenly
from bluffsim.sim.engine.choices.signature import Signature
from bluffsim.sim.engine.choices.strategy_entry import strategy_entry
from bluffsim.sim.engine.fallback import UserCode
from bluffsim.sim.engine.isolation.seat_state import SharedDataChanged
from bluffsim.sim.engine.pilot import pilot_signatures
from bluffsim.sim.engine.rollout import (
    CompiledCodeFailed,
    Rollout,
    advance_entry,
    deal_entry,
    decisions_of,
    drive_entry,
)
from bluffsim.sim.engine.rollout_modes import BatchMode, Mode
from bluffsim.sim.engine.rule_loop import hooks_entry, rule_loop_entry
from bluffsim.sim.engine.strategy_loop import strategy_loop_entry
from bluffsim.sim.engine.views.view_encoder import view_encoder_entry

Compile = Callable[[DecisionFn, Callable[[], None]], object]  # compiles a function, unless it is in the cache


@dataclass(frozen=True)
class Match:
    """A ruleset with a bot in each seat. It holds no game, so it can play any deals, from any thread."""

    ruleset: Ruleset
    bots: Sequence[Bot | None]  # None: the caller of `Rollout.steps` answers for that seat

    def __post_init__(self) -> None:
        if choices := self.ruleset.rules.choices:
            bots = {id(bot): bot and bot.choosing(choices) for bot in self.bots}
            object.__setattr__(self, "bots", [bots[id(bot)] for bot in self.bots])

    def play(self, seed: int, deals: range, half_times: Column | None = None, *, pooled: bool = False) -> GameRows:
        """Play these deals to their ends, and return a row for each. `BatchMode` explains the options.

        A deal in which a user's compiled code fails is played again as plain Python, which succeeds or raises a clear
        error.
        """
        played: list[GameRows] = []
        waiting = [(self, range(len(deals)))]
        while waiting:
            match, indices = waiting.pop()
            part = slice(indices.start, indices.stop)
            mode = BatchMode(half_times=None if half_times is None else half_times[part], pooled=pooled)
            try:
                played.append(match.start(seed, deals[part], mode).finish())
            except SharedDataChanged:
                waiting.append((match, indices))
            except CompiledCodeFailed as failure:
                at = deals[part].index(failure.deal)
                pieces = (
                    (match, indices[at + 1 :]),
                    (match.user_code_uncompiled(), indices[at : at + 1]),
                    (match, indices[:at]),
                )
                waiting += [piece for piece in pieces if piece[1]]
        return GameRows.joined(played)

    def play_tracking_leader(self, seed: int, deals: range) -> GameRows:
        """Play as `play` does, and also record lead changes, waits and who leads at half time.

        The deals are played twice, because a game's half time is known only once it has ended.
        """
        return self.play(seed, deals, half_times=self.play(seed, deals).turns // 2)

    def start(self, seed: int, deals: range, mode: Mode = BatchMode()) -> Rollout:  # noqa: B008  (it is frozen)
        """Return a rollout of these deals in the given mode, for the caller to drive."""
        self.compile_users_code()
        if self.ruleset.game.is_file:
            return cast(Rollout, self.ruleset.game.module("engine").start(self, seed, deals, mode))
        return Rollout(self.ruleset, self.bots, seed, deals, mode, self._signatures())

    def _signatures(self) -> Mapping[str, Signature]:
        """Describe the rule files' choices, if any strategy makes one in compiled code."""
        fns = (bot.decision_fns[name] for bot in self.bots if bot for name in self.ruleset.rules.choices)
        return pilot_signatures(self.ruleset) if any(fn.compiled and not chooses_evenly(fn) for fn in fns) else {}

    @property
    def decision_fns(self) -> list[DecisionFn]:
        """Each seat's function for each decision that can come up."""
        names = self.ruleset.rules.decisions()
        return [bot.decision_fns[name] for bot in self.bots if bot for name in names]

    @property
    def users(self) -> list[UserCode]:
        """The strategies and rule files in this match that users wrote."""
        return list(dict.fromkeys(fn.user for fn in (*self.decision_fns, *self.ruleset.decision_fns) if fn.user))

    @property
    def warnings(self) -> list[str]:
        return list(dict.fromkeys(line for fn in self.decision_fns for line in fn.warnings))

    @property
    def in_python(self) -> bool:
        """Whether some rule, or some decision that can come up, is not compiled."""
        return not all(self.bots) or any(fn.in_python for fn in (*self.decision_fns, *self.ruleset.decision_fns))

    def user_code_uncompiled(self, but: UserCode | None = None) -> "Match":
        """Return the same match with users' code as plain Python, except for `but`."""
        bots = {id(bot): bot and bot.user_code_uncompiled(but) for bot in self.bots}
        return Match(self.ruleset.uncompiled(but), [bots[id(bot)] for bot in self.bots])

    @property
    def needs_view_encoder(self) -> bool:
        """Whether Python will be shown views, if only to check that a user's code plays the same when compiled."""
        return not all(self.bots) or not all(fn.compiled and fn.built_in for fn in self.decision_fns)

    def compile(self, on_compile: Callable[[str], None] = lambda name: None) -> None:
        """Compile or load all the machine code. A user's code that cannot be compiled falls back to plain Python."""
        game, notify = self.ruleset.game, partial(on_compile, self.ruleset.game.title)
        if game.is_file:
            game.module("engine").compile_shared(partial(on_compile, "the engine for game files"))
        else:
            advance_entry(game, notify)
            deal_entry(game, notify)
            drive_entry(notify)
            if self.needs_view_encoder:
                view_encoder_entry(game, notify)
            if self.ruleset.rules.house_rules:
                hooks_entry(game, notify)
        self._compile_loops(on_compile, [*self.decision_fns, *self.ruleset.decision_fns])

    def compile_users_code(self, on_compile: Callable[[str], None] = lambda name: None) -> None:
        self._compile_loops(on_compile, [fn for fn in (*self.decision_fns, *self.ruleset.decision_fns) if fn.user])

    def _compile_loops(self, on_compile: Callable[[str], None], fns: Sequence[DecisionFn]) -> None:
        """Compile these functions. All are tried, even after one fails, so that every problem can be listed."""
        if not (wanted := {id(fn) for fn in fns if fn.compiled}):
            return
        for compile_loop, fn in self._loops():
            if id(fn) not in wanted:
                continue
            try:
                compile_loop(fn, partial(on_compile, fn.owner))
            except CompileError as error:
                if not fn.user:
                    raise
                fn.user.fall_back(error.problems)
            if fn.user:
                fn.user.has_compiled = not fn.user.problems

    def _loops(self) -> Iterator[tuple[Compile, DecisionFn]]:
        """Yield each function in the match once for each use, with what compiles it for that use."""
        game, bots = self.ruleset.game, {id(bot): bot for bot in self.bots if bot}.values()
        if game.is_file:
            yield from game.module("engine").loops(self)
            return
        for rule in self.ruleset.rules.house_rules:
            yield from ((partial(rule_loop_entry, self.ruleset, name), fn) for name, fn in rule.decision_fns.items())
        for index, name in decisions_of(self.ruleset):
            yield from ((partial(strategy_loop_entry, game, index), bot.decision_fns[name]) for bot in bots)
        for name, signature in self._signatures().items():
            compile_choice = partial(strategy_entry, GameKernels.of(game).block, name, signature)
            yield from ((compile_choice, fn) for bot in bots if not chooses_evenly(fn := bot.decision_fns[name]))
