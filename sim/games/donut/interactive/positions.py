"""A position of Dog Hat Donut, as far as it is known, at any of the game's decisions."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from operator import itemgetter
from typing import Any, Self

import numpy as np

from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.games.donut.cards import (
    ANIMAL,
    ANSWER_NAMES,
    DONUT,
    NO_PLACE,
    NUMBER,
    SAME,
    TRUE,
    Card,
    Cards,
    Claim,
    Deck,
)
from bluffsim.sim.games.donut.interactive.relabelling import relabelled
from bluffsim.sim.games.donut.kernels.block import deck_from, for_seat
from bluffsim.sim.games.donut.view import Responses, View
from bluffsim.sim.interactive.positions import (
    Certainty,
    Column,
    Columns,
    Position,
    Trait,
    Unknown,
    required,
    required_up_to,
    seat_traits,
)
from bluffsim.sim.util.text import join_words

_TASKS = {
    "declare": "You may declare a Donut Round.",
    "join": "You may respond too.",
    "judge": "You are the Judge.",
}
_YES_AND_NO = {
    "declare": ("declare a Donut Round", "play an ordinary turn"),
    "join": ("respond too", "stay silent"),
    "challenge": ("challenge the sound", "let it go"),
}


@dataclass(frozen=True)
class DonutPosition(Position):
    style: int | None = None  # None at a challenge, to which it makes no difference
    card: Card | None = None
    claim: Claim | None = None
    discards: Cards | None = None
    lives: tuple[int, ...] = ()  # mine, and then perhaps everybody else's, clockwise
    responses: tuple[int, ...] | None = None  # in the order heard
    seems_wrong: bool = False
    seat: int | None = None
    away: int | None = None  # the speaker's place, clockwise
    speakers_card: Card | None = None  # if a rule has shown it

    @property
    def rules(self) -> Any:
        return self.ruleset.rules

    @property
    def deck(self) -> Deck:
        return deck_from(self.rules)

    @classmethod
    def seen_in(cls, ruleset: Ruleset, decision: str, view: View) -> Self:
        known: dict[str, Any] = {"card": view.card or None, "discards": view.discards, "lives": (view.me.lives,)}
        if decision == "challenge":
            return cls(ruleset, decision, seems_wrong=view.sound_seems_wrong, **known)
        if decision not in ("claim", "declare"):
            heard = tuple(view.responses.of(player) for player in _responders(view))
            known |= {"claim": view.claim, "responses": heard, "speakers_card": view.seen.of(view.speaker) or None}
        return cls(ruleset, decision, view.style, **known)

    def describe(self) -> str:
        sentences = [f"You hold {self.card}."] if self.card else []
        if self.claim:
            sentences.append(f'The speaker claims "{self.claim}".')
        if self.responses:
            sentences.append(f"You have heard: {', '.join(ANSWER_NAMES[answer] for answer in self.responses)}.")
        if self.decision == "challenge":
            sentences.append(f"The speaker's sound seems {'wrong' if self.seems_wrong else 'right'} to you.")
        if self.decision == "claim":
            about = ("a number", "clothing", "an animal", "a donut, or nothing")[self.style or 0]
            sentences.append(f"You are to claim {about}.")
        sentences += [_TASKS[self.decision]] if self.decision in _TASKS else []
        if self.discards is not None:
            sentences.append(f"Discards: {self.discards}." if self.discards else "There are no discards.")
        if self.lives and self.lives[0]:
            sentences.append(f"You have {self.lives[0]} {'life' if self.lives[0] == 1 else 'lives'}.")
        if self.lives[1:]:
            sentences.append(f"From your left, the others' lives are {join_words(self.lives[1:])}.")
        return " ".join(sentences)

    def name(self, answer: Any) -> str:
        if self.decision in _YES_AND_NO:
            return _YES_AND_NO[self.decision][not answer]
        if self.decision == "claim":
            return f'claim "{answer}"{" (a lie)" if self.lies(answer) else ""}'
        return f'say "{ANSWER_NAMES.get(answer, answer)}"'

    def lies(self, answer: Any) -> bool | None:
        return self.card not in answer.cards if self.decision == "claim" else None

    def answers(self) -> list[Any]:
        return [True, False] if self.decision in _YES_AND_NO else list(self.claim.answers) if self.claim else []

    def certainty(self) -> Certainty | None:
        if not self.claim:
            return None
        if self.speakers_card:
            return Certainty(self.speakers_card not in self.claim.cards, "You have seen the speaker's card")
        if not self._unseen & self.claim.cards:
            return Certainty(True, "No card that the speaker can hold fits it")
        if not self._unseen - self.claim.cards:
            return Certainty(False, "Every card that the speaker can hold fits it")
        return None

    @property
    def _unseen(self) -> Cards:
        deck = self.deck
        mine = 1 << self.card.place if self.card else 0
        return Cards(deck.cards & ~mine & ~(self.discards.bits if self.discards else 0), deck)

    def traits(self) -> Iterator[Trait]:
        rules = self.rules
        if self.style is not None:
            yield required("style", self.style)
        if self.decision == "challenge":
            seems = "wrong" if self.seems_wrong else "right"
            yield required("sound_seems_wrong", self.seems_wrong, "how the sound seems", seems)
        elif self.discards is None:
            yield from self._card_traits()
        else:
            yield from self._unseen_traits()
        is_duel = rules.players == 2  # a solved policy follows the whole game, so the past must lead to this position
        if self.discards is not None:
            yield Trait("discards", lambda columns: self._size(columns["discards"]), len(self.discards), 1, is_duel)
        for away, lives in enumerate(self.lives):
            column, top = f"opponents_{away}_lives" if away else "me_lives", 2 if self.style == DONUT else 1
            label = f"lives of number {away} from your left" if away else "your lives"
            yield Trait(label, itemgetter(column), lives, 1, is_duel)
            yield required_up_to(top, column, lives)
        yield from seat_traits(self.seat, self.away, "speaker", rules.players)
        if self.responses is not None and (rules.open_season or self.decision == "judge") and not rules.simultaneous:
            believers = sum(answer in (SAME, TRUE) for answer in self.responses)
            yield Trait("responses heard", _heard, len(self.responses), is_required=True)
            yield Trait("those that believe the claim", lambda columns: _heard(columns, SAME, TRUE), believers)
        elif self.decision == "guess" and self.away is None:
            yield Trait("", lambda columns: columns["me_seat"] == columns["neighbour_seat"], True, is_required=True)

    def _card_traits(self) -> Iterator[Trait]:
        if self.claim:
            yield Trait("the claim", lambda columns: columns["claim"], self.claim.value, text=str(self.claim))
        if self.card:
            yield Trait("your card", lambda columns: columns["card"], self.card.place, text=str(self.card.number))

    def _unseen_traits(self) -> Iterator[Trait]:
        """The very same discards seldom come up, so compare how the claim and the card stand among the others."""
        unseen, card, claim = self._unseen, self.card, self.claim

        def below(column: str, place: int, label: str) -> Trait:
            value = (unseen.bits & (1 << place) - 1).bit_count()
            return Trait(label, lambda columns: self._size(columns["unseen"] & (1 << columns[column]) - 1), value, 1)

        if claim:
            fits = np.array([replace(claim, value=value).cards.bits for value in range(NO_PLACE + 1)])
            yield Trait(
                "unseen cards that fit the claim",
                lambda columns: self._size(columns["unseen"] & fits[columns["claim"]]),
                len(unseen & claim.cards),
            )
        if claim and claim.style == NUMBER:
            yield below("claim", claim.value, "unseen cards below the claim")
        if card and self.style == NUMBER:
            yield below("card", card.place, "unseen cards below yours")

    def _size(self, cards: Column) -> Column:
        return np.asarray(sum(cards >> place & 1 for place in range(len(self.rules.faces))))

    def fit(self, view: View, rng: np.random.Generator) -> View:
        """Exchange the view's cards for others, keeping their order where possible, and put in all that was typed."""
        order = list(view.deck)
        if self.discards is not None:
            before, after = ([*cards, *(view.deck - cards)] for cards in (view.discards, self.discards))
            order = [after[before.index(card)] for card in order]

        def exchange(place: int, card: Card) -> None:
            other = order.index(card)
            order[place], order[other] = order[other], order[place]

        if self.claim and self.claim.style in (NUMBER, ANIMAL) and self.discards is None:
            exchange(view.claim.value, view.deck[self.claim.value])
        if view.card and self.card:
            exchange(view.card.place, self.card)
        elif view.card and self.discards and order[view.card.place] in self.discards:
            exchange(view.card.place, self._unseen[int(rng.integers(len(self._unseen)))])
        view = relabelled(view, order, self.discards)
        players = [view.me, *view.opponents]
        players[: len(self.lives)] = (replace(old, lives=new) for old, new in zip(players, self.lives, strict=False))
        by_seat, responses = {player.seat: player for player in players}, view.responses
        if self.responses:
            heard = zip(_responders(view), self.responses, strict=True)
            responses = Responses(sum(for_seat(answer, player.seat - 1) for player, answer in heard))
        return replace(
            view,
            claim=self.claim or view.claim,
            responses=responses,
            me=players[0],
            opponents=tuple(players[1:]),
            speaker=by_seat[view.speaker.seat],
            neighbour=by_seat[view.neighbour.seat],
        )

    def unknowns(self) -> Iterator[Unknown]:
        if self.discards is None:
            yield Unknown("discards", "--discards", lambda view: len(view.discards))
        if not self.lives and self.decision != "judge":
            yield Unknown("your lives", "--lives", lambda view: view.me.lives)
        if len(self.lives) < 2:
            yield Unknown("the others' lives, in all", "--lives", lambda view: sum(o.lives for o in view.opponents))
        if self.responses is None and self.decision in ("join", "judge") and not self.rules.simultaneous:
            yield Unknown("responses heard", "--responses", lambda view: len(view.responses))
        yield Unknown("the turn's number", "", lambda view: view.turn)

    def assumptions(self) -> Iterator[str]:
        if self.decision == "guess" and self.rules.open_season and not (self.responses or self.away):
            yield "You are the first to respond. If not, give what you heard with --responses."
        if not self.card and self.decision != "judge":
            yield "Your card may be any. To name it, give --card."
        seats = "Who sits where, and the" if self.seat is None else "The"
        yield f"{seats} earlier turns, with who lied and who guessed rightly, are as in those games."


def _responders(view: View) -> list[Any]:
    """Return the players whose responses were heard, clockwise from the speaker."""
    players = sorted(view.opponents, key=lambda player: (player.seat - view.speaker.seat) % view.rules.players)
    return [player for player in players if view.responses.of(player)]


def _heard(columns: Columns, *answers: int) -> Column:
    """Return how many responses were heard, or how many of them were among `answers`."""
    by_seat = columns["responses"].copy().view(np.uint8).reshape(-1, 8)
    return np.asarray(np.isin(by_seat, answers or list(ANSWER_NAMES)).sum(axis=1))


POSITION = DonutPosition
