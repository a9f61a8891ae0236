"""Estimates from a player's record how often they lie and doubt, for the strategies that adapt."""

from bluffsim.donut import NUMBER, Player, View


def truth_rate(player: Player, expected: float, patience: float) -> float:
    """Return how often the player tells the truth. The prior `expected` counts for as much as `patience` claims."""
    return (player.claims - player.lies + expected * patience) / (player.claims + patience)


def suspicion(view: View, player: Player, expected: float, patience: float) -> float:
    """Return how much more often the player doubts a claim than somebody who answers at random."""
    even = 2 / 3 if view.style == NUMBER else 1 / 2
    return (player.doubts - even * player.guesses + expected * patience) / (player.guesses + patience)
