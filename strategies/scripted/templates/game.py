"""Tall Tales: roll a die in secret, and claim any number. The next player believes it or calls. Most points wins."""

from enum import IntEnum

from bluffsim.game import DRAW, Table

# To see all that the table offers: help(Table), or docs/reference/game-files.md.
PLAYERS = range(2, 7)


class Reply(IntEnum):  # an IntEnum gives options their names
    BELIEVE = 0
    CALL = 1


def game(table: Table, rounds: int = 3, penalty: int = 3) -> int:
    """Play one game, and return its winner. Change a setting after the file's name, as in my_game.py:rounds=5."""
    points = dict.fromkeys(table.seats, 0)
    for _ in range(rounds):
        for seat in table.seats:
            table.start_turn(seat)
            roll, listener = 1 + table.dice.below(6), table.left_of(seat)

            # The keywords are the facts, which are all that the seat is told.
            claim = table.ask(seat, "claim", range(1, 7), roll=roll, points=points[seat])
            table.say(f"Seat {seat} claims a {claim}.")
            table.measure("lies", claim != roll, seat)

            if table.ask(listener, "reply", list(Reply), claim=claim, points=points[listener]) == Reply.BELIEVE:
                table.say(f"Seat {listener} believes it.")
                points[seat] += claim
            elif claim == roll:
                table.say(f"Seat {listener} calls, but it was true.")
                points[seat] += claim
                points[listener] -= penalty
            else:
                table.say(f"Seat {listener} calls, and it was a {roll}.")
                points[seat] -= penalty
    table.say(f"The points are {list(points.values())}.")
    leaders = [seat for seat in table.seats if points[seat] == max(points.values())]
    # Return the list itself if a tie is a win for all who tie. Strong players will then aim for ties.
    return leaders[0] if len(leaders) == 1 else DRAW
