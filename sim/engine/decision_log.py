"""Every decision of some games, as a row of words: the view, the answer, and what the seat could not see."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple, get_type_hints

import numpy as np
from numpy.typing import NDArray

from bluffsim.sim.compiler import cache
from bluffsim.sim.compiler.jit import EntryPoint, call_entry, entry_point, record_at
from bluffsim.sim.core.game import Game
from bluffsim.sim.engine.batch import lanes
from bluffsim.sim.engine.batch.game_kernels import GameKernels
from bluffsim.sim.engine.batch.record import Record
from bluffsim.sim.engine.batch.rows import GameRows
from bluffsim.sim.engine.hooks.rule_counters import Counters
from bluffsim.sim.engine.match import Match
from bluffsim.sim.engine.question import Question
from bluffsim.sim.engine.rollout import CompiledCodeFailed, drive_entry
from bluffsim.sim.engine.rollout_modes import LogMode
from bluffsim.sim.engine.views import view_encoder
from bluffsim.sim.engine.views.codec import Codec, is_sequence, item_of

Words = NDArray[np.int64]
_FIRST_ROWS = 4096


class LogRequest(Record):
    """What the clerk is called with, before an answer and after it. It gives the number of rows."""

    encode_request: int  # addresses
    encoder: int
    rows: int  # the first that is free
    row_words: int
    view_words: int
    answered: bool


# Only our own names and numbers are ever filled in.
_CLERK = """
def write_rows(address):
    sheet = sheet_at(address)
    job, rows = request_at(sheet.encode_request), 0
    t = block_at(job.block)
    for i in range(t.width):
        if is_waiting(t, i):
            job.opcode, job.lane, job.seat = ENCODE_FIELDS, i, t.who[i]
            job.words, rows = sheet.rows + 8 * rows * sheet.row_words, rows + 1
            if not sheet.answered:
                call_entry(sheet.encoder, job)
                continue
            w, at, seat = words_at(job.words), sheet.view_words, job.seat
            {lines}
    return rows
"""


def decision_log_entry(game: Game, on_compile: Callable[[], None] | None = None) -> EntryPoint:
    return entry_point(
        cache.digest(cache.sources(game.name), "clerk"), lambda: _build(GameKernels.of(game)), on_compile
    )


def _build(kernels: GameKernels) -> Callable[[int], int]:
    codec, lines = Codec(kernels.constants), []
    for index, decision in enumerate(kernels.decisions):
        stores = [f"w[at + {place}] = t.{column}[i]" for place, column in enumerate(decision.columns)]
        lines.append(f"if t.decision == {index}: {'; '.join(stores)}")
    lines.append(f"at += {view_encoder.ANSWER_WORDS}")
    for name, (hint, _) in kernels.hidden_state.items():
        each, kind = ("for seat in range(t.players): ", item_of(hint)) if is_sequence(hint) else ("", hint)
        lines.append(f"{each}{name} = read_{name}(t, i, seat); {codec.encode_source(kind, name)}")
    readers = {name: read for name, (_, read) in kernels.hidden_state.items()}
    source = _CLERK.format(lines="\n            ".join(lines))
    return view_encoder.define_function(
        "write_rows", source, kernels, readers, sheet_at=record_at(LogRequest.layout), call_entry=call_entry
    )


class LogField(NamedTuple):
    """A number, a flag, the luck, or something that has its own text, such as some cards."""

    name: str
    field: str  # that it is, or is part of
    kind: type
    words: slice
    text: Callable[[Sequence[int]], str]


class DecisionLog:
    """Takes them at any table with these rules, and says what the words of a row are."""

    def __init__(self, match: Match) -> None:
        self.kernels = kernels = GameKernels.of(match.ruleset.game)
        rules, places = match.ruleset.rules, count(view_encoder.FIRST_FIELD)
        self._t, self._counters = kernels.new_block(rules), rules.rule_counters
        self._fixed = {kind: read(self._t) for kind, read in kernels.constants.items()}
        fields = view_encoder.encoded_fields(kernels).items()
        self.seen = [fact for name, hint in fields for fact in self._facts(name, name, hint, places, rules.players - 1)]
        self.seen.append(LogField("luck", "luck", float, slice(view_encoder.LUCK, view_encoder.LUCK + 1), str))
        self.seen.sort(key=lambda fact: list(get_type_hints(kernels.view)).index(fact.field))
        self.answer = slice(start := next(places), start + view_encoder.ANSWER_WORDS)
        places, truths = count(self.answer.stop), kernels.hidden_state.items()
        self.true = [
            fact for name, (hint, _) in truths for fact in self._facts(name, name, hint, places, rules.players)
        ]
        self._row_words = next(places)

    def _facts(self, name: str, field: str, hint: Any, places: Iterator[int], length: int) -> Iterator[LogField]:
        codec, scope = Codec(self.kernels.constants), {"fixed": self._fixed}
        if hint in (int, bool) or "__str__" in vars(hint):
            reading = codec.decode_source(hint, own := count(), scope, self._counters)
            if words := [next(places) for _ in range(next(own))]:
                yield LogField(
                    name, field, hint, slice(words[0], words[-1] + 1), eval(f"lambda w: str({reading})", scope)
                )
        elif is_sequence(hint) and hint is not Counters:
            for place in range(1, length + 1):
                yield from self._facts(f"{name}_{place}", field, item_of(hint), places, 0)
        elif hint not in codec.constants:
            for part, kind in get_type_hints(hint).items():
                yield from self._facts(f"{name}_{part}", field, kind, places, 0)

    def answer_in(self, decision: int, words: list[int]) -> Any:
        made = self.kernels.decisions[decision]
        for column, word in zip(made.columns, words, strict=False):
            getattr(self._t, column)[0] = word
        return made.decode(self._t, 0)

    def record(self, match: Match, seed: int, deals: range, on_compile: Callable[[], None]) -> tuple[Words, GameRows]:
        """Each game's rows are in order, but games are played side by side if all is compiled."""
        try:
            return self._take(match, seed, deals, on_compile)
        except CompiledCodeFailed:
            return self._take(match.user_code_uncompiled(), seed, deals, on_compile)

    def _take(self, match: Match, seed: int, deals: range, on_compile: Callable[[], None]) -> tuple[Words, GameRows]:
        game, rollout = match.ruleset.game, match.start(seed, deals, LogMode())
        t, job, sheet = rollout.block, view_encoder.EncodeRequest(), LogRequest()
        job.block, sheet.encode_request, sheet.encoder = (
            t.address,
            job.address,
            view_encoder.view_encoder_entry(game, on_compile).address,
        )
        sheet.row_words, sheet.view_words = self._row_words, self.answer.start
        write, drive = decision_log_entry(game, on_compile).call, drive_entry().call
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
                if not (compiled := rollout.strategy_loops.get((t.player, t.decision))):
                    (question := Question(rollout, t.who[0])).answer(question.ask_python())
                elif compiled.call(t.address):
                    return lanes.FAULT
                sheet.answered = True
                used += write(sheet.address)
            return status

        for _ in rollout.steps(play_on):
            pass
        return np.concatenate([*pages[:-1], pages[-1][:used]]), rollout.rows
