"""Love Letter, with four kinds of card."""

from enum import IntEnum

PLAYERS = range(2, 5)
Card = IntEnum("Card", "GUARD BARON HANDMAID KING")
COPIES = {Card.GUARD: 5, Card.BARON: 3, Card.HANDMAID: 2, Card.KING: 2}


def game(table):
    deck = table.shuffled([card for card, copies in COPIES.items() for _ in range(copies)])
    hands, played = [[] for _ in range(table.players + 1)], {}
    for seat in table.seats:
        hands[seat].append(deck.pop())
    alive, safe = list(table.seats), dict.fromkeys(table.seats, False)
    guessed = dict.fromkeys(table.seats)

    def knock_out(seat):
        alive.remove(seat)
        played.setdefault(seat, []).extend(hands[seat])
        hands[seat].clear()

    while deck and len(alive) > 1:
        alive.append(seat := alive.pop(0))
        hand = hands[seat]
        hand.append(deck.pop())
        card = table.ask(seat, "play", hand, seen=[card.value for pile in played.values() for card in pile])
        hand.remove(card)
        played.setdefault(seat, []).append(card)
        safe[seat] = card == Card.HANDMAID
        targets = [other for other in alive if other != seat and not safe[other]]
        if safe[seat] or not targets:
            continue
        other = table.ask(seat, "aim", targets, card=card, last=guessed[seat] or 0)
        match card:
            case Card.GUARD:
                guessed[seat] = table.ask(seat, "guess", [each for each in Card if each != Card.GUARD])
                if guessed[seat] == hands[other][0]:
                    knock_out(other)
            case Card.BARON if hand != hands[other]:
                knock_out(min(seat, other, key=lambda each: hands[each][0]))
            case Card.KING:
                hands[seat], hands[other] = hands[other], hands[seat]
    scores = {seat: (max(hands[seat]), sum(played.get(seat, []))) for seat in alive}
    return [seat for seat, score in scores.items() if score == max(scores.values())]
