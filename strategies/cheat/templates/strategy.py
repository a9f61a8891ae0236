"""Plays truly when it can, and calls more readily while the pile is small."""

from bluffsim.cheat import JOKER, PASS, Chance, Play, View, lay

# Each function is one decision. Delete one, and it comes from the base strategy.
# To see all that a view holds: help(View), or docs/reference/views.md.
BASE = "regular"


def play(view: View) -> Play:
    """Which cards to lay, and which rank to claim."""
    playable = view.hand.among(view.allowed)
    if playable:
        rank = playable.commonest.pick(view.dice)
        return lay(view.hand.of(rank, view.rules.max_cards), rank)
    if view.may_pass:
        return PASS
    return lay(view.hand.pick(view.dice), view.allowed.pick(view.dice))


def doubt(view: View, nerve: Chance = 0.3) -> bool:
    """Whether to call the claim just made. Set a parameter after the file's name, as in my_bot.py:nerve=0.4."""
    possible = view.unseen.count(view.rank) + view.unseen.count(JOKER)
    if view.is_last_play or view.spotted_miscount or view.count > possible:
        return True
    return view.luck < nerve / view.pile_size
