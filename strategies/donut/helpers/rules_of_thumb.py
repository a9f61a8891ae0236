"""The helpers that a crib sheet of Dog Hat Donut may call. Those that it needs are copied into its file."""

from bluffsim.donut import HIGHER, LIE, LOWER, NUMBER, Claim, Claims, View


def believable_lies(view: View) -> Claims:
    """Return the lies that the discards do not give away, or every lie if they give all away."""
    lies = view.lies & view.unseen.claims(view.style)
    return lies if lies else view.lies


def likeliest_lie(view: View) -> Claim:
    """Return the lie that is true of the most unseen cards."""
    best = view.lies.lowest
    for lie in view.lies:
        best = lie if len(view.unseen & lie.cards) > len(view.unseen & best.cards) else best
    return best


def middle_numbers(view: View) -> Claims:
    """Return the middle third of the numbers that have not been discarded."""
    cards = view.deck - view.discards
    outer = (len(cards) + 1) // 3 if len(cards) > 2 else 0
    cards -= cards[outer].claims(NUMBER).lowest.cards_where(HIGHER)
    cards -= cards[-1 - outer].claims(NUMBER).lowest.cards_where(LOWER)
    return cards.claims(NUMBER)


def unseen_below(view: View, claim: Claim) -> Claims:
    return (view.unseen & claim.cards_where(HIGHER)).claims(NUMBER)


def unseen_above(view: View, claim: Claim) -> Claims:
    return (view.unseen & claim.cards_where(LOWER)).claims(NUMBER)


def disbelief(view: View, likelier: bool) -> int:
    """Return an answer that calls the claim a lie: for a number, the likelier or the less likely of the two."""
    if view.style != NUMBER:
        return LIE
    is_high = len(unseen_below(view, view.claim)) >= len(unseen_above(view, view.claim))
    return HIGHER if is_high == likelier else LOWER
