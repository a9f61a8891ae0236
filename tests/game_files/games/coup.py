"""Coup, with three roles."""

from enum import IntEnum

PLAYERS = range(3, 7)


class Role(IntEnum):
    DUKE = 1
    CAPTAIN = 2
    AMBASSADOR = 3


COST, TAKINGS = 7, {Role.DUKE: 3, Role.CAPTAIN: 2, Role.AMBASSADOR: 0}


def choose(table, seat, what, options, hands, shown):
    return table.ask(seat, what, options, hand=sorted(hands[seat]), shown=shown)


def lose_card(table, seat, hands, shown, out):
    card = choose(table, seat, "give_up", hands[seat], hands, shown)
    hands[seat].remove(card)
    shown.append(card)
    table.say(f"Seat {seat} loses a {Role(card).name.title()}.")
    if not hands[seat]:
        del hands[seat]
        out.append(seat)


def game(table):
    deck = table.shuffled(list(Role) * 5)
    hands = {seat: [deck.pop(), deck.pop()] for seat in table.seats}
    coins, shown, out, seat = dict.fromkeys(table.seats, 2), [], [], 1
    while len(hands) > 1:
        table.start_turn(seat)
        rivals = [other for other in hands if other != seat]
        if coins[seat] >= COST:
            coins[seat] -= COST
            lose_card(table, choose(table, seat, "target", rivals, hands, shown), hands, shown, out)
        else:
            claim = table.ask(seat, "claim", tuple(Role), hand=hands[seat], coins=list(coins.values()))
            table.measure("bluffs", claim not in hands[seat], seat)
            doubter = next((other for other in rivals if table.ask(other, "doubt", (False, True), claim=claim)), None)
            if doubter is not None:
                lose_card(table, doubter if claim in hands[seat] else seat, hands, shown, out)
            elif claim is Role.AMBASSADOR:
                deck.insert(0, hands[seat].pop(0))
                hands[seat].append(deck.pop())
            coins[seat] += TAKINGS[claim]
        seat = table.left_of(seat)
        while seat not in hands:
            seat = table.left_of(seat)
    return {seat: place for place, seat in enumerate([*hands, *reversed(out)], start=1)}
