"""A claim may be of the last rank or any higher one, and after an ace of any rank."""

from bluffsim.cheat import ACE, Ranks, Table


def allowed_ranks(table: Table) -> Ranks:
    if table.is_lead:
        return table.allowed
    return table.in_play if table.rank == ACE else table.in_play.between(table.rank, ACE)
