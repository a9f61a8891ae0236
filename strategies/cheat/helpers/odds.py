"""Estimates from the cards how likely a claim is to be a lie, for the built-in strategies' `doubt`."""

from bluffsim.cheat import JOKER, Cards, View


def copies_elsewhere(view: View) -> int:
    """Return how many unseen cards could make this claim true: those of its rank, and jokers."""
    return view.unseen.count(view.rank) + view.unseen.count(JOKER)


def claimed_before(view: View) -> int:
    """Return how many cards of this rank the pile was already claimed to hold, beyond those that I laid."""
    return max(view.pile_claims.count(view.rank) - view.count - view.my_pile.count(view.rank), 0)


def must_call(view: View) -> bool:
    """Return whether the claim cannot be true, or letting it go would lose the game."""
    return view.is_last_play or view.spotted_miscount or view.count > copies_elsewhere(view)


def power(base: float, exponent: int) -> float:
    """Return `base ** exponent` for an exponent from 0 to 31. It works by squaring, which vectorises."""
    result = 1.0
    for bit in (1, 2, 4, 8, 16):
        result *= base if exponent & bit else 1.0
        base *= base
    return result


def lie_chance(view: View, placed: Cards, bluffing: float) -> float:
    """Return the chance that the claim is a lie, from what the mover is likely to have held.

    `placed` are the cards known to be in other opponents' hands. `bluffing` is how often the mover is thought to lie by
    choice. Each card that I cannot place is taken to be in the mover's hand with the same chance.
    """
    rank, count, seen = view.rank, view.count, view.mover.seen
    loose = view.unseen - placed - seen
    share = min(max(view.mover.hand_size + count - len(seen), 0) / max(len(loose), 1), 0.95)
    known, copies = seen.count(rank) + seen.count(JOKER), loose.count(rank) + loose.count(JOKER)
    copies -= min(3 * claimed_before(view) + 1 >> 2, copies)  # most earlier claims were true
    return lie_chance_holding(view, known, copies, share, bluffing)


def lie_chance_holding(view: View, known: int, copies: int, share: float, bluffing: float) -> float:
    """Return the chance of a lie if the mover held `known` cards that fit the claim.

    Each of `copies` further such cards is taken to have been in their hand with the chance `share`.
    """
    count, rules = view.count, view.rules
    none = power(1 - share, copies)
    exactly, fewer, odds = none, 0.0, share / (1 - share)
    for held in (0, 1, 2, 3):  # a claim that needs over four unplaced cards is judged as if it needed four
        if known + held < count:
            fewer += exactly
            exactly *= max(copies - held, 0) * odds * (1 / (held + 1))
    true = 1 - fewer if count == rules.max_cards else exactly

    empty = none if known == 0 else 0.0
    stuck = empty * empty if len(view.allowed) > 1 else empty
    forced = 0.0 if view.is_lead else stuck * (0.5 if view.may_pass else 1.0)
    this_size = 1.0 if rules.max_cards == 1 else 0.7 / (count * count * count)  # lies are mostly small
    lie = (forced + bluffing * (fewer - stuck + 0.1)) * this_size
    return lie / max(lie + true, 1e-9)


def worth_calling(view: View, lie: float, caution: float, pile_fear: float) -> bool:
    """Return whether the chance of a lie justifies a call. A mover with fewer cards than I have is more urgent."""
    noise = 0.5 + view.luck  # players with no randomness can repeat the same few turns for ever
    risk = (1 - lie) * (caution + pile_fear * view.pile_size) * noise
    return lie * (len(view.hand) + 2) > risk * (view.mover.hand_size + 2)
