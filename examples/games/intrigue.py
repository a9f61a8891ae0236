"""Intrigue: claim a hidden role to use its power, or to block a rival's. Whoever loses a challenge loses a card.

Each player has two role cards and two coins, and is out when both cards are lost. On your turn, take one action:

    action      needs a     does                                     is blocked by a
    work                    take 1 coin
    tax         banker      take 3 coins
    steal       thief       take 2 coins from a rival                thief
    poison      poisoner    pay 3 coins, and a rival loses a card    doctor
    overthrow               pay 7 coins, and a rival loses a card

With 10 coins you must overthrow. Anybody may challenge a claim. A role that is shown is swapped for a new one.
"""

from enum import IntEnum

from bluffsim.game import Table

PLAYERS = range(2, 7)


class Role(IntEnum):
    BANKER = 1
    THIEF = 2
    POISONER = 3
    DOCTOR = 4


class Action(IntEnum):
    WORK = 0
    TAX = 1
    STEAL = 2
    POISON = 3
    OVERTHROW = 4


NEEDS = {Action.TAX: Role.BANKER, Action.STEAL: Role.THIEF, Action.POISON: Role.POISONER}
BLOCKED_BY = {Action.STEAL: Role.THIEF, Action.POISON: Role.DOCTOR}

Hands = dict[int, list[Role]]


def game(table: Table, tax: int = 3, poison_price: int = 3) -> int:
    deck = table.shuffled(list(Role) * 4)
    hands = {seat: [deck.pop(), deck.pop()] for seat in table.seats}
    coins = dict.fromkeys(table.seats, 2)
    prices = {Action.WORK: 0, Action.TAX: 0, Action.STEAL: 0, Action.POISON: poison_price, Action.OVERTHROW: 7}
    seat = 1
    while True:
        table.start_turn(seat)
        rivals = rivals_of(table, seat, hands)
        cards, purses = [len(hands[rival]) for rival in rivals], [coins[rival] for rival in rivals]
        actions = [Action.OVERTHROW] if coins[seat] >= 10 else [each for each in Action if prices[each] <= coins[seat]]
        action = table.ask(seat, "act", actions, hand=hands[seat], coins=coins[seat], cards=cards, purses=purses)
        coins[seat] -= prices[action]
        target = seat
        if action in (Action.STEAL, Action.POISON, Action.OVERTHROW):
            target = table.ask(seat, "target", rivals, action=action, rivals=rivals, cards=cards, purses=purses)
        table.say(f"Seat {seat} will {action.name.lower()}" + ("." if target == seat else f", against seat {target}."))

        goes_ahead = action not in NEEDS or claim_stands(table, seat, NEEDS[action], target, hands, deck)
        if goes_ahead and action in BLOCKED_BY and hands[target]:
            role = BLOCKED_BY[action]
            if table.ask(
                target, "block", [False, True], action=action, hand=hands[target], holds=role in hands[target]
            ):
                table.say(f"Seat {target} will block it.")
                goes_ahead = not claim_stands(table, target, role, seat, hands, deck)

        if goes_ahead and action in (Action.WORK, Action.TAX):
            coins[seat] += tax if action == Action.TAX else 1
        elif goes_ahead and action == Action.STEAL:
            taken = min(2, coins[target])
            coins[seat] += taken
            coins[target] -= taken
        elif goes_ahead and hands[target]:
            lose_card(table, target, hands)

        playing = [each for each in table.seats if hands[each]]
        if len(playing) == 1:
            return playing[0]
        seat = rivals_of(table, seat, hands)[0]


def claim_stands(table: Table, seat: int, role: Role, target: int, hands: Hands, deck: list[Role]) -> bool:
    """Let each rival in turn challenge a claim to a role. Return False if it is caught as a bluff."""
    table.say(f"Seat {seat} claims to be a {role.name.lower()}.")
    is_true = role in hands[seat]
    table.measure("claims that are bluffs", not is_true, seat)
    for rival in rivals_of(table, seat, hands):
        hand, cards = hands[rival], len(hands[seat])
        if table.ask(rival, "challenge", [False, True], role=role, hand=hand, cards=cards, aimed_at_me=rival == target):
            table.say(f"Seat {rival} challenges, and the claim was {'true' if is_true else 'a bluff'}.")
            table.measure("challenges that are right", not is_true, rival)
            lose_card(table, rival if is_true else seat, hands)
            if is_true:
                hands[seat].remove(role)
                deck.append(role)
                hands[seat].append(deck.pop(table.dice.below(len(deck))))
            return is_true
    return True


def lose_card(table: Table, seat: int, hands: Hands) -> None:
    role = table.ask(seat, "give_up", sorted(set(hands[seat])), hand=hands[seat])
    hands[seat].remove(role)
    table.say(f"Seat {seat} gives up a {role.name.lower()}" + ("." if hands[seat] else ", and is out."))


def rivals_of(table: Table, seat: int, hands: Hands) -> list[int]:
    """Return the other players who are still in, clockwise from this seat."""
    clockwise = [(seat + step - 1) % table.players + 1 for step in range(1, table.players)]
    return [other for other in clockwise if hands[other]]
