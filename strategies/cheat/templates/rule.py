"""Whoever catches a liar also gives them cards at random, but never their last."""

# The line above is printed with the rules. For all that a table has, see help(Table) or docs/reference/rule-files.md.
from bluffsim.cheat import NOBODY, Table

# Each function is one step. These act on the table: after_deal, after_turn
# These answer in place of the printed rules:
# first_mover, allowed_ranks, cards_shown, counts_as_lie, taker, cards_taken, winner, next_mover


def after_turn(table: Table, cards: int = 1) -> None:
    """A keyword default is a setting, as in --set cards=2."""
    if table.caller != NOBODY and table.was_lie:
        hand = table.hand(table.caller)
        table.move(hand.sample(table.dice, min(cards, len(hand) - 1)), table.caller, table.mover)
