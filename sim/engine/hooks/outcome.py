"""Reads the outcome with which a game file or a rule file ends a game: a seat, a list of winners, DRAW or places.

Each function has a form for plain Python, which says what is wrong with an outcome, and one for compiled code.
"""

from collections.abc import Collection, Mapping
from numbers import Integral
from typing import Any

import numpy as np

from bluffsim.sim.compiler.jit import compiled_as, shared
from bluffsim.sim.compiler.sequences import by_shape
from bluffsim.sim.engine.batch.block import DRAWN, Block
from bluffsim.sim.engine.batch.places import places_by_ranking
from bluffsim.sim.engine.hooks.dispatch import DRAW, END_GAME, NO_ONE, run_action
from bluffsim.sim.engine.hooks.rule_table import RuleUsageError, index_of

Outcome = int | Collection[int] | Mapping[int, int]

PLACES = 1 << 60  # an encoded outcome that is at least this large holds places, in its lower bits
_FORMS = "the winning seat, a list of winners, DRAW, or a dict of each seat's place"


def _rank_by_winner(winner: int, t: Block) -> None:
    for seat in range(t.players):
        t.ranking[seat] = 0 if winner == DRAW else 1 if seat == index_of(t, winner) else 2


def _rank_by_winners(winners: Any, t: Block) -> None:
    for seat in range(t.players):
        t.ranking[seat] = 2
    for winner in winners:
        if t.ranking[index_of(t, winner)] == 1:
            raise ValueError
        t.ranking[winner - 1] = 1
    if not len(winners):
        raise ValueError


def _rank_by_places(places: Any, t: Block) -> None:
    for seat in places:
        t.ranking[index_of(t, seat)] = places[seat] | 0  # a float does not compile
        if places[seat] < 1 or len(places) != t.players:
            raise ValueError
    if not len(places):
        raise ValueError


_rank = by_shape(
    whole=_rank_by_winner, range=_rank_by_winners, sequence=_rank_by_winners, set=_rank_by_winners, dict=_rank_by_places
)


@compiled_as(lambda outcome, t, is_returned: _rank(outcome, t))
def rank_seats(outcome: Any, t: Block, is_returned: bool) -> None:
    """Fill `t.ranking` with a number for each seat, lower for a better place, or with zeros for a draw.

    `is_returned` tells a message whether the outcome was a function's result, or was given to `table.end`.
    """
    stated = f"{'returned' if is_returned else 'ends the game with'} {outcome!r}"
    advice = f"{'Return' if is_returned else 'Give'} {_FORMS}"
    seats = range(t.players)
    if _is_whole(outcome):
        ranking = [0 if outcome == DRAW else 1 if seat == _seat_index(t, outcome) else 2 for seat in seats]
    elif isinstance(outcome, Mapping):
        places = {_seat_index(t, seat): place for seat, place in outcome.items()}
        if len(places) < t.players or not all(
            isinstance(place, Integral) and int(place) >= 1 for place in places.values()
        ):
            raise RuleUsageError(f"{stated}, but every seat needs a place, as a whole number from 1")
        ranking = [sorted(places.values()).index(places[seat]) + 1 for seat in seats]
    elif isinstance(outcome, list | tuple | range | set | frozenset | np.ndarray) and len(outcome):
        winners = {_seat_index(t, seat) for seat in outcome}
        if len(winners) < len(outcome):
            raise RuleUsageError(f"{stated}, which names a winner twice. {advice}")
        ranking = [1 if seat in winners else 2 for seat in seats]
    else:
        raise RuleUsageError(f"{stated}, which names no winner. {advice}")
    np.asarray(t.ranking)[: t.players] = ranking


def _is_whole(number: Any) -> bool:
    return isinstance(number, Integral) and not isinstance(number, bool)


def _seat_index(t: Block, seat: Any) -> int:
    if not _is_whole(seat):
        raise RuleUsageError(f"names the seat {seat!r}, but a seat is a whole number from 1 to {t.players}")
    return index_of(t, int(seat))


def _encode_seat(outcome: int, t: Block, is_returned: bool) -> int:
    return min(int(outcome), PLACES - 1)


def _encode_places(outcome: Any, t: Block, is_returned: bool) -> int:
    rank_seats(outcome, t, is_returned)
    return PLACES | places_by_ranking(t)


_encode = by_shape(
    whole=_encode_seat, range=_encode_places, sequence=_encode_places, set=_encode_places, dict=_encode_places
)


@compiled_as(lambda outcome, t, is_returned: _encode(outcome, t, is_returned))
def encode_outcome(outcome: Any, t: Block, is_returned: bool) -> int:
    """Return a rule's outcome as one integer. A seat, NOBODY or DRAW stays as it is, and all else becomes places."""
    return (_encode_seat if _is_whole(outcome) else _encode_places)(outcome, t, is_returned)


@shared
def end_game(t: Block, lane: int, outcome: Any) -> None:
    """Carry out `table.end`. The game's hooks get the winner's index, DRAWN, or the encoded places."""
    code = encode_outcome(outcome, t, False)
    code = code if code >= PLACES else DRAWN if code in (NO_ONE, DRAW) else index_of(t, code)
    run_action(t, END_GAME, lane, code, 0, 0, 0)
