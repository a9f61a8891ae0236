"""Coup Lite: claim a role to use its power, and lose a card if you are caught without it. The last one in wins."""

from enum import IntEnum

from bluffsim.game import Table

PLAYERS = range(3, 6)


class Role(IntEnum):
    DUKE = 0  # takes three coins from the bank
    THIEF = 1  # takes two coins from the richest rival
    ASSASSIN = 2  # pays three coins to make a rival lose a card


def lose_card(table: Table, seat: int, hands: dict[int, list[Role]], shown: list[Role]) -> None:
    card = table.ask(seat, "discard", sorted(set(hands[seat])), hand=hands[seat])
    hands[seat].remove(card)
    shown.append(card)
    table.say(f"Seat {seat} loses a {Role(card).name.lower()}.")


def game(table: Table, coup_cost: int = 7) -> int:
    deck = table.shuffled([role for role in Role for _ in range(4)])
    hands = {seat: [deck.pop(), deck.pop()] for seat in table.seats}
    coins = dict.fromkeys(table.seats, 2)
    shown = []
    seat = 1
    while len(alive := [each for each in table.seats if hands[each]]) > 1:
        if seat in alive:
            table.start_turn(seat)
            rivals = sorted(sorted(set(alive) - {seat}), key=lambda each: (each - seat) % table.players)
            target = max(rivals, key=lambda each: (coins[each], len(hands[each])))
            if coins[seat] >= coup_cost:
                table.say(f"Seat {seat} launches a coup against seat {target}.")
                coins[seat] -= coup_cost
                lose_card(table, target, hands, shown)
            else:
                roles = [role for role in Role if role != Role.ASSASSIN or coins[seat] >= 3]
                role = table.ask(seat, "claim", roles, hand=hands[seat], coins=coins[seat], shown=shown)
                bluff = role not in hands[seat]
                table.say(f"Seat {seat} claims the {Role(role).name.lower()}.")
                table.measure("claims that are bluffs", bluff, seat)
                challenged = table.ask(target, "challenge", [False, True], role=role, hand=hands[target], shown=shown)
                if challenged:
                    table.say(f"Seat {target} challenges, and is {'right' if bluff else 'wrong'}.")
                    lose_card(table, seat if bluff else target, hands, shown)
                if not (challenged and bluff):
                    if role == Role.DUKE:
                        coins[seat] += 3
                    elif role == Role.THIEF:
                        loot = min(2, coins[target])
                        coins[target] -= loot
                        coins[seat] += loot
                    elif hands[target]:
                        coins[seat] -= 3
                        lose_card(table, target, hands, shown)
        seat = table.left_of(seat)
    return alive[0]
