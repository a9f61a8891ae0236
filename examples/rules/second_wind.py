"""A neighbour who answers a lie rightly wins back a life, up to the number that they began with."""

from bluffsim.donut import Table


def after_turn(table: Table) -> None:
    seat = table.responder
    if table.was_lie and table.was_right(seat) and 0 < table.lives(seat) < table.starting_lives(seat):
        table.gain_life(seat)
