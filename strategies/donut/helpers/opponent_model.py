"""What a player's record says of them."""

from bluffsim.donut import NUMBER, Player, View


def truth_rate(player: Player, expected: float, patience: float) -> float:
    """How often they tell the truth. What I expected counts for as much as `patience` claims."""
    return (player.claims - player.lies + expected * patience) / (player.claims + patience)


def suspicion(view: View, player: Player, expected: float, patience: float) -> float:
    """How much more often they doubt a claim than somebody who picks an answer evenly."""
    even = 2 / 3 if view.style == NUMBER else 1 / 2
    return (player.doubts - even * player.guesses + expected * patience) / (player.guesses + patience)
