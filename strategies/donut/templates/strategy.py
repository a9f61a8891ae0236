"""Lies about half the time, and believes a claim only if the discards leave it possible."""

from bluffsim.donut import Chance, Claim, View

# Each function is one decision. The others (declare, join, judge and challenge) come from the base strategy.
# To see all that a view holds: help(View), or docs/reference/views.md.
BASE = "regular"


def claim(view: View, nerve: Chance = 0.5) -> Claim:
    """What to say about my card. Set a parameter after the file's name, as in my_bot.py:nerve=0.4."""
    believable = view.lies & view.unseen.claims(view.style)
    if believable and view.luck < nerve:
        return believable.pick(view.dice)
    return view.truth


def guess(view: View, trust: Chance = 0.4) -> int:
    """HIGHER, LOWER or SAME for a number, and TRUE or LIE for any other claim."""
    possible = view.claim.cards & view.unseen
    if possible and view.luck < trust:
        return view.claim.believed
    return view.claim.likeliest(view.unseen).pick(view.dice)
