"""Logs the turns and card movements of Cheat, and reads them back as `view.history` and `view.moves`.

The other kernels write the logs, and `binding.py` reads them.
"""

from typing import Annotated

from bluffsim.sim.compiler.bits import as_int64, has_bit
from bluffsim.sim.compiler.jit import kernel, shared
from bluffsim.sim.engine.batch.block import NOBODY
from bluffsim.sim.engine.batch.event_log import MOVE_LOG, TURN_LOG, EventLog
from bluffsim.sim.engine.batch.record import Record, array_of
from bluffsim.sim.engine.batch.seats import Seats
from bluffsim.sim.games.cheat.cards import Cards
from bluffsim.sim.games.cheat.kernels.block import PILE, CheatBlock, shown_by_call
from bluffsim.sim.games.cheat.view import Move, PastTurn

LOG_CAPACITY = 5000  # all of a game that is cut off at the default `max_turns`

Small = Annotated[int, array_of("i2")]


class TurnEntry(Record):
    turn: int
    laid: int
    shown: int
    mover: Small
    rank: Small
    count: Small
    lead: Small
    emptied: Small
    lie: Small
    declined: Small  # one bit for each seat
    spotters: Small
    caller: Small
    taker: Small


class MoveEntry(Record):
    turn: int
    source: int
    target: int
    cards: int
    count: int  # as it appears to those who did not see the cards
    shown: bool


TURNS, MOVES = EventLog(TURN_LOG, TurnEntry, LOG_CAPACITY), EventLog(MOVE_LOG, MoveEntry, LOG_CAPACITY)
_new_turn, _new_move = TURNS.add, MOVES.add


@kernel
def log_answer(t: CheatBlock) -> None:
    """Record whether the seat just asked declined to call, and whether it spotted a miscount."""
    for i in range(t.width):
        if t.who[i] == t.seat:
            t.declined[i] |= (not t.yes[i]) << t.seat
            t.spotters[i] |= t.spotted[i] << t.seat


@kernel
def log_turn(t: CheatBlock) -> None:
    """Log the turn and the taking of the pile. Call it once the taker is known, and before the pile moves."""
    for i in range(t.width):
        if t.moving[i] and t.logs[TURN_LOG]:
            entry: TurnEntry = _new_turn(t, i)
            entry.turn, entry.mover, entry.lead = t.turns[i] + 1, t.mover, t.lead[i]
            entry.rank, entry.count = max(t.said_rank[i], 0), t.said_count[i]
            entry.laid, entry.lie, entry.emptied = t.laid[i], t.lie[i], t.emptied[i]
            entry.shown = shown_by_call(t, i) if t.caller[i] != NOBODY else 0
            entry.declined, entry.spotters = t.declined[i], t.spotters[i]
            entry.caller, entry.taker = t.caller[i], t.taker[i]
            t.declined[i] = t.spotters[i] = 0
        if t.takes_all[i] != NOBODY:
            size = max(t.pile_size[i], len(Cards(shown_by_call(t, i))))
            log_move(t, i, t.turns[i] + 1, t.pile[i], PILE, t.takes_all[i], size, False)


@shared
def log_move(t: CheatBlock, i: int, turn: int, cards: int, source: int, target: int, count: int, shown: bool) -> None:
    if t.logs[MOVE_LOG] and cards:
        entry: MoveEntry = _new_move(t, i)
        entry.turn, entry.source, entry.target = turn, source, target
        entry.cards, entry.count, entry.shown = cards, count, shown


@shared
def known_turn(t: CheatBlock, entry: TurnEntry, seat: int) -> PastTurn:
    """Return what this seat knows of a logged turn."""
    called = entry.caller != NOBODY
    return PastTurn(
        entry.turn,
        entry.mover + 1,
        entry.rank,
        entry.count,
        entry.lead != 0,
        entry.emptied != 0,
        Cards(entry.laid if seat == entry.mover else entry.shown),
        has_bit(as_int64(entry.spotters), seat),
        Seats(entry.declined),
        entry.caller + 1,
        Cards(entry.shown),
        called and entry.lie != 0,
        entry.taker + 1,
    )


@shared
def known_move(t: CheatBlock, entry: MoveEntry, seat: int) -> Move:
    """Return what this seat knows of a logged movement of cards."""
    source, target = entry.source, entry.target
    cards = Cards(entry.cards if entry.shown or seat in (source, target) else 0)
    return Move(entry.turn, source + (source >= 0), target + (target >= 0), len(cards) if cards else entry.count, cards)
