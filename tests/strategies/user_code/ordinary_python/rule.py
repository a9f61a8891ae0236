"""Whoever has most cards moves next, or the first of those on the mover's left."""


def next_mover(table):
    return min((seat for seat in table.seats if seat != table.mover), key=lambda seat: -len(table.hand(seat)))
