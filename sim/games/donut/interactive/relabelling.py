"""Exchanges the cards of a Dog Hat Donut view for others, so that a real game's past can lead to a typed position.

Each earlier claim stays true or false, and each response stays right or wrong, so the lives and the records still hold.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from bluffsim.sim.games.donut.cards import ANIMAL, NUMBER, Card, Cards
from bluffsim.sim.games.donut.kernels.block import for_seat, of_seat
from bluffsim.sim.games.donut.rules import MAX_PLAYERS
from bluffsim.sim.games.donut.view import PastTurn, Responses, Turn, View

T = TypeVar("T", Turn, PastTurn)


def relabelled(view: View, order: Sequence[Card], discards: Cards | None) -> View:
    """Return the view with `order[place]` for the card at each place, and with these discards if any are given.

    This turn's claim and responses are left as they are.
    """
    card = order[view.card.place] if view.card else view.card
    discards = _cards(view.discards, order) if discards is None else discards
    true, seen = card.claims(view.style), [view.seen.of(player) for player in view.opponents]
    shown = (
        for_seat(order[it.place].place + 1, by.seat - 1) for it, by in zip(seen, view.opponents, strict=True) if it
    )
    return replace(
        view,
        card=card,
        truth=(true or view.claims).lowest,
        can_tell_truth=bool(true),
        lies=view.claims - true,
        discards=discards,
        unseen=view.deck - discards - Cards(bool(card) << card.place, card.deck),
        last_turn=_turn(view.last_turn, order),
        history=tuple(replace(_turn(turn, order), discards=_cards(turn.discards, order)) for turn in view.history),
        seen=replace(view.seen, by_seat=sum(shown)),
    )


def _cards(cards: Cards, order: Sequence[Card]) -> Cards:
    return Cards(sum(1 << order[card.place].place for card in cards), cards.deck)


def _turn(turn: T, order: Sequence[Card]) -> T:
    if not (turn.speaker and turn.card):
        return turn
    card, claim = order[turn.card.place], turn.claim
    if claim.style in (NUMBER, ANIMAL):
        claim = replace(claim, value=order[claim.value].place)
    elif (card in claim.cards) != (was_true := turn.card in claim.cards):
        others = (replace(claim, value=value) for value in range(3))
        claim = next((other for other in others if (card in other.cards) == was_true), claim)
    was_right, is_right = turn.claim.answer_for(turn.card), claim.answer_for(card)
    swapped = {was_right: is_right, is_right: was_right}
    answers = (of_seat(turn.responses.by_seat, seat) for seat in range(MAX_PLAYERS))
    responses = Responses(sum(for_seat(swapped.get(answer, answer), seat) for seat, answer in enumerate(answers)))
    return replace(turn, card=card, claim=claim, guess=swapped.get(turn.guess, turn.guess), responses=responses)
