"""A caller who is wrong takes only the cards just played."""

from bluffsim.cheat import Cards, Table


def cards_taken(table: Table) -> Cards:
    return table.pile if table.was_lie else table.laid
