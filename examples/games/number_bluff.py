"""Number Bluff: claim a number for your hidden card. The next player says how the claim compares, or loses a life.

This is Dog Hat Donut's basic game, as a file to copy and change.
"""

from enum import IntEnum
from typing import Annotated

from bluffsim.game import Between, Table

PLAYERS = range(2, 7)


class Guess(IntEnum):  # what the claim is, compared with the card
    HIGHER = 0
    LOWER = 1
    SAME = 2


def game(
    table: Table, lives: Annotated[int, Between(1, 20)] = 3, cards: Annotated[int, Between(7, 48)] = 12
) -> dict[int, int]:
    deck = table.shuffled(range(1, cards + 1))
    held = {seat: deck.pop() for seat in table.seats}
    left = dict.fromkeys(table.seats, lives)
    places = dict.fromkeys(table.seats, 1)
    discards: list[int] = []
    playing, speaker = table.players, 1
    while playing > 1:
        table.start_turn(speaker)
        card, neighbour = held[speaker], next_player(table, speaker, left)
        claim = table.ask(speaker, "claim", range(1, cards + 1), card=card, discards=discards, lives=left[speaker])
        table.say(f"Seat {speaker} claims {claim}.")
        table.measure("lies", claim != card, speaker)

        mine = held[neighbour]
        guess = table.ask(neighbour, "guess", list(Guess), claim=claim, card=mine, discards=discards)
        truth = Guess.HIGHER if claim > card else Guess.LOWER if claim < card else Guess.SAME
        table.measure("guesses that are right", guess == truth, neighbour)
        loser = speaker if guess == truth else neighbour
        table.say(f"Seat {neighbour} says {guess.name.lower()}. The card is {card}, so seat {loser} loses a life.")

        discards.append(card)
        left[loser] -= 1
        if not left[loser]:
            table.say(f"Seat {loser} is out.")
            places[loser] = playing
            playing -= 1
            if loser == neighbour:
                discards.append(mine)
        if left[speaker]:
            if not deck:
                deck, discards = table.shuffled(discards), []
            held[speaker] = deck.pop()
        speaker = next_player(table, speaker, left)
    return places


def next_player(table: Table, seat: int, left: dict[int, int]) -> int:
    seat = table.left_of(seat)
    while not left[seat]:
        seat = table.left_of(seat)
    return seat
