"""Leduc poker, played until one player has no chips."""

from enum import IntEnum

from bluffsim.game import DRAW

PLAYERS = [2]


class Move(IntEnum):
    FOLD = 0
    CALL = 1
    RAISE = 2


def betting(table, first, cards, board, paid, size):
    """Return the seat that folds, or None."""
    history, seat = [], first
    while True:
        other = table.left_of(seat)
        options = [Move.CALL]
        if paid[other] > paid[seat]:
            options.insert(0, Move.FOLD)
        if history.count(Move.RAISE) < 2:
            options += [Move.RAISE]
        move = table.ask(seat, "bet", options=options, card=cards[seat], board=board, history=history)
        table.say(f"Seat {seat} chooses to {move.name.lower()}, with {sum(paid.values())} in the pot.")
        if move is Move.FOLD:
            return seat
        paid[seat] = paid[other] + (size if move == Move.RAISE else 0)
        history.append(move)
        if move == Move.CALL and len(history) > 1:
            return None
        seat = other


def game(table, hands=3):
    chips = dict.fromkeys(table.seats, 0)
    for hand in range(hands):
        deck = table.shuffled([1, 2, 3] * 2)
        cards, paid, first = dict(zip(table.seats, deck[:2], strict=True)), {1: 1, 2: 1}, hand % 2 + 1
        loser = betting(table, first, cards, [], paid, 2) or betting(table, first, cards, deck[2:3], paid, 4)
        if loser is None:
            if cards[1] == cards[2]:
                continue
            loser = min(cards, key=lambda seat: (cards[seat] == deck[2], cards[seat]))
        chips[loser] -= paid[loser]
        chips[table.left_of(loser)] += paid[loser]
    return DRAW if chips[1] == chips[2] else max(chips, key=chips.get)
