"""Estimates for `champion` how many turns a hand will take to get rid of, with its risks priced in."""

from typing import NamedTuple

from bluffsim.cheat import JOKER, NO_CARDS, Cards, View
from bluffsim.strategies.cheat.helpers.opponent_model import EXPOSED
from bluffsim.strategies.cheat.helpers.planning import due_after, last_needed, without_due
from bluffsim.strategies.cheat.helpers.plays import has_fixed_rank_order, players_in, without_part
from bluffsim.strategies.cheat.helpers.rank_forecast import NEXT_TURN, SOON, forecast_index

HORIZON = 26  # turns


class Prices(NamedTuple):
    """The weights of a hand's cost, in turns. The parameters in `champion.py` explain each."""

    reach: float
    lie: float
    extra: float
    pad: float
    strain: float
    no_finish: float
    exposure: float
    card: float
    rank: float
    soon: float
    twin: float


def hand_cost(view: View, hand: Cards, rank: int, size: int, prices: Prices) -> tuple[float, Cards]:
    """Return the cost of what is left after claiming `rank` and cutting the hand to `size`, and the cards to shed.

    A `size` larger than the hand stands for further cards of unknown rank.
    """
    shed, forecast, players = len(hand) - size, forecast_index(view), players_in(view)
    if size == 0:
        return 0.0, hand
    planned, cost, dropped = has_fixed_rank_order(view), 0.0, NO_CARDS
    if planned:
        cost, spare, last = best_plan(view, hand, rank, size, prices)
        while len(dropped) < shed:  # the spare cards, and then any but the one for my last play
            dropped += last_needed(view, spare, rank, shed - len(dropped))
            spare = hand - dropped - last
    else:
        for _ in range(shed):
            dropped += _least_useful(view, hand - dropped, rank, prices.twin)

    kept = without_part(hand, dropped)
    soon = next_turn = float(kept.count(JOKER))
    for held in kept.ranks:
        soon += SOON[forecast, players, held - rank]
        next_turn += NEXT_TURN[forecast, players, held - rank]
    if not planned:
        plays = max(len(kept.ranks), 1) if view.rules.max_cards > 1 else size
        cost = prices.no_finish * (1 - min(next_turn, 1.0) / (plays * plays))
    return max(cost + prices.card * size + prices.rank * len(kept.ranks) - prices.soon * soon, 0.0), dropped


def best_plan(view: View, hand: Cards, rank: int, size: int, prices: Prices) -> tuple[float, Cards, Cards]:
    """Return the cheapest plan's cost, the cards that it has no use for, and a card for its last play.

    Each of my coming turns is tried as the last: the cards that are not due by then must go in lies along the way.
    """
    max_cards, shed, jokers = view.rules.max_cards, len(hand) - size, hand.count(JOKER)
    best = prices.no_finish + (min(size, 13 + size // 4) if max_cards > 1 else size)
    spare, best_spare, last_rank = without_part(hand, hand.of(JOKER)), NO_CARDS, 0
    unused, gaps, capacity, padding, risk = len(spare) - shed, 0, 0, 0.0, 0.0
    for turn in range(1, min(size, HORIZON) + 1):  # with few branches, since the cards make them unpredictable
        rank = due_after(view, rank)
        spare, due = without_due(view, spare, rank)
        unused -= due
        wild = jokers - (due == 0)  # the jokers that are not needed for the last play
        extra = unused - gaps + (wild if max_cards == 1 else min(wild, gaps))
        beyond_gaps = extra - gaps * (prices.reach - 1)
        cost = turn + (risk * max(gaps - wild, 0) / max(gaps, 1) if jokers else risk) + prices.extra * abs(extra)
        cost += prices.pad * max(beyond_gaps, 0.0) + prices.strain * max(beyond_gaps - padding, 0.0)
        is_best = (wild >= 0) & (extra <= capacity) & (cost < best)
        best, best_spare, last_rank = (
            (cost, spare, rank if due else JOKER) if is_best else (best, best_spare, last_rank)
        )
        if turn + 1 + risk >= best and not jokers:
            break
        is_gap = due == 0
        capacity += max_cards + view.rules.miscount - max(due, 1)
        padding += (not is_gap) * max(prices.reach - due, 0.0)
        gaps, risk = gaps + is_gap, risk + is_gap * (prices.lie + prices.exposure * view.memory[EXPOSED + rank])
    return (best, best_spare, hand.of(last_rank, 1)) if last_rank else (best, spare, NO_CARDS)


def _least_useful(view: View, hand: Cards, rank: int, twin: float) -> Cards:
    """Return a card whose rank is unlikely to come soon. `twin` is the weight of having more of that rank."""
    least, choice = 1e9, JOKER
    for held in hand.ranks:
        use = SOON[forecast_index(view), players_in(view), held - rank]
        use += twin * min(hand.count(held), 4 if view.rules.max_cards > 1 else 2)
        if use < least:
            least, choice = use, held
    return hand.of(choice, 1)
