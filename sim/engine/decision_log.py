"""Records every decision of some games as a row of 64-bit words: the view, the answer and the hidden state.

`analyses/scheduling/decision_rows.py` turns these rows into a table.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple, get_type_hints

import numpy as np
from numpy.typing import NDArray

from bluffsim.sim.compiler import cache
from bluffsim.sim.compiler.jit import EntryPoint, call_entry, entry_point, record_at
from bluffsim.sim.core.game import Game
from bluffsim.sim.engine.batch import lanes
from bluffsim.sim.engine.batch.block import DECISIONS
from bluffsim.sim.engine.batch.game_kernels import GameKernels
from bluffsim.sim.engine.batch.record import Record
from bluffsim.sim.engine.batch.rows import GameRows
from bluffsim.sim.engine.choices.buffer import luck_of
from bluffsim.sim.engine.choices.question import ChoiceQuestion, Said
from bluffsim.sim.engine.hooks.rule_counters import Counters
from bluffsim.sim.engine.match import Match
from bluffsim.sim.engine.question import Question
from bluffsim.sim.engine.rollout import CompiledCodeFailed, drive_entry
from bluffsim.sim.engine.rollout_modes import LogMode
from bluffsim.sim.engine.views import view_encoder
from bluffsim.sim.engine.views.codec import Codec, is_sequence, item_of

Words = NDArray[np.int64]
_PAGE_ROWS = 4096


class LogRequest(Record):
    """The argument of the compiled row writer, which is called before and after each answer.

    The writer returns the number of rows, one for each lane that is being asked.
    """

    encode_request: int  # the address of an `EncodeRequest`
    encoder: int  # the address of the view encoder
    rows: int  # the address of the first free row
    row_words: int
    view_words: int
    answered: bool


# No text of a user's is ever put into this template.
_WRITE_ROWS = """
def write_rows(address):
    request = log_request_at(address)
    encoding, rows = request_at(request.encode_request), 0
    t = block_at(encoding.block)
    for i in range(t.width):
        if is_waiting(t, i):
            encoding.opcode, encoding.lane, encoding.seat = ENCODE_FIELDS, i, t.who[i]
            encoding.words, rows = request.rows + 8 * rows * request.row_words, rows + 1
            if not request.answered:
                call_entry(request.encoder, encoding)
                continue
            w, at, seat = words_at(encoding.words), request.view_words, encoding.seat
            {lines}
    return rows
"""


def decision_log_entry(game: Game, on_compile: Callable[[], None] | None = None) -> EntryPoint:
    return entry_point(
        cache.digest(cache.sources(game.name), "decision log"), lambda: _build(GameKernels.of(game)), on_compile
    )


def _build(kernels: GameKernels) -> Callable[[int], int]:
    codec, lines = Codec(kernels.constants), []
    for index, decision in enumerate(kernels.decisions):
        stores = [f"w[at + {place}] = t.{column}[i]" for place, column in enumerate(decision.columns)]
        lines.append(f"if t.decision == {index}: {'; '.join(stores)}")
    lines.append(f"at += {view_encoder.ANSWER_WORDS}")
    for name, (hint, _) in kernels.hidden_state.items():
        loop, kind = ("for seat in range(t.players): ", item_of(hint)) if is_sequence(hint) else ("", hint)
        lines.append(f"{loop}{name} = read_{name}(t, i, seat); {codec.encode_source(kind, name)}")
    readers = {name: read for name, (_, read) in kernels.hidden_state.items()}
    source = _WRITE_ROWS.format(lines="\n            ".join(lines))
    return view_encoder.define_function(
        "write_rows", source, kernels, readers, log_request_at=record_at(LogRequest.layout), call_entry=call_entry
    )


class LogField(NamedTuple):
    """One column of the log: a number, a bool, `luck`, or a value with a text form of its own, such as some cards."""

    name: str
    field: str  # the field of the view or of the hidden state that it belongs to
    kind: type
    words: slice
    text: Callable[[Sequence[int]], str]


class DecisionLog:
    """Records decisions for any match with one ruleset, and describes the layout of a row.

    `seen` lists the columns of the view, `answer` is the slice of the answer, and `true` lists those of the hidden
    state.
    """

    def __init__(self, match: Match) -> None:
        self.kernels = kernels = GameKernels.of(match.ruleset.game)
        rules, places = match.ruleset.rules, count(view_encoder.FIRST_FIELD)
        self._t, self._counters = kernels.new_block(rules), rules.rule_counters
        self._constants = {kind: read(self._t) for kind, read in kernels.constants.items()}
        fields = view_encoder.encoded_fields(kernels).items()
        self.seen = [
            part for name, hint in fields for part in self._fields(name, name, hint, places, rules.players - 1)
        ]
        self.seen.append(LogField("luck", "luck", float, slice(view_encoder.LUCK, view_encoder.LUCK + 1), str))
        self.seen.sort(key=lambda part: list(get_type_hints(kernels.view)).index(part.field))
        self.answer = slice(start := next(places), start + view_encoder.ANSWER_WORDS)
        places, hidden_state = count(self.answer.stop), kernels.hidden_state.items()
        self.true = [
            part for name, (hint, _) in hidden_state for part in self._fields(name, name, hint, places, rules.players)
        ]
        self._row_words = next(places)
        # A rule's choice is logged as the decision after the game's own. Its answer is its key here, until it is read.
        self.choices: dict[int, ChoiceQuestion] = {}
        self._choice_keys = count()

    def _fields(self, name: str, field: str, hint: Any, places: Iterator[int], length: int) -> Iterator[LogField]:
        """Yield the columns of one value, taking their words from `places`. A sequence has `length` items."""
        codec, scope = Codec(self.kernels.constants), {"constants": self._constants}
        if hint in (int, bool) or "__str__" in vars(hint):
            expression = codec.decode_source(hint, relative := count(), scope, self._counters)
            if words := [next(places) for _ in range(next(relative))]:
                yield LogField(
                    name, field, hint, slice(words[0], words[-1] + 1), eval(f"lambda w: str({expression})", scope)
                )
        elif is_sequence(hint) and hint is not Counters:
            for place in range(1, length + 1):
                yield from self._fields(f"{name}_{place}", field, item_of(hint), places, 0)
        elif hint not in codec.constants:
            for part, kind in get_type_hints(hint).items():
                yield from self._fields(f"{name}_{part}", field, kind, places, 0)

    def answer_in(self, decision: int, words: list[int]) -> Any:
        """Return the answer that these words of a row encode, for the decision with this index."""
        spec = self.kernels.decisions[decision]
        for column, word in zip(spec.columns, words, strict=False):
            getattr(self._t, column)[0] = word
        return spec.decode(self._t, 0)

    def record(self, match: Match, seed: int, deals: range, on_compile: Callable[[], None]) -> tuple[Words, GameRows]:
        """Play some deals, and return their decisions and their outcomes.

        Each game's decisions are in order, but the games are interleaved if everything is compiled.
        """
        try:
            return self._record(match, seed, deals, on_compile)
        except CompiledCodeFailed:
            return self._record(match.user_code_uncompiled(), seed, deals, on_compile)

    def _record(self, match: Match, seed: int, deals: range, on_compile: Callable[[], None]) -> tuple[Words, GameRows]:
        game, rollout = match.ruleset.game, match.start(seed, deals, LogMode())
        t, encoding, request = rollout.block, view_encoder.EncodeRequest(), LogRequest()
        encoding.block, request.encode_request = t.address, encoding.address
        encoder = view_encoder.view_encoder_entry(game, on_compile)
        request.encoder = encoder.address
        request.row_words, request.view_words = self._row_words, self.answer.start
        write, drive = decision_log_entry(game, on_compile).call, drive_entry().call
        pages, used = [np.zeros((_PAGE_ROWS, self._row_words), np.int64)], 0
        address = pages[-1].ctypes.data

        def free_rows() -> int:
            """Return the address of the first unused row, with room for a row for each lane."""
            nonlocal used, address
            if used + t.width > len(pages[-1]):
                pages[-1:], used = [pages[-1][:used], np.zeros((_PAGE_ROWS, self._row_words), np.int64)], 0
                address = pages[-1].ctypes.data
            return address + 8 * used * self._row_words

        def log_choice(question: Said | ChoiceQuestion) -> None:
            nonlocal used
            if isinstance(question, ChoiceQuestion):
                encoding.opcode, encoding.lane, encoding.seat = view_encoder.ENCODE_FIELDS, 0, question.seat
                encoding.words = free_rows()
                encoder.call(encoding.address)
                row, used, key = pages[-1][used], used + 1, next(self._choice_keys)
                row[view_encoder.ASKED] = question.seat * DECISIONS + len(self.kernels.decisions)
                row[view_encoder.LUCK] = luck_of(rollout.chooser.buffer) * view_encoder.LUCK_STEPS
                row[self.answer.start], self.choices[key] = key, question

        def play_on() -> int:
            nonlocal used
            while (status := drive(t.address)) == lanes.QUESTION:
                request.rows, request.answered = free_rows(), False
                if not write(request.address):
                    continue
                if not (compiled := rollout.strategy_loops.get((t.player, t.decision))):
                    (question := Question(rollout, t.who[0])).answer(question.ask_python())
                elif compiled.call(t.address):
                    return lanes.FAULT
                request.answered = True
                used += write(request.address)
            return status

        rollout.on_event = log_choice
        for _ in rollout.steps(play_on):
            pass
        return np.concatenate([*pages[:-1], pages[-1][:used]]), rollout.rows
