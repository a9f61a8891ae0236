"""Models the opponents for `champion`: where the cards are, how likely a call is, and who will go out first."""

from math import log
from typing import NamedTuple

from bluffsim.cheat import Cards, Player, Ranks, View
from bluffsim.strategies.cheat.helpers.curves import exp, log1p
from bluffsim.strategies.cheat.helpers.odds import power

# What is kept in `view.memory`.
EVIDENCE, LAST_PROOF, LAST_HUNCH, TIMES_CALLED = range(4)
EXPOSED = 4  # and on, by rank: the chance that a lie of one card would be disproved


class Holding(NamedTuple):
    """What I believe of one opponent's hand."""

    likely: Cards  # seen or rumoured to be there
    weight: float  # how much each of those counts
    unknown: float  # how many of its cards could be anything
    claimed: Ranks
    emptied: float  # scales both, for a rank that was claimed from it


def is_in(view: View, other: Player) -> bool:
    """Return whether an opponent is still at the table. A mover whose last play is in question is."""
    return not view.rules.last_left or other.hand_size > 0 or other.seat == view.mover.seat


def turns_until_mover(view: View) -> int:
    """Return how many turns after mine the mover's comes."""
    turns = 1
    for other in view.opponents:
        if other.seat == view.mover.seat:
            break
        turns += is_in(view, other)
    return turns


def holdings(view: View, trust: float, blind: float, emptied: float) -> list[Holding]:
    """Return what I believe of each opponent's hand.

    Cards rumoured or seen to be in a hand count for `trust` each. The others are spread by how much of each hand is
    unknown, taking `blind` of it to be so in any case, and scaled by `emptied` for a rank that was claimed from it.
    """
    hands = []
    for other in view.opponents:
        laid = view.count if other.seat == view.mover.seat else 0  # in `doubt`, judge the hand before the play
        likely, size = other.seen + ((other.rumoured & view.unseen) - other.seen), other.hand_size + laid
        weight, unknown = trust * min(size / max(len(likely), 1), 1.0), max(size - len(likely), 0) + blind * size
        hands.append(Holding(likely, weight, unknown, other.claimed, emptied))
    return hands


def _weights(hand: Holding, rank: int) -> tuple[float, float]:
    """Return how many cards of a rank I place in this hand, and how much room it has for the others."""
    spent = hand.emptied if rank in hand.claimed else 1.0
    return hand.weight * hand.likely.count(rank) * spent, hand.unknown * spent


def scales(view: View, hands: list[Holding], rank: int, trust: float, blind: float) -> tuple[float, float]:
    """Return the factors with which `share_of` spreads the unseen cards of a rank over the hands and the pile."""
    asked = view.mover.seat != view.me.seat
    said = view.pile_claims.count(rank) - view.my_pile.count(rank) - view.count * (asked and rank == view.rank)
    copies, all_placed, all_free = max(view.unseen.count(rank), 1), trust * max(said, 0), blind * view.pile_size + 1e-3
    for hand in hands:
        placed, free = _weights(hand, rank)
        all_placed, all_free = all_placed + placed, all_free + free
    return 1 / max(all_placed, copies), max(copies - all_placed, 0.0) / (copies * all_free)


def share_of(hand: Holding, rank: int, factors: tuple[float, float]) -> float:
    """Return the chance that any one unseen card of this rank is in this hand."""
    placed, free = _weights(hand, rank)
    return min(placed * factors[0] + free * factors[1], 0.99)


def threat(hand_size: float, steepness: float) -> float:
    """Return how fast a player with this many cards is likely to go out, relative to one with five."""
    return exp(steepness * (log(6) - log1p(hand_size)))


def pressure(view: View, steepness: float) -> float:
    """Return the sum of all the opponents' `threat`."""
    total = 0.0
    for other in view.opponents:
        if is_in(view, other):
            total += threat(other.hand_size, steepness)
    return total


def winning(cost: float, against: float, urgency: float) -> float:
    """Return my chance of going out first, given my hand's `cost` and the `pressure` against me."""
    return 1 / (1 + against * exp(urgency * (log1p(cost) - log(8))))


def call_rate(view: View, patience: float) -> float:
    """Return the chance that somebody calls a play, from their records. A prior of 0.1 has the weight `patience`."""
    quiet = 1.0
    for other in view.opponents:
        if not is_in(view, other):
            continue
        quiet *= 1 - (other.calls + 0.1 * patience) / (other.chances + patience)
        if view.rules.only_next_calls:
            break
    return 1 - quiet


def proof_chance(view: View, hands: list[Holding], rank: int, count: int, trust: float, blind: float) -> float:
    """Return the chance that an opponent holds enough of this rank to disprove the claim."""
    rules, copies, safe = view.rules, view.unseen.count(rank), 1.0
    allowed = max(rules.copies + rules.jokers - count, 0)  # the most that one hand can hold if the claim is true
    if copies <= allowed:
        return 0.0
    factors = scales(view, hands, rank, trust, blind)
    for place, other in enumerate(view.opponents):
        if not is_in(view, other):
            continue
        share = share_of(hands[place], rank, factors)
        exactly = enough = power(share, copies)
        for held in range(copies, allowed + 1, -1):
            exactly *= held * (1 - share) / ((copies - held + 1) * max(share, 1e-9))
            enough += exactly
        safe *= 1 - enough
        if rules.only_next_calls:
            break
    return 1 - safe


def learn_from_my_last_play(view: View) -> None:
    """Update the evidence that this table notices disproved claims, by whether my last play was called."""
    memory = view.memory
    proof, hunch = memory[LAST_PROOF], memory[LAST_HUNCH]
    if view.me.called > memory[TIMES_CALLED]:
        memory[EVIDENCE] += log((1 - (1 - proof) * (1 - hunch) + 0.01) / (hunch + 0.01))
    else:
        memory[EVIDENCE] += log(1 - 0.98 * proof)
    memory[TIMES_CALLED] = view.me.called
