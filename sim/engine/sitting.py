"""Some deals at a table, under way: a block, the machine code that plays it, and the rows that it leaves."""

import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property, lru_cache, partial
from typing import Any, get_type_hints

import numpy as np
from numpy.typing import NDArray

from bluffsim.sim.engine import lanes
from bluffsim.sim.engine.block import MEMORY, NOBODY, Block
from bluffsim.sim.engine.bot import Bot, Way
from bluffsim.sim.engine.decider import decider
from bluffsim.sim.engine.interface import Engine
from bluffsim.sim.engine.outside import Asker, Batch, Outside
from bluffsim.sim.engine.question import Question
from bluffsim.sim.engine.record import CACHE_LINE, LANES, ROW, rounded_up
from bluffsim.sim.engine.referee import Referee
from bluffsim.sim.engine.relay import relay
from bluffsim.sim.engine.scribe import is_waiting
from bluffsim.sim.engine.viewer import Viewer
from bluffsim.sim.jit import cache
from bluffsim.sim.jit.compile_errors import WrongReturn
from bluffsim.sim.jit.compiler import Entry, entry
from bluffsim.sim.rules.game import HANDICAPS, Game
from bluffsim.sim.rules.variants import Ruleset

Column = NDArray[np.int32]
_GAMES_TO_FIND_A_FAULT, _GAMES_TO_FIND_A_RULES = 20, 500
_MOST_BYTES = 2**25  # of a block's memories and logs


@dataclass(frozen=True)
class Rows:
    """What happened in each of some games. Seats count from 0. A winner may also be NOBODY or DRAWN."""

    winner: Column
    turns: Column
    counts: dict[str, Column]  # each counter, by seat and game; if they are pooled, one seat has all the table's
    half_time_leader: Column  # these four are filled by `Table.drama` alone
    lead_changes: Column
    longest_wait: Column  # the most turns in a row that any seat sat through
    left_out: Column  # how many seats had no turn


class Abandoned(Exception):
    """The run was stopped from another thread."""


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
    def __init__(
        self,
        ruleset: Ruleset,
        bots: Sequence[Bot | None],
        seed: int,
        deals: range,
        half_times: Column | None = None,
        narrated: bool = False,
        heard: Collection[Way] = (),
        most_lanes: int = LANES,
        side_by_side: bool = False,
        pooled: bool = False,
    ) -> None:
        """A compiled way that is `heard` gets its questions from `steps`, as an uncompiled one does.

        That is a game at a time, unless the caller will drive them `side_by_side`, and all is compiled.
        """
        if not all(bots):  # a person's game cannot be played again to find a rule's fault
            ruleset = ruleset.uncompiled()
        self.ruleset, self.bots, self.seed, self.deals = ruleset, bots, seed, deals
        self.engine = Engine.of(ruleset.game)
        ways = [bot and bot.ways[name] for bot in bots for _, name in decisions_of(ruleset)]
        compiled = [way.program for way in ways if way and way.compiled]
        # Python may read any field, and gets one game at a time, so that its prints come in order.
        in_python = narrated or bool(heard) or len(compiled) < len(ways)
        has_policy = any(way and way.outside for way in ways)
        self._relayed = len(compiled) < len(ways) and all(bots) and not (heard or narrated or has_policy)
        names_read = frozenset[str]().union(*(p.names for p in compiled if not in_python or side_by_side))
        side_by_side &= len(compiled) == len(ways)
        if in_python:
            names_read |= _every_name(self.engine.view) - (self.engine.logs.keys() if side_by_side else set())

        t: Block = self.engine.new_block(ruleset.rules, names_read)
        self.block = t
        t.seed = seed - 2**64 if seed >= 2**63 else seed  # the same bits, signed
        t.first_deal, t.deal_step, t.games = deals.start, deals.step, len(deals)
        t.narrated = narrated
        one_lane = (in_python and not side_by_side) or not all(way.compiled for way in ruleset.ways)
        self._make_room(names_read, 1 if one_lane else min(most_lanes, len(deals)))
        np.asarray(t.game)[:] = NOBODY
        self._drive, t.engine = driver(), advancer(ruleset.game).address
        t.dealer = dealer(ruleset.game).address
        self.deciders: dict[tuple[int, int], Entry | Asker] = {}
        self.askers: dict[tuple[int, int], Asker] = {}  # those of them that `steps` calls
        self.stood_in_for: set[str] = set()
        self.objects: dict[int, list[dict[type, Any]]] = {}  # by game, seat and class
        self.referee = self._seat_rules() if ruleset.rules.house_rules else None
        self._seat_bots(heard)

        self._counters = ruleset.counters
        names = ruleset.game.counters.names
        kept = [names.index(name) for name in self._counters if name in names]
        np.asarray(t.kept)[: len(kept)] = kept
        t.kept_counters, t.counted = len(kept), sum(1 << counter for counter in kept)
        t.pooled, each = pooled, 1 if pooled else t.players
        columns = lanes.FIRST_COUNTER + len(self._counters) * each
        self.written = np.empty((columns, _row_length(len(deals))), np.int32)
        self.written[lanes.FIRST_COUNTER + len(kept) * each :] = 0  # the rule files' are counted in place
        t.rows, t.row_length = self.written.ctypes.data, self.written.shape[1]
        if half_times is not None:
            t.follows_lead = True
            self.written[lanes.HALF_TIME, : len(deals)] = half_times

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

    def _seat_rules(self) -> Referee:
        try:
            return Referee(self.ruleset, self.block)
        except WrongReturn:  # Python can say in which game
            self._play_rules_in_python(self.deals)
            raise

    def _play_rules_in_python(self, deals: range) -> None:
        """The first is the game that failed, unless a learner was changing as it played."""
        again = Sitting(self.ruleset.uncompiled(), self.bots, self.seed, deals[:_GAMES_TO_FIND_A_RULES])
        while again.finish() and again.block.stop:  # a learner's notebook is full
            again.block.stop = False

    def _seat_bots(self, heard: Collection[Way]) -> None:
        t, bots = self.block, self.bots
        for index, handicap in enumerate(HANDICAPS):
            t.barred[index] = sum(1 << seat for seat, bot in enumerate(bots) if bot and handicap in bot.barred)
        for seat, bot in enumerate(bots):
            t.alike[seat] = sum(1 << other for other in range(len(bots)) if bots[other] is bot)
            for index, name in decisions_of(self.ruleset):
                if bot and (way := bot.ways[name]).compiled:
                    try:
                        found = self.deciders[seat, index] = decider(self.ruleset.game, index, way)
                    except WrongReturn:  # Python can say in which game
                        plain = [other.uncompiled() if other is bot else other for other in bots]
                        Sitting(self.ruleset, plain, self.seed, self.deals[:_GAMES_TO_FIND_A_FAULT]).finish()
                        raise
                    t.deciders[seat, index] = 0 if way in heard else found.address
                    t.nets[seat, index] = 0 if way.net is None else way.net.ctypes.data
                    for place, parameter in enumerate(way.parameters):
                        t.parameters[seat, index, place] = float(parameter.value)
                    if way.outside:
                        self._seat_policy(seat, index, way.outside, found, way in heard)

    def _seat_policy(self, seat: int, decision: int, policy: Outside, loop: Entry, is_heard: bool) -> None:
        t, seed, deals = self.block, self.seed, self.deals
        if not hasattr(self, "batch"):
            self.batch = Batch(policy.form_for(self.ruleset), t.most_lanes)
        self.batch.serve(t, seat, decision)

        def where(lane: int) -> str:
            return f"seed {seed}, game {deals[t.game[lane]] + 1}, seat {t.who[lane] + 1}"

        t.deciders[seat, decision] = 0
        asker = self.deciders[seat, decision] = Asker(policy, loop, self.batch, where)
        if not is_heard:
            self.askers[seat, decision] = asker

    @cached_property
    def viewer(self) -> Viewer:
        sizes = [bot.memory_size if bot else MEMORY for bot in self.bots]
        return Viewer(self.ruleset.game, self.block, self.memories, sizes)

    def in_python(self, seat: int, way: Way) -> Callable[[Any], Any]:
        """A function of the seat's view. A class gets new objects with each game, of which there is one at a time."""

        def with_objects(view: Any) -> Any:
            if self.block.game[0] not in self.objects:
                self.objects = {self.block.game[0]: [{} for _ in self.bots]}
            return way(view, self.objects[self.block.game[0]][seat])

        return with_objects if way.is_method else way.__call__

    @property
    def rows(self) -> Rows:
        """Once every game is over."""
        rows = self.written[:, : len(self.deals)]
        counts = dict(zip(self._counters, np.split(rows[lanes.FIRST_COUNTER :], len(self._counters)), strict=True))
        return Rows(rows[lanes.WINNER], rows[lanes.TURNS], counts, *rows[lanes.HALF_TIME_LEADER : lanes.FIRST_COUNTER])

    def steps(self, drive: Callable[[], int] | None = None) -> Iterator[Question | None]:
        """Each question for a seat that is not compiled, to answer before going on. If narrated, None ends a turn."""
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
            if self.referee.way.compiled:
                self._play_rules_in_python(self.deals[t.objected_game :])
            raise self.referee.failure(self.bots, self.seed, self.deals)

    def finish(self) -> Rows:
        """Have the bots answer every question."""
        for question in self.steps(partial(relay, self, self._drive.address) if self._relayed else None):
            if question:
                question.answer(question.ask_bot())
        return self.rows

    def _explain_fault(self) -> None:
        """Compiled code knows only that something went wrong. Asked the same question, Python can say what."""
        t = self.block
        lane = min((lane for lane in range(t.width) if t.fault[lane]), key=lambda lane: t.game[lane])
        deal, bot = self.deals[t.game[lane]], self.bots[t.who[lane]]
        assert bot is not None
        for reaction in ("ignore", "raise"):  # numpy's numbers, the memory's among them, may divide by zero
            with np.errstate(all=reaction, under="ignore"):
                Sitting(self.ruleset, self.bots, self.seed, range(deal, deal + 1), heard=bot.ways.values()).finish()
        question = Question(self, t.who[lane], lane)
        raise question.failure(
            f"{'raised an exception' if t.fault[lane] < 0 else 'made an illegal move'} when compiled, though not as "
            "plain Python. Compiled, a whole number must fit in 64 bits (or its array's type) and has no negative "
            "power, so use floats, as in 2.0 ** n; and try catches no arithmetic error"
        )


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
