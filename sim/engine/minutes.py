"""Every decision of some games, as a row of words: the view, the answer, and what the seat could not see."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple, get_type_hints

import numpy as np
from numpy.typing import NDArray

from bluffsim.sim.engine import lanes, scribe
from bluffsim.sim.engine.interface import Engine
from bluffsim.sim.engine.modes import LogMode
from bluffsim.sim.engine.question import Question
from bluffsim.sim.engine.record import Record
from bluffsim.sim.engine.rows import Rows
from bluffsim.sim.engine.rule_counters import Counters
from bluffsim.sim.engine.sitting import CompiledCodeFailed, driver
from bluffsim.sim.engine.spelling import Spelling, is_sequence, item_of
from bluffsim.sim.engine.table import Table
from bluffsim.sim.jit import cache
from bluffsim.sim.jit.compiler import Entry, call_entry, entry, record_at
from bluffsim.sim.rules.game import Game

Words = NDArray[np.int64]
_FIRST_ROWS = 4096


class Sheet(Record):
    """What the clerk is called with, before an answer and after it. It gives the number of rows."""

    dictation: int  # addresses
    scribe: int
    rows: int  # the first that is free
    row_words: int
    view_words: int
    answered: bool


# Only our own names and numbers are ever filled in.
_CLERK = """
def write_rows(address):
    sheet = sheet_at(address)
    job, rows = dictation_at(sheet.dictation), 0
    t = block_at(job.block)
    for i in range(t.width):
        if is_waiting(t, i):
            job.errand, job.lane, job.seat = GLANCE, i, t.who[i]
            job.words, rows = sheet.rows + 8 * rows * sheet.row_words, rows + 1
            if not sheet.answered:
                call_entry(sheet.scribe, job)
                continue
            w, at, seat = words_at(job.words), sheet.view_words, job.seat
            {lines}
    return rows
"""


def clerk(game: Game, on_compile: Callable[[], None] | None = None) -> Entry:
    return entry(cache.digest(cache.sources(game.name), "clerk"), lambda: _build(Engine.of(game)), on_compile)


def _build(engine: Engine) -> Callable[[int], int]:
    spelling, lines = Spelling(engine.fixed), []
    for index, decision in enumerate(engine.decisions):
        stores = [f"w[at + {place}] = t.{column}[i]" for place, column in enumerate(decision.columns)]
        lines.append(f"if t.decision == {index}: {'; '.join(stores)}")
    lines.append(f"at += {scribe.ANSWER_WORDS}")
    for name, (hint, _) in engine.truths.items():
        each, kind = ("for seat in range(t.players): ", item_of(hint)) if is_sequence(hint) else ("", hint)
        lines.append(f"{each}{name} = read_{name}(t, i, seat); {spelling.writing(kind, name)}")
    readers = {name: read for name, (_, read) in engine.truths.items()}
    source = _CLERK.format(lines="\n            ".join(lines))
    return scribe.defined(
        "write_rows", source, engine, readers, sheet_at=record_at(Sheet.layout), call_entry=call_entry
    )


class Fact(NamedTuple):
    """A number, a flag, the luck, or something that has its own text, such as some cards."""

    name: str
    field: str  # that it is, or is part of
    kind: type
    words: slice
    text: Callable[[Sequence[int]], str]


class Minutes:
    """Takes them at any table with these rules, and says what the words of a row are."""

    def __init__(self, table: Table) -> None:
        self.engine = engine = Engine.of(table.ruleset.game)
        rules, places = table.ruleset.rules, count(scribe.FIRST_FIELD)
        self._t, self._counters = engine.new_block(rules), rules.rule_counters
        self._fixed = {kind: read(self._t) for kind, read in engine.fixed.items()}
        fields = scribe.written_fields(engine).items()
        self.seen = [fact for name, hint in fields for fact in self._facts(name, name, hint, places, rules.players - 1)]
        self.seen.append(Fact("luck", "luck", float, slice(scribe.LUCK, scribe.LUCK + 1), str))
        self.seen.sort(key=lambda fact: list(get_type_hints(engine.view)).index(fact.field))
        self.answer = slice(start := next(places), start + scribe.ANSWER_WORDS)
        places, truths = count(self.answer.stop), engine.truths.items()
        self.true = [
            fact for name, (hint, _) in truths for fact in self._facts(name, name, hint, places, rules.players)
        ]
        self._row_words = next(places)

    def _facts(self, name: str, field: str, hint: Any, places: Iterator[int], length: int) -> Iterator[Fact]:
        spelling, scope = Spelling(self.engine.fixed), {"fixed": self._fixed}
        if hint in (int, bool) or "__str__" in vars(hint):
            reading = spelling.reading(hint, own := count(), scope, self._counters)
            if words := [next(places) for _ in range(next(own))]:
                yield Fact(name, field, hint, slice(words[0], words[-1] + 1), eval(f"lambda w: str({reading})", scope))
        elif is_sequence(hint) and hint is not Counters:
            for place in range(1, length + 1):
                yield from self._facts(f"{name}_{place}", field, item_of(hint), places, 0)
        elif hint not in spelling.fixed:
            for part, kind in get_type_hints(hint).items():
                yield from self._facts(f"{name}_{part}", field, kind, places, 0)

    def answer_in(self, decision: int, words: list[int]) -> Any:
        made = self.engine.decisions[decision]
        for column, word in zip(made.columns, words, strict=False):
            getattr(self._t, column)[0] = word
        return made.read(self._t, 0)

    def take(self, table: Table, seed: int, deals: range, on_compile: Callable[[], None]) -> tuple[Words, Rows]:
        """Each game's rows are in order, but games are played side by side if all is compiled."""
        try:
            return self._take(table, seed, deals, on_compile)
        except CompiledCodeFailed:
            return self._take(table.own_uncompiled(), seed, deals, on_compile)

    def _take(self, table: Table, seed: int, deals: range, on_compile: Callable[[], None]) -> tuple[Words, Rows]:
        game, sitting = table.ruleset.game, table.start(seed, deals, LogMode())
        t, job, sheet = sitting.block, scribe.Dictation(), Sheet()
        job.block, sheet.dictation, sheet.scribe = t.address, job.address, scribe.view_scribe(game, on_compile).address
        sheet.row_words, sheet.view_words = self._row_words, self.answer.start
        write, drive = clerk(game, on_compile).call, driver().call
        pages, used = [np.zeros((_FIRST_ROWS, self._row_words), np.int64)], 0

        def play_on() -> int:
            nonlocal used
            address = pages[-1].ctypes.data
            while (status := drive(t.address)) == lanes.QUESTION:
                if used + t.width > len(pages[-1]):
                    pages[-1:], used = [pages[-1][:used], np.zeros((_FIRST_ROWS, self._row_words), np.int64)], 0
                    address = pages[-1].ctypes.data
                sheet.rows, sheet.answered = address + 8 * used * self._row_words, False
                if not write(sheet.address):
                    continue
                if not (compiled := sitting.deciders.get((t.player, t.decision))):
                    (question := Question(sitting, t.who[0])).answer(question.ask_python())
                elif compiled.call(t.address):
                    return lanes.FAULT
                sheet.answered = True
                used += write(sheet.address)
            return status

        for _ in sitting.steps(play_on):
            pass
        return np.concatenate([*pages[:-1], pages[-1][:used]]), sitting.rows
