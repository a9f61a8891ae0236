"""Plays as someone who knows the game: looks two turns ahead, bluffs while the pile is small, and watches the leader.

It plays truly when it can. When it lies, it sheds a card that its next two turns won't ask for. While the pile is
small it sometimes bluffs by choice: it lies where it could pass, pads or swaps a true play, or slips in an extra card.
It calls a last play and any claim that its own cards disprove. Otherwise it calls more readily the fewer cards the
mover has left, the more of the rank the claim needs, and the smaller the pile.
"""

from typing import Annotated

from bluffsim.cheat import JOKER, PASS, Between, Cards, Chance, Play, Ranks, View, lay
from bluffsim.strategies.cheat.helpers.odds import claimed_before, copies_elsewhere, must_call
from bluffsim.strategies.cheat.helpers.plays import (
    best_rank,
    can_go_out_unchecked,
    go_out,
    ranks_on,
    without_part,
)
from bluffsim.strategies.cheat.helpers.ruts import cards_to_play, expected_stride, lets_it_go

PileSize = Annotated[float, Between(1, 50)]


def play(
    view: View,
    bluff: Chance = 0.6,  # the chance of a lie in place of a pass, with no pile to lose
    pad: Chance = 0.2,  # the chance of one false card on top of a true play
    swap: Chance = 0.1,  # the chance of keeping back the only card of a rank, to shed one of several
    slip: Chance = 0.1,  # the chance of laying one card more than is claimed
    big_pile: PileSize = 8.0,  # a pile of this size halves each of those chances
) -> Play:
    if can_go_out_unchecked(view):
        return go_out(view)
    hand, rules, rank = view.hand, view.rules, best_rank(view)
    cards = cards_to_play(view, rank)
    rest = without_part(hand, cards)
    spare = spare_card(rest, rank, expected_stride(view), rules.max_cards > 1)
    risk = view.luck * (1 + view.pile_size * (1 / big_pile))  # it bluffs when this is below the bluff's chance
    left = len(rest)

    if not cards:
        if view.may_pass and (left == 1 or risk >= bluff):
            return PASS
        return lay(spare, rank)
    count = len(cards)
    if not rest:
        return lay(cards, rank)
    if count < min(rules.max_cards, rules.copies >> 1):
        return lay(cards + spare, rank, count + 1) if risk < pad else lay(cards, rank, count)
    if rules.miscount > 0 and risk < slip:
        return lay(cards + spare, rank, count)
    if risk < swap and hand.count(rank) == 1 and without_part(rest, spare).among(Ranks(spare.bits)):
        return lay(spare, rank, 1)
    return lay(cards, rank, count)


def spare_card(cards: Cards, rank: int, step: int, in_sets: bool) -> Cards:
    """Return the least useful card: one not due in my next two turns, and an odd one if sets can be laid together."""
    next_rank = ranks_on(rank, step)
    kept_one = 15 if in_sets else 1
    plain = without_part(cards, cards.of(JOKER))
    not_next = without_part(plain, plain.of(next_rank, kept_one))
    later = without_part(not_next, not_next.of(ranks_on(next_rank, step), kept_one))
    choice = later if later else not_next if not_next else cards
    return choice.among(choice.rarest if in_sets else choice.commonest).lowest if plain else cards.lowest


def doubt(
    view: View,
    suspicion: Annotated[float, Between(0, 5)] = 0.3,  # scales the chance of calling without proof
    big_pile: PileSize = 8.0,
) -> bool:
    # The chance grows with the share of the possible cards that the claims of this rank in the pile would take.
    needed, possible = view.count + claimed_before(view), max(copies_elsewhere(view), 1)
    safety = (view.mover.hand_size + 3) * (1 + view.pile_size * (1 / big_pile))
    calls = must_call(view) or view.luck * safety * possible < 4 * suspicion * needed
    return calls and not lets_it_go(view)
