"""What the cards say about a claim."""

from bluffsim.cheat import JOKER, View


def copies_elsewhere(view: View) -> int:
    """The cards that could make this claim true: those of its rank, and jokers, that I neither hold nor laid."""
    return view.unseen.count(view.rank) + view.unseen.count(JOKER)


def must_call(view: View) -> bool:
    """The claim cannot be true, or letting it go loses the game."""
    return view.is_last_play or view.spotted_miscount or view.count > copies_elsewhere(view)
