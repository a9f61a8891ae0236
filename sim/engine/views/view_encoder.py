"""Compiled code that serves plain Python: it writes a seat's view down as words, and takes an answer back."""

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

# The words of a view. Its fields follow, and then the entries of each log that are news to that seat.
ASKED, GAME, FOLLOWS, LUCK, POSITION, KEY, FIRST_LOG = range(7)  # ASKED is seat * DECISIONS + decision
NEWS_AT, NEWS, TOLD, LENGTH, LOG_WORDS = range(5)  # for each log. TOLD adds up the NEWS of the views that this FOLLOWS
FIRST_FIELD = FIRST_LOG + LOGS * LOG_WORDS
_MAX_FOLLOWING = 20_000  # Python keeps all the views that one follows
LUCK_STEPS = 2**31
ENCODE_FIELDS, ENCODE_VIEW, PLAY_ON, ANSWER = range(
    4
)  # errands. Each does all that the one before does. GLANCE leaves out the logs
ANSWER_WORDS = 3
ILLEGAL = lanes.FAULT + 1


class EncodeRequest(Record):
    """What a scribe is called with. It gives the number of words, or else minus the status that it stopped for."""

    block: int  # addresses
    words: int
    drive: int
    opcode: int
    lane: int  # to look from
    seat: int
    answer: Annotated[Array1D, array_of("i8", ANSWER_WORDS)]

    # By seat, for the views that follow one another.
    game: Annotated[Array1D, array_of("i8", SEATS)]
    views: Annotated[Array1D, array_of("i8", SEATS)]  # 0 has the next start afresh
    told_up_to: Annotated[Array2D, array_of("i8", SEATS, LOGS)]
    told: Annotated[Array2D, array_of("i8", SEATS, LOGS)]


request_at, words_at = record_at(EncodeRequest.layout), numbers_at(np.int64)


@shared
def is_waiting(t: Block, lane: int) -> bool:
    """Whether the open question is for this lane, and for the strategy in `t.player`."""
    return t.who[lane] != NOBODY and has_bit(t.same_strategy[t.player], t.who[lane])


@shared
def _play_on(job: EncodeRequest, t: Block) -> int:
    status: int = call_entry(job.drive, t)
    while status == lanes.QUESTION and not is_waiting(t, 0):
        status = call_entry(job.drive, t)
    job.lane, job.seat = 0, t.who[0]
    return status


@shared
def _follows(job: EncodeRequest, game: int) -> bool:
    """Whether this view goes on from the seat's last."""
    seat = job.seat
    if job.game[seat] != game or job.views[seat] == _MAX_FOLLOWING:
        job.game[seat], job.views[seat] = game, 0
    job.views[seat] += 1
    return job.views[seat] > 1


@shared
def _first_news(job: EncodeRequest, w: Array1D, at: int, log: int, past: Any) -> int:
    """The index of the first entry that the seat has not been told."""
    seat, about, entries = job.seat, FIRST_LOG + log * LOG_WORDS, entries_so_far(past)
    news = min(entries - w[FOLLOWS] * job.told_up_to[seat, log], len(past))
    job.told_up_to[seat, log], job.told[seat, log] = entries, w[FOLLOWS] * job.told[seat, log] + news
    w[about + NEWS_AT], w[about + NEWS], w[about + TOLD], w[about + LENGTH] = at, news, job.told[seat, log], len(past)
    return len(past) - news


# Only our own names and numbers are ever filled in.
_VIEW = """
def write_view(address):
    job = request_at(address)
    t, w = block_at(job.block), words_at(job.words)
    {answers}
    status = lanes.QUESTION if job.opcode <= ENCODE_VIEW else _play_on(job, t)
    if status != lanes.QUESTION:
        return -status
    i, seat, at = job.lane, job.seat, FIRST_FIELD
    w[ASKED] = stream = seat * DECISIONS + t.decision
    w[LUCK] = int(rng.fraction(rng.draw(t, i, t.turns[i], stream)) * LUCK_STEPS)
    w[POSITION], w[KEY] = rng.position(t, i, t.turns[i], stream), t.key_high[i]
    {fields}
    w[GAME] = t.game[i]
    if job.opcode == ENCODE_FIELDS:
        return at
    w[FOLLOWS] = _follows(job, t.game[i])
    {logs}
    return at
"""
_ANSWER = """
    if job.opcode == ANSWER and t.decision == {index}:
        if fault_{index}(t, 0, job.seat, {words}):
            return -ILLEGAL
        {columns} = {words}
"""


def encoded_fields(kernels: GameKernels) -> dict[str, Any]:
    """The annotation of each but the logs, in the order of their words."""
    return {
        name: hint
        for name, hint in get_type_hints(kernels.view).items()
        if name in kernels.readers.keys() - kernels.logs
    }


def view_encoder_entry(game: Game, on_compile: Callable[[], None] | None = None) -> EntryPoint:
    return entry_point(
        cache.digest(cache.sources(game.name), "view scribe"), lambda: _build(GameKernels.of(game)), on_compile
    )


def _build(kernels: GameKernels) -> Callable[[int], int]:
    answers = [
        _ANSWER.format(
            index=index,
            words="".join(f"job.answer[{place}], " for place in range(len(decision.columns))),
            columns="".join(f"t.{column}[0], " for column in decision.columns),
        )
        for index, decision in enumerate(kernels.decisions)
    ]
    hints, codec, logs = get_type_hints(kernels.view), Codec(kernels.constants), []
    for name, log in kernels.logs.items():
        logs += _writing_each(codec, name, hints[name], f"_first_news(job, w, at, {log.index}, {name})")
    fields = _writing(codec, encoded_fields(kernels))
    source = _VIEW.format(answers="".join(answers), fields="\n    ".join(fields), logs="\n    ".join(logs))
    return define_function("write_view", source, kernels, kernels.readers)


def _writing(codec: Codec, fields: Mapping[str, Any]) -> list[str]:
    lines = []
    for name, hint in fields.items():
        if is_sequence(hint):
            lines += _writing_each(codec, name, hint, "0")
        elif hint not in codec.constants:
            lines.append(f"{name} = read_{name}(t, i, seat); {codec.encode_source(hint, name)}")
    return lines


def _writing_each(codec: Codec, name: str, hint: Any, first: str) -> list[str]:
    each = f"one_{name} = {name}[n]; {codec.encode_source(item_of(hint), f'one_{name}')}"
    return [f"{name} = read_{name}(t, i, seat)", f"for n in range({first}, len({name})): {each}"]


def define_function(
    name: str, source: str, kernels: GameKernels, readers: Mapping[str, Reader], **more: Any
) -> Callable[[int], int]:
    scope: dict[str, Any] = globals() | {"DECISIONS": DECISIONS, "rng": rng, **more}
    scope["block_at"] = record_at(kernels.block.layout)
    scope |= {f"read_{field}": calls.inlined(read) for field, read in readers.items()}
    scope |= {f"fault_{index}": decision.fault for index, decision in enumerate(kernels.decisions)}
    exec(source, scope)
    function: Callable[[int], int] = scope[name]
    return function
