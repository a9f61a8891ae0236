"""Compiles the function that writes a seat's view as 64-bit words for Python, and takes Python's answer back.

`view_decoder.py`, `python_driver.py` and `decision_log.py` call it. A seat's successive views of one game form a chain,
and each carries only the log entries that are new since the one before.
"""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, get_type_hints

import numpy as np

from bluffsim.sim.compiler import cache, calls
from bluffsim.sim.compiler.bits import has_bit
from bluffsim.sim.compiler.jit import EntryPoint, call_entry, entry_point, numbers_at, record_at, shared
from bluffsim.sim.core.game import Game
from bluffsim.sim.engine.batch import lanes, rng
from bluffsim.sim.engine.batch.block import DECISIONS, LOGS, NOBODY, SEATS, Block
from bluffsim.sim.engine.batch.event_log import entries_so_far
from bluffsim.sim.engine.batch.game_kernels import GameKernels, Reader
from bluffsim.sim.engine.batch.record import Array1D, Array2D, Record, array_of
from bluffsim.sim.engine.views.codec import Codec, is_sequence, item_of

# The header words of a view. Its fields follow, and then the entries of each log that are new to that seat.
ASKED, GAME, FOLLOWS, LUCK, POSITION, KEY, FIRST_LOG = range(7)  # ASKED is seat * DECISIONS + decision
NEW_AT, NEW_COUNT, SENT, LENGTH, LOG_WORDS = range(5)  # for each log. SENT is the sum of NEW_COUNT over the chain
FIRST_FIELD = FIRST_LOG + LOGS * LOG_WORDS
_MAX_CHAIN = 20_000  # a limit, because Python keeps every view of a chain
LUCK_STEPS = 2**31
# Opcodes. ENCODE_FIELDS leaves out the logs. PLAY_ON first plays to the next question, and ANSWER answers before that.
ENCODE_FIELDS, ENCODE_VIEW, PLAY_ON, ANSWER = range(4)
ANSWER_WORDS = 3
ILLEGAL = lanes.FAULT + 1


class EncodeRequest(Record):
    """The argument of the encoder, which returns the number of words written, or minus the status that stopped it."""

    block: int  # an address, as are the next two
    words: int
    drive: int
    opcode: int
    lane: int
    seat: int
    answer: Annotated[Array1D, array_of("i8", ANSWER_WORDS)]

    # The state of each seat's chain of views.
    game: Annotated[Array1D, array_of("i8", SEATS)]
    views: Annotated[Array1D, array_of("i8", SEATS)]  # its length; 0 makes the next view start a new one
    sent_up_to: Annotated[Array2D, array_of("i8", SEATS, LOGS)]
    sent: Annotated[Array2D, array_of("i8", SEATS, LOGS)]


request_at, words_at = record_at(EncodeRequest.layout), numbers_at(np.int64)


@shared
def is_waiting(t: Block, lane: int) -> bool:
    """Return whether the open question is for this lane, and for the strategy in `t.player`."""
    return t.who[lane] != NOBODY and has_bit(t.same_strategy[t.player], t.who[lane])


@shared
def _play_on(request: EncodeRequest, t: Block) -> int:
    status: int = call_entry(request.drive, t)
    while status == lanes.QUESTION and not is_waiting(t, 0):
        status = call_entry(request.drive, t)
    request.lane, request.seat = 0, t.who[0]
    return status


@shared
def _follows(request: EncodeRequest, game: int) -> bool:
    """Add a view to the seat's chain, and return whether it continues the chain and does not start one."""
    seat = request.seat
    if request.game[seat] != game or request.views[seat] == _MAX_CHAIN:
        request.game[seat], request.views[seat] = game, 0
    request.views[seat] += 1
    return request.views[seat] > 1


@shared
def _first_new_entry(request: EncodeRequest, w: Array1D, at: int, log: int, past: Any) -> int:
    """Write a log's header words, and return the index of the first entry that the seat has not been sent."""
    seat, header, entries = request.seat, FIRST_LOG + log * LOG_WORDS, entries_so_far(past)
    new = min(entries - w[FOLLOWS] * request.sent_up_to[seat, log], len(past))
    request.sent_up_to[seat, log], request.sent[seat, log] = entries, w[FOLLOWS] * request.sent[seat, log] + new
    w[header + NEW_AT], w[header + NEW_COUNT] = at, new
    w[header + SENT], w[header + LENGTH] = request.sent[seat, log], len(past)
    return len(past) - new


# No text of a user's is ever put into these templates.
_VIEW = """
def write_view(address):
    request = request_at(address)
    t, w = block_at(request.block), words_at(request.words)
    {answers}
    status = lanes.QUESTION if request.opcode <= ENCODE_VIEW else _play_on(request, t)
    if status != lanes.QUESTION:
        return -status
    i, seat, at = request.lane, request.seat, FIRST_FIELD
    w[ASKED] = stream = seat * DECISIONS + t.decision
    w[LUCK] = int(rng.fraction(rng.draw(t, i, t.turns[i], stream)) * LUCK_STEPS)
    w[POSITION], w[KEY] = rng.position(t, i, t.turns[i], stream), t.key_high[i]
    {fields}
    w[GAME] = t.game[i]
    if request.opcode == ENCODE_FIELDS:
        return at
    w[FOLLOWS] = _follows(request, t.game[i])
    {logs}
    return at
"""
_ANSWER = """
    if request.opcode == ANSWER and t.decision == {index}:
        if fault_{index}(t, 0, request.seat, {words}):
            return -ILLEGAL
        {columns} = {words}
"""


def encoded_fields(kernels: GameKernels) -> dict[str, Any]:
    """Return the type of each field of the view that has a reader, except the logs, in the order of their words."""
    return {
        name: hint
        for name, hint in get_type_hints(kernels.view).items()
        if name in kernels.readers.keys() - kernels.logs
    }


def view_encoder_entry(game: Game, on_compile: Callable[[], None] | None = None) -> EntryPoint:
    return entry_point(
        cache.digest(cache.sources(game.name), "view encoder"), lambda: _build(GameKernels.of(game)), on_compile
    )


def _build(kernels: GameKernels) -> Callable[[int], int]:
    answers = [
        _ANSWER.format(
            index=index,
            words="".join(f"request.answer[{place}], " for place in range(len(decision.columns))),
            columns="".join(f"t.{column}[0], " for column in decision.columns),
        )
        for index, decision in enumerate(kernels.decisions)
    ]
    hints, codec, logs = get_type_hints(kernels.view), Codec(kernels.constants), []
    for name, log in kernels.logs.items():
        logs += _sequence_lines(codec, name, hints[name], f"_first_new_entry(request, w, at, {log.index}, {name})")
    fields = _field_lines(codec, encoded_fields(kernels))
    source = _VIEW.format(answers="".join(answers), fields="\n    ".join(fields), logs="\n    ".join(logs))
    return define_function("write_view", source, kernels, kernels.readers)


def _field_lines(codec: Codec, fields: Mapping[str, Any]) -> list[str]:
    lines = []
    for name, hint in fields.items():
        if is_sequence(hint):
            lines += _sequence_lines(codec, name, hint, "0")
        elif hint not in codec.constants:
            lines.append(f"{name} = read_{name}(t, i, seat); {codec.encode_source(hint, name)}")
    return lines


def _sequence_lines(codec: Codec, name: str, hint: Any, first: str) -> list[str]:
    body = f"one_{name} = {name}[n]; {codec.encode_source(item_of(hint), f'one_{name}')}"
    return [f"{name} = read_{name}(t, i, seat)", f"for n in range({first}, len({name})): {body}"]


def define_function(
    name: str, source: str, kernels: GameKernels, readers: Mapping[str, Reader], **more: Any
) -> Callable[[int], int]:
    """Execute generated source with this module's globals and the game's readers, and return its function."""
    scope: dict[str, Any] = globals() | {"DECISIONS": DECISIONS, "rng": rng, **more}
    scope["block_at"] = record_at(kernels.block.layout)
    scope |= {f"read_{field}": calls.inlined(read) for field, read in readers.items()}
    scope |= {f"fault_{index}": decision.fault for index, decision in enumerate(kernels.decisions)}
    exec(source, scope)
    function: Callable[[int], int] = scope[name]
    return function
