"""Carries out the actions of a rule file that concern what one seat knows. `hooks.py` calls it."""

from bluffsim.sim.compiler.jit import kernel, shared
from bluffsim.sim.games.cheat.cards import Cards
from bluffsim.sim.games.cheat.kernels.block import (
    AFTER_TURN,
    CARDS_SHOWN,
    FIRST_MOVER,
    OUT,
    PILE,
    CheatBlock,
    shown_by_call,
)


@kernel
def open_view(t: CheatBlock, i: int) -> None:
    """Clear what is left over from another seat or another game. The kernels set it all again before they read it."""
    t.spotted[i] = 0
    if t.rule_step <= FIRST_MOVER:
        t.allowed[i], t.emptied[i] = t.opening, 0


@kernel
def show_cards(t: CheatBlock, i: int, cards: int, place: int, seat: int) -> None:
    """Let one seat know that these cards are in a hand, in the pile or out of play."""
    if place == PILE and t.keeps_my_pile:
        # A call has shown the play to all, and its cards are added to what each seat knows when the pile is taken.
        is_face_up = CARDS_SHOWN <= t.rule_step < AFTER_TURN
        t.my_pile[seat, i] = _union(
            t.my_pile[seat, i], (Cards(cards) - Cards(shown_by_call(t, i) if is_face_up else 0)).bits
        )
    elif place == OUT and t.keeps_my_pile:
        t.known_out[seat, i] = _union(t.known_out[seat, i], cards)
    elif place >= 0 and t.keeps_seen:
        t.seen[seat, place, i] = _union(t.seen[seat, place, i], cards)


@shared
def _union(known: int, shown: int) -> int:
    """Return the larger count of each rank, since the cards shown may be the ones that were known."""
    return known + (Cards(shown) - Cards(known)).bits
