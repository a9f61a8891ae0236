"""Ways of choosing a play that several strategies share. None has a loop, so all of them vectorise."""

from bluffsim.cheat import ACE, JOKER, Cards, Play, Ranks, View, lay


def either_end(ranks: Ranks, view: View) -> int:
    """The lowest or the highest, by the toss of a coin. A fixed choice can trap a game between two ranks."""
    return ranks.lowest if view.dice.chance(0.5) else ranks.highest


def best_rank(view: View) -> int:
    """The allowed rank that I hold most of, or any allowed rank if I hold none."""
    playable = view.hand.among(view.allowed)
    return either_end(playable.commonest if playable else view.allowed, view)


def true_cards(view: View, rank: int) -> Cards:
    """As many of this rank as one claim allows. Jokers are kept until they are needed, or finish the hand."""
    hand, most = view.hand, view.rules.max_cards
    cards = hand.of(rank, most)
    if hand.of(rank) + hand.of(JOKER) == hand and len(hand) <= most:
        return hand
    return cards if cards else hand.of(JOKER, 1)


def can_go_out_unchecked(view: View) -> bool:
    """Whether the whole hand fits in one play that nobody may call."""
    rules = view.rules
    return not rules.call_last_play and len(view.hand) <= rules.max_cards + rules.miscount


def go_out(view: View) -> Play:
    return lay(view.hand, view.allowed.lowest, min(len(view.hand), view.rules.max_cards))


def breaks_step(view: View) -> bool:
    """Whether to pass now and then. In a short pack, a seat that always lies may never meet the ranks that it holds."""
    return view.rules.lowest_rank > 2 and view.pile_size == 0 and view.luck < 0.25


def stride(view: View) -> int:
    """How many ranks up the claims move from one turn of mine to the next, if all take the usual step."""
    rules = view.rules
    return rules.players if rules.goes_up else 13 - rules.players if rules.goes_down else 0


def ranks_on(rank: int, steps: int) -> int:
    """The rank that is up to 13 steps higher, wrapping round."""
    return (rank + steps - 13 if rank + steps > ACE else rank + steps) & 15


def has_fixed_rank_order(view: View) -> bool:
    """Whether each claim fixes the next, so that I can work out which ranks will fall to me."""
    rules = view.rules
    return rules.goes_up != rules.goes_down and not rules.stays and not rules.passing
