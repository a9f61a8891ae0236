"""Keeps the seats' places during a game, and writes them to the rows when it ends. The games' kernels call it.

A game's places are one integer, `t.places[lane]`, with four bits for each seat. They are 0 until it has a place.
"""

from bluffsim.sim.compiler.jit import kernel, shared
from bluffsim.sim.engine.batch.block import NOBODY, Block


@shared
def place_of(places: int, seat: int) -> int:
    return places >> 4 * (seat & 15) & 15


@shared
def placed(seat: int, place: int) -> int:
    """Return the places in which only this seat has one."""
    return place << 4 * (seat & 15)


@shared
def first_of(places: int, players: int) -> int:
    """Return the lowest seat that is in first place, or NOBODY."""
    first = NOBODY
    for seat in range(players - 1, -1, -1):
        first = seat if place_of(places, seat) == 1 else first
    return first


@shared
def without_place(places: int, players: int, seat: int, step: int) -> int:
    """Return the places after a seat comes back into the game, with the gap closed by those who went out after it.

    `step` is 1 if each player who goes out gets a worse place than the one before, and -1 if they get a better one.
    """
    own = place_of(places, seat)
    for other in range(players):
        place = place_of(places, other)
        if place and (place - own) * step > 0:
            places -= step * placed(other, 1)
    return places - placed(seat, own)


@shared
def places_by_ranking(t: Block) -> int:
    """Return the places that `t.ranking` implies. Seats that tie all get the best of the places that they cover."""
    places = 0
    for seat in range(t.players):
        place = 1
        for other in range(t.players):
            place += t.ranking[other] < t.ranking[seat]
        places |= placed(seat, place)
    return places


@kernel
def put_winner_first(t: Block, lane: int, unplaced: int) -> None:
    """Give every seat of a game that has been won a place. Those with none yet tie, as if theirs were `unplaced`."""
    for seat in range(t.players):
        place = place_of(t.places[lane], seat)
        t.ranking[seat] = 0 if seat == t.winner[lane] and place != 1 else place if place else unplaced
    t.places[lane] = places_by_ranking(t)


@shared
def final_place(t: Block, lane: int, seat: int) -> int:
    """Return a seat's place in a game that is over, or 0 if nobody won. Seats that have no place share second."""
    winner, place = t.winner[lane], place_of(t.places[lane], seat)
    return (winner >= 0) * (1 if seat == winner else place if place else 2)
