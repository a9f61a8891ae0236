"""Logs the turns of Dog Hat Donut, and reads them back as `view.history`. `turn.py` writes, and `binding.py` reads."""

from typing import Annotated

from bluffsim.sim.compiler.bits import has_bit
from bluffsim.sim.compiler.jit import kernel, shared
from bluffsim.sim.engine.batch.block import NOBODY
from bluffsim.sim.engine.batch.event_log import TURN_LOG, EventLog
from bluffsim.sim.engine.batch.record import Array1D, Record, array_of
from bluffsim.sim.engine.batch.seats import Seats
from bluffsim.sim.games.donut.cards import NO_PLACE, Card, Cards, Claim
from bluffsim.sim.games.donut.kernels.block import DonutBlock, deck_of, of_seat
from bluffsim.sim.games.donut.kernels.knowledge import note_discards
from bluffsim.sim.games.donut.rules import MAX_PLAYERS, MAX_TURNS
from bluffsim.sim.games.donut.view import Lives, PastTurn, Responses


class TurnEntry(Record):
    turn: int
    speaker: int
    style: int
    claim: int
    card: int
    neighbour: int
    responses: int  # by seat
    declined: int  # one bit for each seat
    challenger: int
    losers: int
    lives: int  # by seat
    remembered: Annotated[Array1D, array_of("i8", MAX_PLAYERS)]  # the turn's discards that each seat remembers


TURNS = EventLog(TURN_LOG, TurnEntry, MAX_TURNS)
_new_turn, _last_turn = TURNS.add, TURNS.last


@kernel
def log_start(t: DonutBlock) -> None:
    for i in range(t.width):
        t.logged_discards[i], t.logged_lives[i], t.declined[i] = t.discards[i], t.lives[i], 0


@kernel
def log_answer(t: DonutBlock) -> None:
    """Record which of the seats just asked declined to join in."""
    for i in range(t.width):
        if t.who[i] != NOBODY and not t.yes[i]:
            t.declined[i] |= 1 << t.who[i]


@kernel
def log_turn(t: DonutBlock) -> None:
    """Log the turn. Call it before the speaker draws, which may shuffle the discards away."""
    for i in range(t.width):
        if t.moving[i]:
            entry: TurnEntry = _new_turn(t, i)
            entry.turn, entry.speaker, entry.neighbour = t.turns[i] + 1, t.speaker[i], t.neighbour[i]
            entry.style, entry.claim, entry.card = t.style[i], t.claim[i], of_seat(t.cards[i], t.speaker[i])
            entry.responses, entry.declined, entry.losers = t.responses[i], t.declined[i], 0
            entry.challenger = t.challenger[i] if t.rules.animal_activity else NOBODY
            for seat in range(t.players):
                entry.remembered[seat] = 0
            _log_losses(t, i, entry)


@kernel
def log_rule_events(t: DonutBlock) -> None:
    """Add to the last turn's entry whatever rule files did to lives after it."""
    if t.rules.recall < 1:
        note_discards(t)
    for i in range(t.width):
        if t.moving[i]:
            _log_losses(t, i, _last_turn(t, i))


@shared
def _log_losses(t: DonutBlock, i: int, entry: TurnEntry) -> None:
    speakers = 1 << of_seat(t.cards[i], entry.speaker)  # which may have been drawn from the discards since
    new = t.discards[i] & (~t.logged_discards[i] | speakers)
    for seat in range(t.players):
        entry.remembered[seat] |= new & ~t.forgotten[seat, i]
        entry.losers |= (of_seat(t.lives[i], seat) < of_seat(t.logged_lives[i], seat)) << seat
    entry.lives = t.logged_lives[i] = t.lives[i]
    t.logged_discards[i] = t.discards[i]


@shared
def known_turn(t: DonutBlock, entry: TurnEntry, seat: int) -> PastTurn:
    """Return what this seat knows of a logged turn."""
    deck, remembered = deck_of(t), entry.remembered[seat]
    return PastTurn(
        entry.turn,
        entry.speaker + 1,
        Claim(entry.style, entry.claim, deck),
        Card(entry.card if has_bit(remembered, entry.card) else NO_PLACE, deck),
        entry.neighbour + 1,
        of_seat(entry.responses, entry.neighbour),
        Responses(entry.responses),
        Seats(entry.declined),
        entry.challenger + 1,
        Seats(entry.losers),
        Lives(entry.lives),
        Cards(remembered, deck),
    )
