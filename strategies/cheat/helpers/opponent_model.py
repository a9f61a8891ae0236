"""Models the opponents for `champion`: where the cards are, how likely a call is, and who will go out first."""

from math import exp, log

import numpy as np
from numpy.typing import NDArray

from bluffsim.cheat import JOKER, Player, Ranks, View
from bluffsim.strategies.cheat.helpers.odds import power

# What is kept in `view.memory`.
EVIDENCE, LAST_PROOF, LAST_HUNCH, TIMES_CALLED = range(4)
EXPOSED = 4  # and on, by rank: the chance that a lie of one card would be disproved


def logistic(odds: float) -> float:
    return 1 / (1 + exp(min(-odds, 50.0)))


def log_odds(chance: float) -> float:
    return log((chance + 1e-3) / (1.001 - chance))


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


def holdings(view: View, ranks: Ranks, trust: float, blind: float, emptied: float) -> NDArray[np.float64]:
    """Return, by opponent and rank, the chance that any one unseen card is in that hand.

    Cards rumoured or seen to be in a hand count for `trust` each. The others are spread by how much of each hand is
    unknown, taking `blind` of it to be so in any case, and scaled by `emptied` for a rank that was claimed from it.
    """
    unseen, last = view.unseen, len(view.opponents)
    placed, free = np.zeros((last + 1, JOKER)), np.zeros((last + 1, JOKER))  # the last row is the pile
    for place, other in enumerate(view.opponents):
        laid = view.count if other.seat == view.mover.seat else 0  # in `doubt`, judge the hand before the play
        likely, size = other.seen + (other.rumoured - other.seen & unseen - other.seen), other.hand_size + laid
        weight, unknown = trust * min(size / max(len(likely), 1), 1.0), max(size - len(likely), 0) + blind * size
        for rank in ranks:
            spent = emptied if rank in other.claimed else 1.0
            placed[place, rank], free[place, rank] = weight * likely.count(rank) * spent, unknown * spent
    asked = view.mover.seat != view.me.seat
    for rank in ranks:
        said = view.pile_claims.count(rank) - view.my_pile.count(rank) - view.count * (asked and rank == view.rank)
        placed[last, rank], free[last, rank] = trust * max(said, 0), blind * view.pile_size + 1e-3
        copies, all_placed, all_free = max(unseen.count(rank), 1), 0.0, 0.0
        for place in range(last + 1):
            all_placed, all_free = all_placed + placed[place, rank], all_free + free[place, rank]
        per_card, rest = 1 / max(all_placed, copies), max(1 - all_placed / copies, 0.0) / all_free
        for place in range(last):
            placed[place, rank] = min(placed[place, rank] * per_card + free[place, rank] * rest, 0.99)
    return placed


def threat(hand_size: float, steepness: float) -> float:
    """Return how fast a player with this many cards is likely to go out, relative to one with five."""
    return exp(steepness * log(6 / (hand_size + 1)))


def pressure(view: View, steepness: float) -> float:
    """Return the sum of all the opponents' `threat`."""
    total = 0.0
    for other in view.opponents:
        if is_in(view, other):
            total += threat(other.hand_size, steepness)
    return total


def winning(cost: float, against: float, urgency: float) -> float:
    """Return my chance of going out first, given my hand's `cost` and the `pressure` against me."""
    return 1 / (1 + against * exp(urgency * log((max(cost, 0.0) + 1) / 8)))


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


def proof_chance(view: View, shares: NDArray[np.float64], rank: int, count: int) -> float:
    """Return the chance that an opponent holds enough of this rank to disprove the claim."""
    rules, copies, safe = view.rules, view.unseen.count(rank), 1.0
    for place, other in enumerate(view.opponents):
        if not is_in(view, other):
            continue
        share, enough = shares[place, rank], 0.0
        exactly = power(share, copies)
        for held in range(copies, max(rules.copies + rules.jokers - count, 0), -1):
            enough += exactly
            exactly *= held * (1 - share) / ((copies - held + 1) * max(share, 1e-9))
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
