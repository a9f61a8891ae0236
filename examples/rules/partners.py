"""Players who sit opposite each other are partners, and win together when either goes out."""

from bluffsim.cheat import NOBODY, Outcome, Table


def winner(table: Table) -> Outcome:
    first_out, players = table.winner, table.rules.players
    if first_out == NOBODY:
        return NOBODY
    if players % 2 or players == 2:  # there is nobody to pair up with, or nobody to play against
        return first_out
    partner = (first_out - 1 + players // 2) % players + 1
    return [first_out, partner]
