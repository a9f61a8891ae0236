"""A caller turns over just one card of the play, and it counts as a lie only if that card is false."""

from bluffsim.cheat import Cards, Table


def cards_shown(table: Table) -> Cards:
    # The cards are face down, so the caller's pick is a random one. The rest stay hidden, and a play is
    # judged by what is shown, so nothing more is needed. `counts_as_lie` could judge it in another way.
    return table.laid.pick(table.dice)
