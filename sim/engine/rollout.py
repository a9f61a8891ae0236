"""Defines `Rollout`: some deals of a match in progress, with their block, its machine code and the rows that it fills.

`Match.start` creates one, in one of the modes of `rollout_modes.py`:

- `BatchMode` plays to the end as fast as possible. Call `finish`, which returns the rows. `Match.play` does this.
- `StepMode` plays one game at a time. Iterate over `steps`, and answer each `Question`. Replays, people and the
  PettingZoo environment do this.
- `LogMode` plays games side by side, but returns to Python before every decision, for `decision_log.py` to record it.

The mode changes how the games are driven, and never how they turn out.
"""

import threading
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import fields, replace
from functools import cached_property, lru_cache, partial
from typing import Any, get_type_hints

import numpy as np

from bluffsim.sim.compiler import cache
from bluffsim.sim.compiler.jit import NO_INNER_VECTORS, EntryPoint, entry_point
from bluffsim.sim.core.game import HANDICAPS, Game
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.batch import lanes
from bluffsim.sim.engine.batch.block import MEMORY, NOBODY, Block
from bluffsim.sim.engine.batch.game_kernels import GameKernels
from bluffsim.sim.engine.batch.record import CACHE_LINE, COLUMN_LENGTH, rounded_up
from bluffsim.sim.engine.batch.rows import Column, GameRows
from bluffsim.sim.engine.bot import Bot, DecisionFn
from bluffsim.sim.engine.choices.python_ask import Chooser
from bluffsim.sim.engine.choices.question import ChoiceQuestion, Said
from bluffsim.sim.engine.choices.rule_session import RuleSession
from bluffsim.sim.engine.choices.signature import Signature
from bluffsim.sim.engine.fallback import UserCode
from bluffsim.sim.engine.policy.external_policy import ExternalPolicy, ObsBatch, PolicyCaller
from bluffsim.sim.engine.python_calls import PythonCalls
from bluffsim.sim.engine.python_driver import drive_python
from bluffsim.sim.engine.question import Question
from bluffsim.sim.engine.rewind import Rewinder
from bluffsim.sim.engine.rollout_modes import BatchMode, LogMode, Mode, StepMode
from bluffsim.sim.engine.rule_runner import RuleRunner
from bluffsim.sim.engine.strategy_loop import strategy_loop_entry
from bluffsim.sim.engine.views.view_decoder import ViewDecoder
from bluffsim.sim.engine.views.view_encoder import is_waiting
from bluffsim.sim.errors import RunError

_MAX_BYTES = 2**25  # the limit for a block's memories and logs together
_FAILS_COMPILED = (
    "compiled, this function fails. If Python does not, a whole number may need over 64 bits or have a negative power: "
    "use floats, as in 2.0 ** n"
)


class Cancelled(BaseException):
    """The games were cancelled from another thread."""


class CompiledCodeFailed(RunError):
    """A user's compiled code raised or broke the rules. Playing that deal as plain Python shows why."""

    def __init__(self, fn: DecisionFn, user: UserCode, deal: int) -> None:
        super().__init__(f"{fn.author} failed when compiled, in game {deal + 1}.")
        self.user, self.deal, self.problem = user, deal, fn.program.problem(_FAILS_COMPILED)


def choice_failure(chooser: Chooser, deal: int) -> CompiledCodeFailed:
    """Return the error for a strategy whose compiled code has failed in the open choice."""
    fn, reason = chooser.failed_function()
    assert fn.user
    failure = CompiledCodeFailed(fn, fn.user, deal)
    failure.problem = fn.program.problem(reason) if reason else failure.problem
    return failure


def drive_entry(on_compile: Callable[[], None] | None = None) -> EntryPoint:
    return entry_point(cache.digest(cache.sources(), "drive"), lambda: lanes.drive, on_compile)


def advance_entry(game: Game, on_compile: Callable[[], None] | None = None) -> EntryPoint:
    return entry_point(
        cache.digest(cache.sources(game.name), "advance"),
        lambda: GameKernels.of(game).advance,
        on_compile,
        NO_INNER_VECTORS,
    )


def deal_entry(game: Game, on_compile: Callable[[], None] | None = None) -> EntryPoint:
    return entry_point(
        cache.digest(cache.sources(game.name), "deal"), lambda: GameKernels.of(game).replace_games, on_compile
    )


def decisions_of(ruleset: Ruleset) -> list[tuple[int, str]]:
    """Return the index and the name of each decision that can come up under these rules."""
    names = ruleset.rules.decisions()
    return [
        (index, decision.name)
        for index, decision in enumerate(GameKernels.of(ruleset.game).decisions)
        if decision.name in names
    ]


class Rollout:
    """Some deals of a match, dealt into a block and ready to be played by `finish` or `steps`."""

    def __init__(
        self,
        ruleset: Ruleset,
        bots: Sequence[Bot | None],
        seed: int,
        deals: range,
        mode: Mode,
        signatures: Mapping[str, Signature],
    ) -> None:
        """`signatures` describe the rule files' choices, as far as compiled code needs them."""
        self.bots, self.seed, self.deals, self.kernels = bots, seed, deals, GameKernels.of(ruleset.game)
        choice_fns = [bot.decision_fns[name] for bot in bots if bot for name in ruleset.rules.choices]
        if isinstance(mode, StepMode):
            ruleset = ruleset.uncompiled()
        elif isinstance(mode, LogMode) or not all(bots) or any(fn.in_python for fn in choice_fns):
            rules = (rule.uncompiled() if rule.choices else rule for rule in ruleset.rules.house_rules)
            ruleset = replace(ruleset, rules=ruleset.rules.with_house_rules(rules))  # compiled rules cannot ask Python
        self.ruleset = ruleset
        self._decisions = decisions_of(ruleset)
        fns = [bot.decision_fns[name] for bot in bots if bot for _, name in self._decisions] + choice_fns
        asks_python = not all(bots) or not all(fn.compiled or fn.external_policy for fn in fns)
        names_read = frozenset[str]().union(*(fn.names for fn in fns if fn.compiled))
        every_name = _view_field_names(self.kernels.view)  # Python may read any field
        batch, self._uses_python_driver = BatchMode(), False
        match mode:
            case BatchMode():
                batch, observed = mode, []
                self._uses_python_driver = asks_python and all(bots) and not any(fn.external_policy for fn in fns)
            case StepMode():
                asks_python, observed = True, [*mode.observed, *(fn for fn in fns if fn.user)]
            case LogMode():
                observed, names_read = fns, names_read | (every_name - self.kernels.logs.keys())
        if asks_python:
            names_read = every_name
        elif choice_fns and not all(fn.compiled for fn in ruleset.decision_fns):  # a policy or `on_event` sees views
            names_read |= every_name - {"memory", *self.kernels.logs}

        t: Block = self.kernels.new_block(ruleset.rules, names_read)
        self.block = t
        assign_deals(t, seed, deals)
        t.narrated = isinstance(mode, StepMode) and mode.pauses
        # Python gets one game at a time, so that its prints come in order.
        one_lane = asks_python or not all(fn.compiled for fn in ruleset.decision_fns)
        self._allocate(names_read, 1 if one_lane else min(batch.lanes, lanes.lanes_for(len(deals))))
        np.asarray(t.game)[:] = NOBODY
        self._drive, t.advance_entry = drive_entry(), advance_entry(ruleset.game).address
        t.deal_entry = deal_entry(ruleset.game).address
        self.strategy_loops: dict[tuple[int, int], EntryPoint | PolicyCaller] = {}
        self.policy_callers: dict[tuple[int, int], PolicyCaller] = {}  # those of them that `steps` calls
        self.python = PythonCalls(t, shares=mode is batch and batch.lanes > 1, is_trial=batch.is_trial)
        self._seat_bots(observed)
        self._make_rows(batch)
        self.on_event: Callable[[Said | ChoiceQuestion], None] = lambda event: None  # hears rules in plain Python
        self.rule_runner: RuleRunner | None = None
        self.rewinder: Rewinder | None = None
        self._signatures = signatures
        if ruleset.rules.house_rules:
            self._attach_rules(isinstance(mode, StepMode) or any(fn.external_policy for fn in choice_fns))

    def _attach_rules(self, is_only_try: bool) -> None:
        """If a game could not be played again after a compiled choice had failed, users' choices are plain Python."""
        t, bots = self.block, self.bots
        if is_only_try:
            bots = [bot and bot.user_code_uncompiled() for bot in bots]
        self.chooser = Chooser(self.ruleset, bots, t, self.memories, self.python, self._signatures)
        self.session = RuleSession(t, self.chooser, self._view_at_choice, lambda event: self.on_event(event))
        self.rule_runner = RuleRunner(self.ruleset, t, self.python, self.session)
        if self.ruleset.rules.choices and not all(bots):
            self.rewinder = Rewinder(self, self.session, [self.row_buffer, self.memories], self.logs)

    def _view_at_choice(self, seat: int) -> Any:
        return self.choice_decoder.view_of(seat, 0, afresh=True)

    def _make_rows(self, mode: BatchMode) -> None:
        """Allocate the rows of results, and tell the block which counters to write to them."""
        t, ruleset, deals = self.block, self.ruleset, self.deals
        self._counters = ruleset.counters
        names = ruleset.game.counters.names
        kept = [names.index(name) for name in self._counters if name in names]
        np.asarray(t.kept)[: len(kept)] = kept
        t.kept_counters, t.counted = len(kept), sum(1 << counter for counter in kept)
        t.pooled, columns_per_counter = mode.pooled, 1 if mode.pooled else t.players
        columns = lanes.FIRST_COUNTER + len(self._counters) * columns_per_counter
        self._counter_columns = slice(lanes.FIRST_COUNTER, columns)
        if ruleset.rules.has_places:
            t.place_column, columns = columns, columns + t.players
        self.row_buffer = np.empty((columns, _row_length(len(deals))), np.int32)
        # The rule files' counters are incremented in place, so they start at 0.
        self.row_buffer[self._counter_columns][len(kept) * columns_per_counter :] = 0
        t.rows, t.row_length = self.row_buffer.ctypes.data, self.row_buffer.shape[1]
        if mode.half_times is not None:
            self.track_leader(mode.half_times)

    def track_leader(self, half_times: Column) -> None:
        """Also record lead changes and waits, given each game's middle turn. Call this before playing."""
        self.block.tracks_leader = True
        self.row_buffer[lanes.HALF_TIME, : len(self.deals)] = half_times

    def _allocate(self, names_read: frozenset[str], max_lanes: int) -> None:
        """Allocate the memories and logs that the strategies read. Large ones leave the block fewer lanes."""
        t, logs = self.block, [log for name, log in self.kernels.logs.items() if name in names_read]
        t.keeps_memory = "memory" in names_read
        t.memory_size = max(bot.memory_size if bot else MEMORY for bot in self.bots)
        lane_bytes = 8 * t.players * t.memory_size + sum(log.size for log in logs)
        t.width = t.max_lanes = min(max_lanes, max(_MAX_BYTES // lane_bytes, 1))
        self.memories = np.zeros((t.max_lanes if t.keeps_memory else 0, t.players, t.memory_size))
        t.memories = self.memories.ctypes.data
        self.logs = [np.zeros((t.max_lanes, log.size), np.uint8) for log in logs]
        for log, buffer in zip(logs, self.logs, strict=True):
            t.logs[log.index] = buffer.ctypes.data
        np.asarray(t.slot)[:] = range(COLUMN_LENGTH)

    def _seat_bots(self, observed: Collection[DecisionFn]) -> None:
        """Give the block each seat's compiled loops and parameters.

        A loop's address is left at 0 if it is `observed` or not compiled, which makes `drive` return to Python there.
        """
        t, bots = self.block, self.bots
        for index, handicap in enumerate(HANDICAPS):
            t.barred[index] = sum(1 << seat for seat, bot in enumerate(bots) if bot and handicap in bot.barred)
        loops: dict[tuple[int, int], EntryPoint] = {}  # seats mostly share their bots
        for seat, bot in enumerate(bots):
            t.same_strategy[seat] = sum(1 << other for other in range(len(bots)) if bots[other] is bot)
            for index, name in self._decisions:
                if bot and (fn := bot.decision_fns[name]).compiled:
                    loop = loops.get((id(fn), index)) or strategy_loop_entry(self.ruleset.game, index, fn)
                    loops[id(fn), index] = self.strategy_loops[seat, index] = loop
                    t.strategy_loops[seat, index] = 0 if fn in observed else loop.address
                    t.nets[seat, index] = 0 if fn.net is None else fn.net.ctypes.data
                    for place, parameter in enumerate(fn.parameters):
                        t.parameters[seat, index, place] = float(parameter.value)
                    if fn.external_policy:
                        self._seat_policy(seat, index, fn.external_policy, loop, fn in observed)

    def _seat_policy(
        self, seat: int, decision: int, policy: ExternalPolicy, loop: EntryPoint, is_observed: bool
    ) -> None:
        t, seed, deals = self.block, self.seed, self.deals
        if not hasattr(self, "batch"):
            self.batch = ObsBatch(policy.space_spec_for(self.ruleset), t.max_lanes)
        self.batch.attach(t, seat, decision)

        def where(lane: int) -> str:
            return f"seed {seed}, game {deals[t.game[lane]] + 1}, seat {t.who[lane] + 1}"

        t.strategy_loops[seat, decision] = 0
        policy_caller = self.strategy_loops[seat, decision] = PolicyCaller(policy, loop, self.batch, where)
        if not is_observed:
            self.policy_callers[seat, decision] = policy_caller

    @cached_property
    def view_decoder(self) -> ViewDecoder:
        return self._new_decoder()

    @cached_property
    def choice_decoder(self) -> ViewDecoder:
        """Makes the views at rules' choices, which can come while `view_decoder` is in the middle of a call."""
        return self._new_decoder()

    def _new_decoder(self) -> ViewDecoder:
        sizes = [bot.memory_size if bot else MEMORY for bot in self.bots]
        return ViewDecoder(self.ruleset.game, self.block, self.memories, sizes)

    @property
    def rows(self) -> GameRows:
        """The results, which are valid once every game is over."""
        rows = self.row_buffer[:, : len(self.deals)]
        counts = dict(zip(self._counters, np.split(rows[self._counter_columns], len(self._counters)), strict=True))
        leader, changes, wait, left_out = rows[lanes.HALF_TIME_LEADER : lanes.FIRST_COUNTER]
        places = rows[self.block.place_column :] if self.block.place_column else None
        measures = self.chooser.measured if self.rule_runner else {}
        return GameRows(
            rows[lanes.WINNER], rows[lanes.TURNS], counts, leader, changes, wait, left_out, places, measures
        )

    def steps(self, drive: Callable[[], int] | None = None) -> Iterator[Question | ChoiceQuestion | None]:
        """Play on, and yield each question that the caller must answer before taking the next.

        In a `StepMode` that pauses, also yield None after each turn. `drive` replaces the compiled loop that plays on
        until Python is needed.
        """
        t = self.block
        drive = drive or partial(self._drive.call, t.address)
        is_cancelled = make_cancellable(t)
        while not is_cancelled():
            status = (yield from self.rewinder.drive(drive)) if self.rewinder else drive()
            if status == lanes.DONE or t.rule_error:
                break
            if status == lanes.FAULT:
                self._explain_fault()
            elif status == lanes.TURN_OVER:
                yield None
            elif self.policy_callers and (policy_caller := self.policy_callers.get((t.player, t.decision))):
                if policy_caller.call(t.address):
                    self._explain_fault()
            elif is_waiting(t, 0):
                yield Question(self, t.who[0])
        if is_cancelled():
            raise Cancelled
        if self.rule_runner and t.rule_error:
            if self.chooser.buffer.failed:
                raise choice_failure(self.chooser, self.deals[t.rule_error_game])
            if (fn := self.rule_runner.decision_fn).compiled and fn.user:
                raise CompiledCodeFailed(fn, fn.user, self.deals[t.rule_error_game])
            raise self.rule_runner.failure(self.bots, self.seed, self.deals)

    def finish(self) -> GameRows:
        """Play every game to its end, with the bots answering every question, and return the rows."""
        for question in self.steps(
            partial(drive_python, self, self._drive.address) if self._uses_python_driver else None
        ):
            if isinstance(question, Question):
                question.answer(question.ask_bot())
        self.python.check_unchanged()
        return self.rows

    def _explain_fault(self) -> None:
        """Raise the error for a fault. Compiled code only flags one, so Python replays the game to describe it."""
        t = self.block
        lane = min((lane for lane in range(t.width) if t.fault[lane]), key=lambda lane: t.game[lane])
        deal, bot = self.deals[t.game[lane]], self.bots[t.who[lane]]
        assert bot is not None
        if (fn := bot.decision_fns[self.kernels.decisions[t.decision].name]).user:
            raise CompiledCodeFailed(fn, fn.user, deal)
        mode = StepMode(bot.decision_fns.values())
        Rollout(self.ruleset, self.bots, self.seed, range(deal, deal + 1), mode, self._signatures).finish()
        raise Question(self, t.who[lane], lane).failure("failed when compiled, though not as plain Python")


def assign_deals(t: Block, seed: int, deals: range) -> None:
    """Tell a block which deals of which seed it is to play."""
    t.seed = seed - 2**64 if seed >= 2**63 else seed  # the same bits, signed
    t.first_deal, t.deal_step, t.games = deals.start, deals.step, len(deals)


def make_cancellable(t: Block) -> Callable[[], bool]:
    """Let `cancel` stop this block, which the current thread plays. Return a function that says whether it has."""
    thread = threading.current_thread()
    thread.block = t  # type: ignore[attr-defined]
    return partial(getattr, thread, "cancelled", False)


def cancel(thread: threading.Thread) -> None:
    """Make a thread abandon its games at their next decision, by raising `Cancelled`."""
    thread.cancelled = True  # type: ignore[attr-defined]
    if block := getattr(thread, "block", None):
        block.stop = True


def _row_length(games: int) -> int:
    """Return `games` rounded up to an odd number of cache lines, so that columns fall in different cache sets."""
    line = CACHE_LINE // np.dtype(np.int32).itemsize
    length = rounded_up(games, line)
    return length if length // line % 2 else length + line


@lru_cache
def _view_field_names(view: type) -> frozenset[str]:
    kinds = [view, *(hint for hint in get_type_hints(view).values() if hasattr(hint, "__dataclass_fields__"))]
    return frozenset(field.name for kind in kinds for field in fields(kind))
