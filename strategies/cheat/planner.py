"""Works out which ranks it will have to claim, lies with the cards it won't need, and keeps a true play for last.

Where several cards may be claimed, it sheds unneeded ones on top of a true play while the pile is small. Where the
ranks to come cannot be foreseen, it keeps sets if they can be laid together, and a spread of ranks if not. It calls
only a last play, and a claim that it can disprove.
"""

from typing import Annotated

from bluffsim.cheat import PASS, Between, Chance, Play, View, lay
from bluffsim.strategies.cheat.helpers.odds import must_call
from bluffsim.strategies.cheat.helpers.planning import last_needed, unneeded
from bluffsim.strategies.cheat.helpers.plays import (
    best_rank,
    breaks_step,
    can_go_out_unchecked,
    go_out,
    has_fixed_rank_order,
    players_in,
    without_part,
)
from bluffsim.strategies.cheat.helpers.ruts import cards_to_play, is_in_a_rut

PileSize = Annotated[float, Between(0, 100)]


def play(
    view: View,
    boldness: Chance = 0.5,  # the share of a rank's copies that a lie may claim
    pad_below: PileSize = 6.0,  # it adds false cards to a true play only on a smaller pile
    bluff_below: PileSize = 18.0,  # it lies in place of a pass only on a smaller pile; this size is per deck
    slip_below: PileSize = 1.0,  # it lays a card more than it claims only on a smaller pile
) -> Play:
    if can_go_out_unchecked(view):
        return go_out(view)
    hand, rules, rank = view.hand, view.rules, best_rank(view)
    cards = cards_to_play(view, rank)
    rest = without_part(hand, cards)
    gives_lead = view.passes == players_in(view) - 1  # one more pass, and my neighbour may claim any rank
    too_risky = view.pile_size >= bluff_below * rules.copies / 4 and not gives_lead
    if not cards and view.may_pass and (len(hand) == 1 or too_risky or breaks_step(view)):
        return PASS

    if not cards and is_in_a_rut(view) and view.luck < 0.5:  # the plan may rest on ranks that never come
        return lay(hand.pick(view.dice), rank)

    largest = min(max(int(boldness * rules.copies + 0.5), 1), rules.max_cards)
    if has_fixed_rank_order(view):
        spare = unneeded(view, rest, rank, largest)
    else:
        spare, largest = rest.among(rest.rarest if rules.max_cards > 1 else rest.commonest), 1
    wanted = largest - len(cards) if not cards or view.pile_size < pad_below else 0
    slipped = 1 if rules.miscount > 0 and view.pile_size < slip_below else 0
    extra = min(max(wanted, 0) + slipped, len(spare), len(rest) - 1)
    if not cards:
        extra = max(extra, 1)
    laid = cards + last_needed(view, spare if spare else rest, rank, extra)
    return lay(laid, rank, min(len(laid), max(largest, len(cards))))


def doubt(view: View) -> bool:
    return must_call(view)
