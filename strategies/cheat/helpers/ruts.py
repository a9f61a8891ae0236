"""How the ladder breaks out of a game that has fallen into a rut. `casual`, `regular`, `planner` and `expert` call it.

A game is in a rut when the same lies are caught again and again, and nobody ever holds the right last card. Rules can
bring that about in many ways, so the only sign that is used is the game's length.
"""

from bluffsim.cheat import NO_CARDS, Cards, View
from bluffsim.sim.games.cheat import GAME
from bluffsim.strategies.cheat.helpers.plays import stride, true_cards

PATIENCE = GAME.patience  # turns, which is hours at a real table. Until then, nothing here has any effect


def is_in_a_rut(view: View) -> bool:
    return view.turn > PATIENCE


def lets_it_go(view: View) -> bool:
    """Return whether I have tired of calling, so that hands can empty. A last play is never let go."""
    return is_in_a_rut(view) and not view.is_last_play


def cards_to_play(view: View, rank: int) -> Cards:
    """Return my true cards of this rank. In a rut I keep them back, so that one may be left for my last play."""
    cards = true_cards(view, rank)
    return NO_CARDS if is_in_a_rut(view) and cards != view.hand else cards


def expected_stride(view: View) -> int:
    """Return how many ranks I expect to pass between my turns. In a rut I no longer trust the rules, and guess."""
    return view.turn >> 3 & 7 if is_in_a_rut(view) else stride(view)
