"""Ways of choosing a play that several strategies share. None has a loop, so all of them vectorise."""

from bluffsim.cheat import ACE, JOKER, Cards, Play, Ranks, View, lay


def without_part(cards: Cards, part: Cards) -> Cards:
    """Return the cards without a part of them. It is quicker than `-`, which must allow for cards that they lack."""
    return Cards(cards.bits - part.bits)


def count_up_to(cards: Cards, rank: int, most: int) -> int:
    """Return how many cards have this rank, up to `most`. The masks show the compiler that no check is needed."""
    return min(cards.count(rank & 15), most) & 15


def cards_of_rank(count: int, rank: int) -> Cards:
    return Cards(count << 4 * (rank & 15))


def either_end(ranks: Ranks, view: View) -> int:
    """Return the lowest or the highest rank at random, since a fixed choice can trap a game between two ranks."""
    return ranks.lowest if view.dice.chance(0.5) else ranks.highest


def best_rank(view: View) -> int:
    """Return the allowed rank that I hold most of, or any allowed rank if I hold none."""
    playable = view.hand.among(view.allowed)
    return either_end(playable.commonest if playable else view.allowed, view)


def true_cards(view: View, rank: int) -> Cards:
    """Return as many cards of this rank as one claim allows.

    Jokers are kept until needed, or until they end the hand.
    """
    hand, max_cards = view.hand, view.rules.max_cards
    cards = hand.of(rank, max_cards)
    if hand.of(rank) + hand.of(JOKER) == hand and len(hand) <= max_cards:
        return hand
    return cards if cards else hand.of(JOKER, 1)


def can_go_out_unchecked(view: View) -> bool:
    """Return whether the whole hand fits in one play that nobody may call."""
    rules = view.rules
    return not rules.call_last_play and len(view.hand) <= rules.max_cards + rules.miscount


def go_out(view: View) -> Play:
    return lay(view.hand, view.allowed.lowest, min(len(view.hand), view.rules.max_cards))


def breaks_step(view: View) -> bool:
    """Return True now and then in a short pack, to pass: a seat that always lies may never meet the ranks it holds."""
    return view.rules.lowest_rank > 2 and view.pile_size == 0 and view.luck < 0.25


def players_in(view: View) -> int:
    """Return how many players take turns. The strategies know nothing of rule files, which may also put one out."""
    return view.players_in if view.rules.last_left else view.rules.players


def stride(view: View) -> int:
    """Return how many ranks up the claims move between two turns of mine, if everybody takes the default step."""
    rules, players = view.rules, players_in(view)
    return players if rules.goes_up else 13 - players if rules.goes_down else 0


def ranks_on(rank: int, steps: int) -> int:
    """Return the rank that is `steps` higher, wrapping round. `steps` may be from 0 to 13."""
    return (rank + steps - 13 if rank + steps > ACE else rank + steps) & 15


def has_fixed_rank_order(view: View) -> bool:
    """Return whether each claim fixes the next, so that I can work out which ranks I will have to claim."""
    rules = view.rules
    return rules.goes_up != rules.goes_down and not rules.stays and not rules.passing
