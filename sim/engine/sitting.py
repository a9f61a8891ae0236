"""Some deals at a table, under way: a block, the machine code that plays it, and the rows that it leaves."""

import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import fields
from functools import cached_property, lru_cache, partial
from typing import get_type_hints

import numpy as np

from bluffsim.sim.engine import lanes
from bluffsim.sim.engine.block import MEMORY, NOBODY, Block
from bluffsim.sim.engine.bot import Bot, Way
from bluffsim.sim.engine.decider import decider
from bluffsim.sim.engine.interface import Engine
from bluffsim.sim.engine.modes import BatchMode, LogMode, Mode, StepMode
from bluffsim.sim.engine.outside import Asker, Batch, Outside
from bluffsim.sim.engine.python_calls import PythonCalls
from bluffsim.sim.engine.question import Question
from bluffsim.sim.engine.record import CACHE_LINE, ROW, rounded_up
from bluffsim.sim.engine.referee import Referee
from bluffsim.sim.engine.relay import relay
from bluffsim.sim.engine.rows import Column, Rows
from bluffsim.sim.engine.scribe import is_waiting
from bluffsim.sim.engine.user_code import UserCode
from bluffsim.sim.engine.viewer import Viewer
from bluffsim.sim.errors import RunError
from bluffsim.sim.jit import cache
from bluffsim.sim.jit.compiler import Entry, entry
from bluffsim.sim.rules.game import HANDICAPS, Game
from bluffsim.sim.rules.variants import Ruleset

_MOST_BYTES = 2**25  # of a block's memories and logs
_FAILS_COMPILED = (
    "compiled, this function fails. If Python does not, a whole number may need over 64 bits or have a negative power: "
    "use floats, as in 2.0 ** n"
)


class Abandoned(BaseException):
    """The games were stopped from another thread."""


class CompiledCodeFailed(RunError):
    """A user's compiled code raised or broke the rules. Only plain Python can say what the code means."""

    def __init__(self, way: Way, user: UserCode, deal: int) -> None:
        super().__init__(f"{way.author} failed when compiled, in game {deal + 1}.")
        self.user, self.deal, self.problem = user, deal, way.program.problem(_FAILS_COMPILED)


def driver(on_compile: Callable[[], None] | None = None) -> Entry:
    return entry(cache.digest(cache.sources(), "drive"), lambda: lanes.drive, on_compile)


def advancer(game: Game, on_compile: Callable[[], None] | None = None) -> Entry:
    return entry(cache.digest(cache.sources(game.name), "advance"), lambda: Engine.of(game).advance, on_compile)


def dealer(game: Game, on_compile: Callable[[], None] | None = None) -> Entry:
    return entry(cache.digest(cache.sources(game.name), "deal"), lambda: Engine.of(game).replace_games, on_compile)


def decisions_of(ruleset: Ruleset) -> list[tuple[int, str]]:
    """The number and the name of each that can come up."""
    names = ruleset.rules.decisions()
    return [(index, each.name) for index, each in enumerate(Engine.of(ruleset.game).decisions) if each.name in names]


class Sitting:
    def __init__(self, ruleset: Ruleset, bots: Sequence[Bot | None], seed: int, deals: range, mode: Mode) -> None:
        self.bots, self.seed, self.deals, self.engine = bots, seed, deals, Engine.of(ruleset.game)
        self.ruleset = ruleset = ruleset.uncompiled() if isinstance(mode, StepMode) else ruleset
        ways = [bot.ways[name] for bot in bots if bot for _, name in decisions_of(ruleset)]
        asks_python = not all(bots) or not all(way.compiled for way in ways)
        names_read = frozenset[str]().union(*(way.program.names for way in ways if way.compiled))
        every_name = _every_name(self.engine.view)  # Python may read any field
        batch, self._relayed = BatchMode(), False
        match mode:
            case BatchMode():
                batch, observed = mode, []
                self._relayed = asks_python and all(bots) and not any(way.outside for way in ways)
            case StepMode():
                asks_python, observed = True, [*mode.observed, *(way for way in ways if way.user)]
            case LogMode():
                observed, names_read = ways, names_read | (every_name - self.engine.logs.keys())
        if asks_python:
            names_read = every_name

        t: Block = self.engine.new_block(ruleset.rules, names_read)
        self.block = t
        t.seed = seed - 2**64 if seed >= 2**63 else seed  # the same bits, signed
        t.first_deal, t.deal_step, t.games = deals.start, deals.step, len(deals)
        t.narrated = isinstance(mode, StepMode) and mode.pauses
        # Python gets one game at a time, so that its prints come in order.
        one_lane = asks_python or not all(way.compiled for way in ruleset.ways)
        self._make_room(names_read, 1 if one_lane else min(batch.lanes, len(deals)))
        np.asarray(t.game)[:] = NOBODY
        self._drive, t.engine = driver(), advancer(ruleset.game).address
        t.dealer = dealer(ruleset.game).address
        self.deciders: dict[tuple[int, int], Entry | Asker] = {}
        self.askers: dict[tuple[int, int], Asker] = {}  # those of them that `steps` calls
        self.python = PythonCalls(t, shares=mode is batch and batch.lanes > 1, is_trial=batch.is_trial)
        self.referee = Referee(ruleset, t, self.python) if ruleset.rules.house_rules else None
        self._seat_bots(observed)
        self._make_rows(batch)

    def _make_rows(self, mode: BatchMode) -> None:
        t, ruleset, deals = self.block, self.ruleset, self.deals
        self._counters = ruleset.counters
        names = ruleset.game.counters.names
        kept = [names.index(name) for name in self._counters if name in names]
        np.asarray(t.kept)[: len(kept)] = kept
        t.kept_counters, t.counted = len(kept), sum(1 << counter for counter in kept)
        t.pooled, each = mode.pooled, 1 if mode.pooled else t.players
        columns = lanes.FIRST_COUNTER + len(self._counters) * each
        self.written = np.empty((columns, _row_length(len(deals))), np.int32)
        self.written[lanes.FIRST_COUNTER + len(kept) * each :] = 0  # the rule files' are counted in place
        t.rows, t.row_length = self.written.ctypes.data, self.written.shape[1]
        if mode.half_times is not None:
            self.follow_lead(mode.half_times)

    def follow_lead(self, half_times: Column) -> None:
        """Have the rows record the lead and the waits, given each game's middle turn. Call this before playing."""
        self.block.follows_lead = True
        self.written[lanes.HALF_TIME, : len(self.deals)] = half_times

    def _make_room(self, names_read: frozenset[str], most_lanes: int) -> None:
        """For the memories and the logs, if they are read. Large ones leave the block fewer lanes."""
        t, logs = self.block, [log for name, log in self.engine.logs.items() if name in names_read]
        t.remembers, t.memory_size = (
            "memory" in names_read,
            max(bot.memory_size if bot else MEMORY for bot in self.bots),
        )
        each = 8 * t.players * t.memory_size + sum(log.size for log in logs)
        t.width = t.most_lanes = min(most_lanes, max(_MOST_BYTES // each, 1))
        self.memories = np.zeros((t.most_lanes if t.remembers else 0, t.players, t.memory_size))
        t.memories = self.memories.ctypes.data
        self.logs = [np.zeros((t.most_lanes, log.size), np.uint8) for log in logs]
        for log, kept in zip(logs, self.logs, strict=True):
            t.logs[log.index] = kept.ctypes.data
        np.asarray(t.slot)[:] = range(ROW)

    def _seat_bots(self, observed: Collection[Way]) -> None:
        t, bots = self.block, self.bots
        for index, handicap in enumerate(HANDICAPS):
            t.barred[index] = sum(1 << seat for seat, bot in enumerate(bots) if bot and handicap in bot.barred)
        for seat, bot in enumerate(bots):
            t.alike[seat] = sum(1 << other for other in range(len(bots)) if bots[other] is bot)
            for index, name in decisions_of(self.ruleset):
                if bot and (way := bot.ways[name]).compiled:
                    found = self.deciders[seat, index] = decider(self.ruleset.game, index, way)
                    t.deciders[seat, index] = 0 if way in observed else found.address
                    t.nets[seat, index] = 0 if way.net is None else way.net.ctypes.data
                    for place, parameter in enumerate(way.parameters):
                        t.parameters[seat, index, place] = float(parameter.value)
                    if way.outside:
                        self._seat_policy(seat, index, way.outside, found, way in observed)

    def _seat_policy(self, seat: int, decision: int, policy: Outside, loop: Entry, is_observed: bool) -> None:
        t, seed, deals = self.block, self.seed, self.deals
        if not hasattr(self, "batch"):
            self.batch = Batch(policy.form_for(self.ruleset), t.most_lanes)
        self.batch.serve(t, seat, decision)

        def where(lane: int) -> str:
            return f"seed {seed}, game {deals[t.game[lane]] + 1}, seat {t.who[lane] + 1}"

        t.deciders[seat, decision] = 0
        asker = self.deciders[seat, decision] = Asker(policy, loop, self.batch, where)
        if not is_observed:
            self.askers[seat, decision] = asker

    @cached_property
    def viewer(self) -> Viewer:
        sizes = [bot.memory_size if bot else MEMORY for bot in self.bots]
        return Viewer(self.ruleset.game, self.block, self.memories, sizes)

    @property
    def rows(self) -> Rows:
        """Once every game is over."""
        rows = self.written[:, : len(self.deals)]
        counts = dict(zip(self._counters, np.split(rows[lanes.FIRST_COUNTER :], len(self._counters)), strict=True))
        return Rows(rows[lanes.WINNER], rows[lanes.TURNS], counts, *rows[lanes.HALF_TIME_LEADER : lanes.FIRST_COUNTER])

    def steps(self, drive: Callable[[], int] | None = None) -> Iterator[Question | None]:
        """Each question for a seat that is not compiled, to answer before going on. None is a pause after a turn."""
        t, thread = self.block, threading.current_thread()
        drive = drive or partial(self._drive.call, t.address)
        thread.block = t  # type: ignore[attr-defined]  # so that `abandon` can reach it
        while not getattr(thread, "abandoned", False) and (status := drive()) != lanes.DONE:
            if t.objection:
                break
            if status == lanes.FAULT:
                self._explain_fault()
            elif status == lanes.TURN_OVER:
                yield None
            elif self.askers and (asker := self.askers.get((t.player, t.decision))):
                if asker.call(t.address):
                    self._explain_fault()
            elif is_waiting(t, 0):
                yield Question(self, t.who[0])
        if getattr(thread, "abandoned", False):
            raise Abandoned
        if self.referee and t.objection:
            if (way := self.referee.way).compiled and way.user:
                raise CompiledCodeFailed(way, way.user, self.deals[t.objected_game])
            raise self.referee.failure(self.bots, self.seed, self.deals)

    def finish(self) -> Rows:
        """Have the bots answer every question."""
        for question in self.steps(partial(relay, self, self._drive.address) if self._relayed else None):
            if question:
                question.answer(question.ask_bot())
        self.python.check_unchanged()
        return self.rows

    def _explain_fault(self) -> None:
        """Compiled code knows only that something went wrong. Asked the same question, Python can say what."""
        t = self.block
        lane = min((lane for lane in range(t.width) if t.fault[lane]), key=lambda lane: t.game[lane])
        deal, bot = self.deals[t.game[lane]], self.bots[t.who[lane]]
        assert bot is not None
        if (way := bot.ways[self.engine.decisions[t.decision].name]).user:
            raise CompiledCodeFailed(way, way.user, deal)
        Sitting(self.ruleset, self.bots, self.seed, range(deal, deal + 1), StepMode(bot.ways.values())).finish()
        raise Question(self, t.who[lane], lane).failure("failed when compiled, though not as plain Python")


def abandon(thread: threading.Thread) -> None:
    """Have a thread give up its games at their next decision."""
    thread.abandoned = True  # type: ignore[attr-defined]
    if block := getattr(thread, "block", None):
        block.stop = True


def _row_length(games: int) -> int:
    """An odd number of cache lines, so that one game's entries don't all compete for the same few."""
    line = CACHE_LINE // np.dtype(np.int32).itemsize
    length = rounded_up(games, line)
    return length if length // line % 2 else length + line


@lru_cache
def _every_name(view: type) -> frozenset[str]:
    kinds = [view, *(hint for hint in get_type_hints(view).values() if hasattr(hint, "__dataclass_fields__"))]
    return frozenset(field.name for kind in kinds for field in fields(kind))
