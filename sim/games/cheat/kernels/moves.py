"""Moves cards for a rule file, and updates what each seat knows. `hooks.py` calls it.

Everyone sees how many cards move, and whether any are left. A player who gives or gets them sees which they are, and so
does everyone if they are shown. Any other seat keeps only the knowledge that holds whichever cards moved.
"""

from bluffsim.sim.compiler.jit import kernel, shared
from bluffsim.sim.games.cheat.cards import EVERY_RANK, JOKER, Cards, as_claimed
from bluffsim.sim.games.cheat.kernels.block import FIRST_MOVER, OUT, PILE, STOCK, CheatBlock
from bluffsim.sim.games.cheat.kernels.history import log_move
from bluffsim.sim.games.cheat.kernels.knowledge import add_rumour, merge_known

FACE_DOWN, SHOWN, JUST_CALLED = range(3)  # JUST_CALLED cards are shown, and known to come from the mover's play


@shared
def cards_in(t: CheatBlock, i: int, place: int) -> int:
    return (
        t.pile[i] if place == PILE else t.stock[i] if place == STOCK else t.out[i] if place == OUT else t.hand[place, i]
    )


@kernel
def move_cards(t: CheatBlock, i: int, cards: int, source: int, target: int, sight: int) -> None:
    count, emptied = len(Cards(cards)), cards == cards_in(t, i, source)
    log_move(t, i, t.turns[i] + (t.rule_step > FIRST_MOVER), cards, source, target, count, sight != FACE_DOWN)
    _add(t, i, source, -cards, -count)
    _add(t, i, target, cards, count)
    if t.keeps_my_pile:
        for seat in range(t.players):
            _update_knowledge(t, i, seat, cards, source, target, sight, emptied)
        _update_rumours(t, i, cards, source, target, sight, emptied)


@shared
def _add(t: CheatBlock, i: int, place: int, cards: int, count: int) -> None:
    """Add cards to a place, or remove them if negative. Under `miscount` a size may be off, but never about being 0."""
    if place == PILE:
        t.pile[i] += cards
        t.pile_size[i] = max(t.pile_size[i] + count, 1) if t.pile[i] else 0
    elif place == STOCK:
        t.stock[i] += cards
    elif place == OUT:
        t.out[i] += cards
    else:
        t.hand[place, i] += cards
        t.size[place, i] = min(max(t.size[place, i] + count, 1), t.cards) if t.hand[place, i] else 0


@shared
def _surely_left(known: int, cards: int, saw: bool, emptied: bool) -> int:
    """Return the `known` cards that must still be in a place after `cards` left it, seen or unseen."""
    count = len(Cards(cards))
    of_any_rank = min(count, 15) * EVERY_RANK | min(count, 7) << 4 * JOKER
    return 0 if emptied else (Cards(known) - Cards(cards if saw else of_any_rank)).bits


@shared
def _update_knowledge(
    t: CheatBlock, i: int, seat: int, cards: int, source: int, target: int, sight: int, emptied: bool
) -> None:
    """Update what one seat knows after cards have moved."""
    saw, known, is_sure = sight != FACE_DOWN or seat in (source, target), 0, True
    if source == PILE:
        known = t.my_pile[seat, i]
        if sight != JUST_CALLED or seat == t.mover:
            t.my_pile[seat, i] = _surely_left(known, cards, saw, emptied)
    elif source == OUT:
        known = t.known_out[seat, i]
        t.known_out[seat, i] = _surely_left(known, cards, saw, emptied)
    elif source != STOCK and t.keeps_seen:
        known, is_sure = t.seen[seat, source, i], saw  # a lie may have taken some of those away
        t.seen[seat, source, i] = _surely_left(known, cards, saw, emptied)
    went = cards if saw else known if emptied else 0
    if target == PILE and seat == source:
        t.my_pile[seat, i] += cards
    elif target == OUT and is_sure:
        t.known_out[seat, i] += went
    elif target >= 0 and t.keeps_seen:
        t.seen[seat, target, i] = merge_known(t, t.seen[seat, target, i], went)


@shared
def _update_rumours(t: CheatBlock, i: int, cards: int, source: int, target: int, sight: int, emptied: bool) -> None:
    """Update the public rumours after cards have moved. Even a shown card may have been claimed as any rank."""
    shown, rumoured = sight != FACE_DOWN, 0
    if source == PILE:
        rumoured = (Cards(t.pile_claims[i]) & Cards(t.deck)).bits
        if sight == JUST_CALLED:
            claim = as_claimed(t.said_rank[i], t.said_count[i] if cards == t.laid[i] else len(Cards(cards)))
            t.pile_claims[i] = _surely_left(t.pile_claims[i], claim.bits, True, emptied)
        else:
            t.pile_claims[i] = _surely_left(t.pile_claims[i], cards, False, emptied)
    elif source >= 0:
        rumoured = t.rumoured[source, i]
        t.rumoured[source, i] = _surely_left(rumoured, cards, shown, emptied)
    if target >= 0:
        add_rumour(t, i, target, cards if shown else rumoured if emptied else 0)
