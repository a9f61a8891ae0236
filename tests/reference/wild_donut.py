"""Every step of Dog Hat Donut goes by the dice, in any way that is allowed."""

from bluffsim.donut import ANIMAL, CLOTHING, DRAW, NUMBER, Table


def any_seat(table):
    return table.dice.below(table.rules.players) + 1


def after_deal(table: Table):
    table.gain_life(any_seat(table))
    seat = any_seat(table)
    table.lose_life(seat, table.dice.below(table.lives(seat) + (table.rules.players > 2)))
    table.counters[15] = -5


def first_speaker(table):
    return table.left_of(any_seat(table))


def style(table):
    return (NUMBER, CLOTHING, ANIMAL, table.style)[table.dice.below(4)]


def responder(table):
    seat = table.left_of(any_seat(table))
    return table.right_of(seat) if seat == table.speaker else seat


def lives_lost(table, seat):
    return table.loss(seat) if table.dice.chance(0.85) else table.dice.below(3)


def after_turn(table, mercy=0.3):
    table.counters[table.speaker] += table.was_lie
    if table.dice.chance(mercy):
        table.gain_life(any_seat(table), table.dice.below(3))
    if table.dice.chance(0.1):
        table.lose_life(any_seat(table))
    if table.dice.chance(0.02):
        table.end(table.dice.below(table.rules.players + 1))


def winner(table):
    return DRAW if table.dice.chance(0.01) else table.winner


def next_speaker(table):
    return table.next_speaker if table.dice.chance(0.5) else table.left_of(any_seat(table))
