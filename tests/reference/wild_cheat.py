"""Every step of Cheat goes by the dice, in any way that is allowed."""

from bluffsim.cheat import DRAW, NO_CARDS, NOBODY, OUT, PILE, STOCK, Table


def any_seat(table):
    return table.dice.below(table.rules.players) + 1


def any_place(table):
    return (PILE, STOCK, OUT)[table.dice.below(3)] if table.dice.chance(0.5) else any_seat(table)


def cards_in(table, place):
    if place in (PILE, STOCK):
        return table.pile if place == PILE else table.stock
    return table.out if place == OUT else table.hand(place)


def stir(table, spare):
    source = any_place(table)
    cards = cards_in(table, source)
    count = len(cards) if table.dice.chance(0.1) else table.dice.below(4)
    table.move(
        cards.sample(table.dice, min(count, len(cards) - spare)), source, any_place(table), table.dice.chance(0.3)
    )


def after_deal(table: Table):
    stir(table, 1)
    table.counters[15] = -5


def first_mover(table):
    return any_seat(table)


def allowed_ranks(table):
    return table.allowed if table.dice.chance(0.5) else table.in_play.between(table.dice.below(13) + 2, 14)


def taker(table):
    return table.taker if table.dice.chance(0.6) else table.dice.below(table.rules.players + 1)


def cards_taken(table):
    some = table.pile.sample(table.dice, table.dice.below(len(table.pile) + 1))
    return (table.pile, table.laid, some, NO_CARDS)[table.dice.below(4)]


def after_turn(table, stirs=2):
    table.counters[table.mover] += table.was_lie
    for _ in range(table.dice.below(stirs + 1)):
        stir(table, 0)
    if table.dice.chance(0.005):
        table.end(table.dice.below(table.rules.players + 1))


def winner(table):
    holders = len([seat for seat in table.seats if table.hand(seat)])
    if table.dice.chance(0.005):
        return DRAW
    return NOBODY if holders > 1 and table.dice.chance(0.7) else table.winner


def next_mover(table):
    seat = table.next_mover if table.dice.chance(0.7) else any_seat(table)
    while not table.hand(seat):
        seat = table.left_of(seat)
    return seat
