"""Cockroach Poker: pass a card with a claim. Whoever collects three of a kind loses, and the others win."""

from collections import Counter, defaultdict

PLAYERS = range(3, 7)
ANIMALS = ["bat", "fly", "rat", "toad"]


def game(table):
    deck = table.shuffled([animal for animal in range(len(ANIMALS)) for _ in range(6)])
    hands = {seat: deck[seat - 1 :: table.players] for seat in table.seats}
    shown, told, seat = {seat: Counter() for seat in table.seats}, defaultdict(list), 1
    while hands[seat] and max(shown[seat].values(), default=0) < 3:
        table.start_turn(seat)
        hands[seat].sort()
        card = table.ask(seat, "card", hands[seat], mine=[shown[seat][animal] for animal in range(4)])
        hands[seat].remove(card)
        unseen = set(table.seats) - {seat}
        while True:
            taker = table.ask(seat, "give", sorted(unseen), card=card)
            claim = table.ask(seat, "claim", range(len(ANIMALS)), card=card)
            table.say(f"Seat {seat} says that it is a {ANIMALS[claim]}.")
            table.measure(f"claims of {ANIMALS[claim]}", claim == card, seat=seat)
            unseen.discard(taker)
            answer = table.ask(taker, "answer", (0, 1, 2) if unseen else (0, 1), claim=claim, past=told[seat][-3:])
            told[seat].append(claim == card)
            if answer < 2:
                break
            seat = taker
        seat = seat if answer == (claim == card) else taker
        shown[seat][card] += 1
    return [other for other in table.seats if other != seat]
