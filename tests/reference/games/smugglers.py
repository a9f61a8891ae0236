"""Smugglers: declare a crate, truly or not. The next player may open it, and whoever is wrong pays. Most coins wins."""

from bluffsim.game import Table

PLAYERS = range(3, 6)


def game(table: Table, rounds: int = 3, fine: int = 2) -> list[int]:
    crates = table.shuffled([1, 2, 3, 4] * 5)
    coins = dict.fromkeys(table.seats, 0)
    for round in range(rounds):
        for seat in table.seats:
            table.start_turn(seat)
            guard, worth = table.left_of(seat), crates.pop()
            ahead = coins[seat] - max(coins[other] for other in table.seats if other != seat)
            said = table.ask(seat, "declare", range(1, 5), worth=worth, round=round, ahead=ahead)
            table.measure("lies", said != worth, seat)
            if not table.ask(guard, "inspect", [False, True], said=said, round=round, ahead=ahead):
                coins[seat] += said
            elif said == worth:
                coins[seat] += said
                coins[guard] -= fine
            else:
                table.say(f"The crate held {worth}, and seat {seat} is fined.")
                coins[seat] -= fine
    return [seat for seat in table.seats if coins[seat] == max(coins.values())]
