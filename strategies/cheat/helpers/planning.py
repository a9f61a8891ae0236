"""Works out which ranks I will have to claim, and so which cards I won't need, for the strategies that plan."""

from bluffsim.cheat import JOKER, Cards, View
from bluffsim.strategies.cheat.helpers.plays import (
    cards_of_rank,
    count_up_to,
    players_in,
    ranks_on,
    stride,
    without_part,
)
from bluffsim.strategies.cheat.helpers.rank_forecast import LAST_FIRST, forecast_index


def due_after(view: View, rank: int) -> int:
    """Return the rank due on my next turn after I claim this one, if everybody takes the default step."""
    rules = view.rules
    if len(view.in_play) < 13 and stride(view):
        for turn in range(rules.players):  # the same bound in every game, so that the loop vectorises
            following = (view.in_play.above(rank) if rules.goes_up else view.in_play.below(rank)).lowest
            rank = following if turn < players_in(view) else rank
        return rank
    return ranks_on(rank, stride(view))


def without_due(view: View, cards: Cards, rank: int) -> tuple[Cards, int]:
    """Return the cards that are left after a true play of this rank, and how many that play lays."""
    due = count_up_to(cards, rank, view.rules.max_cards)
    return without_part(cards, cards_of_rank(due, rank)), due


def unneeded(view: View, cards: Cards, rank: int, per_lie: int) -> Cards:
    """Return the `cards` that the quickest way out with a true last play does not use, if I claim `rank` now.

    On the way, each turn whose rank I lack is a lie that sheds `per_lie` of them.
    """
    spare, jokers = without_part(cards, cards.of(JOKER)), cards.count(JOKER)
    too_many = len(spare)
    for _ in range(13):
        rank = due_after(view, rank)
        spare, due = without_due(view, spare, rank)
        too_many -= due if due else per_lie
        if too_many <= 0 and jokers + due > 0:
            break
    return spare


def last_needed(view: View, cards: Cards, rank: int, count: int) -> Cards:
    """Return the `count` of these cards whose ranks are due last after I claim `rank`. Jokers are the last to go."""
    rest = cards = due_last(view, cards, rank, count)
    distances = LAST_FIRST[forecast_index(view), players_in(view)]
    for place in range(13):
        if count <= 0:
            return without_part(cards, rest)
        late = ranks_on(rank, int(distances >> 4 * place & 15))
        taken = count_up_to(rest, late, count)
        rest, count = without_part(rest, cards_of_rank(taken, late)), count - taken
    return without_part(cards, without_part(rest, rest.of(JOKER, count)))


def due_last(view: View, cards: Cards, rank: int, count: int) -> Cards:
    """Return the cards, without those due soonest in a short pack, but leaving at least `count`.

    This is needed because `LAST_FIRST` assumes 13 ranks. With a full pack, all the cards are returned.
    """
    if view.rules.lowest_rank == 2:
        return cards
    cards -= cards.of(JOKER, max(len(cards) - count, 0))
    for _ in range(13):
        rank = due_after(view, rank)
        cards -= cards.of(rank, max(len(cards) - count, 0))
    return cards
