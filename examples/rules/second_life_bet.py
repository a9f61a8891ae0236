"""A speaker with two lives or more may bet a second one, and then whoever loses the turn loses two."""

from bluffsim.donut import Table


def responder(table: Table) -> int:  # this step comes just before the claim
    speaker = table.speaker
    bets = table.lives(speaker) > 1 and table.ask(speaker, "bet", [False, True])
    table.counters[0] = 1 if bets else 0  # every view shows the counters, so the responder knows
    if bets:
        table.say(f"Seat {speaker} bets a second life, of {table.lives(speaker)}.")
    return table.responder


def lives_lost(table: Table, seat: int) -> int:
    return table.loss(seat) * (1 + table.counters[0])
