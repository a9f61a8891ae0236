"""A player who catches a lie picks an opponent, and looks at one of their cards."""

from bluffsim.cheat import NOBODY, Table


def after_turn(table: Table) -> None:
    caller = table.caller
    if caller == NOBODY or not table.was_lie:
        return
    opponents = [seat for seat in table.seats if seat != caller and table.hand(seat)]
    if opponents:
        seat = table.ask(caller, "peek", opponents)
        table.say(f"Seat {caller} looks at a card of seat {seat}.")
        table.show(table.hand(seat).pick(table.dice), seat, to=caller)
