"""A player who picks up a pile and is far behind gives their loneliest cards to the players with the fewest."""

from bluffsim.cheat import NOBODY, Table


def loneliest(table: Table, seat: int) -> int:
    """The lowest of the ranks of which this seat has the fewest cards."""
    hand = table.hand(seat)
    return min(hand.ranks, key=lambda rank: (hand.count(rank), rank))


def after_turn(table: Table, gap: int = 12, gifts: int = 2) -> None:
    taker = table.taker
    if taker == NOBODY or table.winner != NOBODY:
        return

    rivals = [seat for seat in table.seats if seat != taker and table.hand(seat)]
    leaders = sorted(rivals, key=lambda seat: len(table.hand(seat)))
    given = 0
    for seat in leaders[:gifts]:
        if len(table.hand(taker)) - len(table.hand(seat)) > gap:
            card = table.hand(taker).of(loneliest(table, taker), 1)
            table.move(card, taker, seat)
            table.say(f"Seat {taker} is shown mercy, and gives a card to seat {seat}.")
            given += 1
    table.measure("cards given in mercy", given, taker)
