"""A table: some rules, and a bot in each seat. It plays a range of deals at full speed, or one a step at a time."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, get_type_hints

import numpy as np
from numpy.typing import NDArray

from bluffsim.sim.engine import lanes
from bluffsim.sim.engine.block import Block
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.engine.decider import decider
from bluffsim.sim.engine.interface import Engine
from bluffsim.sim.engine.question import Question
from bluffsim.sim.jit import cache
from bluffsim.sim.jit.compile_errors import WrongReturn
from bluffsim.sim.jit.compiler import entry
from bluffsim.sim.rules.game import HANDICAPS
from bluffsim.sim.rules.variants import Ruleset

Column = NDArray[np.int32]
_GAMES_TO_FIND_A_FAULT = 20


@dataclass(frozen=True)
class Rows:
    """What happened in each of some games. Seats count from 0, and -1 is nobody."""

    winner: Column
    turns: Column
    counts: dict[str, Column]  # each counter, by seat and game
    half_time_leader: Column  # these two are filled by `Table.drama` alone
    lead_changes: Column


class Abandoned(Exception):
    """The run was stopped from another thread."""


@dataclass(frozen=True)
class Table:
    ruleset: Ruleset
    bots: Sequence[Bot | None]  # None: the caller of `steps` answers for that seat

    def compile(self, on_compile: Callable[[str], None] | None = None) -> None:
        """Get all machine code ready. `on_compile` hears the name of whatever is not in the cache."""
        game, tell = self.ruleset.game, on_compile or (lambda name: None)
        entry(cache.digest(cache.sources(), "drive"), lambda: lanes.drive, lambda: tell(game.title))
        entry(
            cache.digest(cache.sources(game.name), "advance"), lambda: Engine.of(game).advance, lambda: tell(game.title)
        )
        for bot in self.bots:
            for index, decision in enumerate(Engine.of(game).decisions):
                if bot and (way := bot.ways[decision.name]).compiled and decision.name in self._decisions:
                    with suppress(WrongReturn):  # the games will raise it, and can say where it happens
                        decider(game, index, way, lambda: tell(way.owner))

    @property
    def in_python(self) -> bool:
        """Whether some decision that can come up is not compiled."""
        return not all(bot and bot.ways[name].compiled for bot in self.bots for name in self._decisions)

    @cached_property
    def _decisions(self) -> tuple[str, ...]:
        return self.ruleset.rules.decisions()

    def play(self, seed: int, deals: range, half_times: Column | None = None) -> Rows:
        """Play these deals to their ends."""
        games = Sitting(self, seed, deals, half_times=half_times)
        for question in games.steps():
            if question:
                question.answer(question.ask_bot())
        return games.rows

    def drama(self, seed: int, deals: range) -> Rows:
        """Play them twice: the first time says when half time is, and the second follows the lead."""
        return self.play(seed, deals, half_times=self.play(seed, deals).turns // 2)

    def _replay_in_python(self, seed: int, deals: range, bot: Bot) -> None:
        """Compiled code knows only that something went wrong. Python can say what, and raises it."""
        Table(self.ruleset, [other.uncompiled() if other is bot else other for other in self.bots]).play(seed, deals)


class Sitting:
    """Some deals at a table, under way."""

    def __init__(
        self, table: Table, seed: int, deals: range, *, half_times: Column | None = None, narrated: bool = False
    ) -> None:
        self.table, self.seed, self.deals = table, seed, deals
        game, rules = table.ruleset.game, table.ruleset.rules
        self.engine = engine = Engine.of(game)
        self.block: Any = Block(engine.layout)
        t, kept = self.block, rules.counters()
        t.seed, t.first_deal, t.deal_step, t.games = seed - (seed >> 63 << 64), deals.start, deals.step, len(deals)
        t.players, t.narrated, t.kept_counters = rules.players, narrated, len(kept)
        t.engine = entry(cache.digest(cache.sources(game.name), "advance"), lambda: engine.advance).address
        self._drive = entry(cache.digest(cache.sources(), "drive"), lambda: lanes.drive).call
        np.asarray(t.kept)[: len(kept)] = [engine.counters.index(name) for name in kept]
        np.asarray(t.game)[:] = lanes.NOBODY
        np.asarray(t.slot)[:] = range(lanes.ROW)

        names_read = self._seat_bots()
        in_python = narrated or names_read is None  # then one game at a time, so that its prints come in order
        t.width = t.most_lanes = 1 if in_python else min(lanes.LANES, len(deals))
        names_read = names_read if names_read is not None and not narrated else _every_name(engine.view)
        t.remembers = "memory" in names_read
        self.memories = np.zeros((t.width if t.remembers else 0, rules.players, lanes.MEMORY))
        t.memories = self.memories.ctypes.data
        engine.set_up(t, rules, names_read)

        # The odd length keeps a game's entries from competing for the same cache lines.
        self._rows = np.empty((lanes.FIRST_COUNTER + len(kept) * rules.players, len(deals) + 15 & ~15 | 16), np.int32)
        t.rows, t.row_length, t.follows_lead = self._rows.ctypes.data, self._rows.shape[1], half_times is not None
        if half_times is not None:
            self._rows[lanes.HALF_TIME, : len(deals)] = half_times

    def _seat_bots(self) -> frozenset[str] | None:
        """Gives the names that the strategies read, or None if some run in Python, and so may read anything."""
        t, bots, names = self.block, self.table.bots, set[str]()
        in_python = False
        for seat, bot in enumerate(bots):
            t.alike[seat] = sum(1 << other for other in range(len(bots)) if bots[other] is bot)
            for index, handicap in enumerate(HANDICAPS):
                t.barred[index] |= bool(bot and handicap in bot.barred) << seat
            for index, decision in enumerate(self.engine.decisions):
                if decision.name not in self.table._decisions:
                    continue
                if bot and (way := bot.ways[decision.name]).compiled:
                    try:
                        t.deciders[seat, index] = decider(self.table.ruleset.game, index, way).address
                    except WrongReturn:
                        self.table._replay_in_python(self.seed, self.deals[:_GAMES_TO_FIND_A_FAULT], bot)
                        raise
                    for place, parameter in enumerate(way.parameters):
                        t.parameters[seat, index, place] = float(parameter.value)
                    names |= way.program.names
                else:
                    in_python = True
        return None if in_python else frozenset(names)

    @property
    def rows(self) -> Rows:
        """Once every game is over."""
        rules, rows = self.table.ruleset.rules, self._rows[:, : len(self.deals)]
        starts = range(lanes.FIRST_COUNTER, len(rows), rules.players)
        counts = {name: rows[at : at + rules.players] for name, at in zip(rules.counters(), starts, strict=True)}
        return Rows(
            rows[lanes.WINNER], rows[lanes.TURNS], counts, rows[lanes.HALF_TIME_LEADER], rows[lanes.LEAD_CHANGES]
        )

    def steps(self) -> Iterator[Question | None]:
        """Each question for a seat that is not compiled, to answer before going on. If narrated, None ends a turn."""
        t, thread = self.block, threading.current_thread()
        thread.block = t  # type: ignore[attr-defined]  # so that `abandon` can reach it
        while not getattr(thread, "abandoned", False) and (status := self._drive(t.address)) != lanes.DONE:
            if status == lanes.FAULT:
                self._explain_fault()
            elif status == lanes.TURN_OVER:
                yield None
            elif (seat := t.who[0]) != lanes.NOBODY and t.alike[t.player] >> seat & 1:
                yield Question(self, seat)
        if getattr(thread, "abandoned", False):
            raise Abandoned

    def _explain_fault(self) -> None:
        t = self.block
        lane = min((lane for lane in range(t.width) if t.fault[lane]), key=lambda lane: t.game[lane])
        deal, bot = self.deals[t.game[lane]], self.table.bots[t.who[lane]]
        assert bot is not None
        for reaction in ("ignore", "raise"):  # numpy's numbers, the memory's among them, may divide by zero
            with np.errstate(all=reaction, under="ignore"):
                self.table._replay_in_python(self.seed, range(deal, deal + 1), bot)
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


def _every_name(view: type) -> frozenset[str]:
    kinds = [view, *(hint for hint in get_type_hints(view).values() if hasattr(hint, "__dataclass_fields__"))]
    return frozenset(field.name for kind in kinds for field in fields(kind))
