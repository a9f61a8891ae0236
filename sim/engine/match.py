"""A table: some rules, and a bot in each seat."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import cast

from bluffsim.sim.compiler.diagnostics import CompileError
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.batch.rows import Column, GameRows
from bluffsim.sim.engine.bot import Bot, DecisionFn
from bluffsim.sim.engine.fallback import UserCode
from bluffsim.sim.engine.isolation.seat_state import SharedDataChanged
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
    """Analyses need only `play`. Whatever follows a game decision by decision uses `start`."""

    ruleset: Ruleset
    bots: Sequence[Bot | None]  # None: the caller of `Rollout.steps` answers for that seat

    def play(self, seed: int, deals: range, half_times: Column | None = None, *, pooled: bool = False) -> GameRows:
        """Play these deals to their ends, and return a row for each. `BatchMode` explains the options.

        A game in which a user's compiled code fails is played as plain Python, which either can go on or says why not.
        """
        played: list[GameRows] = []
        waiting = [(self, range(len(deals)))]
        while waiting:
            match, places = waiting.pop()
            part = slice(places.start, places.stop)
            mode = BatchMode(half_times=None if half_times is None else half_times[part], pooled=pooled)
            try:
                played.append(match.start(seed, deals[part], mode).finish())
            except SharedDataChanged:
                waiting.append((match, places))
            except CompiledCodeFailed as failure:
                at = deals[part].index(failure.deal)
                pieces = (
                    (match, places[at + 1 :]),
                    (match.user_code_uncompiled(), places[at : at + 1]),
                    (match, places[:at]),
                )
                waiting += [piece for piece in pieces if piece[1]]
        return GameRows.joined(played)

    def play_tracking_leader(self, seed: int, deals: range) -> GameRows:
        """Play them twice: the first time says when half time is, and the second follows the lead and the waits."""
        return self.play(seed, deals, half_times=self.play(seed, deals).turns // 2)

    def start(self, seed: int, deals: range, mode: Mode = BatchMode()) -> Rollout:  # noqa: B008  (it is frozen)
        """Deal these games, for the caller to play on."""
        self._compile_loops(
            lambda name: None, [fn for fn in (*self.decision_fns, *self.ruleset.decision_fns) if fn.user]
        )
        if self.ruleset.game.is_file:
            return cast(Rollout, self.ruleset.game.module("engine").start(self, seed, deals, mode))
        return Rollout(self.ruleset, self.bots, seed, deals, mode)

    @property
    def decision_fns(self) -> list[DecisionFn]:
        """Of the decisions that can come up."""
        names = self.ruleset.rules.decisions()
        return [bot.decision_fns[name] for bot in self.bots if bot for name in names]

    @property
    def users(self) -> list[UserCode]:
        """The strategies and rules here that users wrote."""
        return list(dict.fromkeys(fn.user for fn in (*self.decision_fns, *self.ruleset.decision_fns) if fn.user))

    @property
    def warnings(self) -> list[str]:
        return list(dict.fromkeys(line for fn in self.decision_fns for line in fn.warnings))

    @property
    def in_python(self) -> bool:
        """Whether some rule, or some decision that can come up, is not compiled."""
        return not all(self.bots) or any(fn.in_python for fn in (*self.decision_fns, *self.ruleset.decision_fns))

    def user_code_uncompiled(self, but: UserCode | None = None) -> "Match":
        """The same table with what users wrote as plain Python, except for one strategy or rule if it is given."""
        bots = {id(bot): bot and bot.user_code_uncompiled(but) for bot in self.bots}
        return Match(self.ruleset.uncompiled(but), [bots[id(bot)] for bot in self.bots])

    @property
    def needs_view_encoder(self) -> bool:
        """Whether Python will be shown views, if only to check that a user's code plays the same when compiled."""
        return not all(self.bots) or not all(fn.compiled and fn.built_in for fn in self.decision_fns)

    def compile(self, on_compile: Callable[[str], None] = lambda name: None) -> None:
        """Get all machine code ready. A user's code that cannot be compiled falls back to plain Python."""
        game, tell = self.ruleset.game, partial(on_compile, self.ruleset.game.title)
        if game.is_file:
            game.module("engine").compile_shared(tell)
        else:
            advance_entry(game, tell)
            deal_entry(game, tell)
            drive_entry(tell)
            if self.needs_view_encoder:
                view_encoder_entry(game, tell)
            if self.ruleset.rules.house_rules:
                hooks_entry(game, tell)
        self._compile_loops(on_compile, [*self.decision_fns, *self.ruleset.decision_fns])

    def _compile_loops(self, on_compile: Callable[[str], None], fns: Sequence[DecisionFn]) -> None:
        """Every function of a strategy is tried before it falls back, so that all its problems can be listed."""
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
        """Yield each function at the table once for each use, with the way to compile it for that."""
        game, bots = self.ruleset.game, {id(bot): bot for bot in self.bots if bot}.values()
        if game.is_file:
            yield from game.module("engine").loops(self)
            return
        for rule in self.ruleset.rules.house_rules:
            yield from ((partial(rule_loop_entry, game, name), fn) for name, fn in rule.decision_fns.items())
        for index, name in decisions_of(self.ruleset):
            yield from ((partial(strategy_loop_entry, game, index), bot.decision_fns[name]) for bot in bots)
