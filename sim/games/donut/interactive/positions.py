"""A position of Dog Hat Donut, as far as it is known, at any of the game's decisions."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from operator import itemgetter
from typing import Any, Self

import numpy as np

from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.errors import InputError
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
from bluffsim.sim.games.donut.interactive.card_text import (
    STYLES,
    read_card,
    read_cards,
    read_claim,
    read_responses,
    read_style,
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
    reject_parts,
    required,
    required_up_to,
    seat_traits,
    seats_typed,
    whole_numbers,
)
from bluffsim.sim.util.text import counted, join_words, quoted, suggest

_SHARED = ("decision", "discards", "lives", "seat")
_RESPONDING = (*_SHARED, "claim", "claimant", "responses")
_PARTS = {
    "claim": (*_SHARED, "card", "style"),
    "declare": (*_SHARED, "card", "style"),
    "guess": (*_RESPONDING, "card"),
    "join": (*_RESPONDING, "card"),
    "judge": _RESPONDING,
    "challenge": (*_SHARED, "card", "claimant", "sound"),
}
_VARIANTS = {"declare": "donut-round", "join": "open-season", "judge": "judge", "challenge": "animal-activity"}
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
_MOST_LIVES = 255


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
    def typed(cls, ruleset: Ruleset, parts: Mapping[str, Any]) -> Self:
        rules: Any = ruleset.rules
        if "hand" in parts and "card" not in parts:
            parts = {"card" if name == "hand" else name: value for name, value in parts.items()}
        reject_parts(parts, {name for names in _PARTS.values() for name in names}, "in Dog Hat Donut")
        decision, deck = _decision_typed(parts, rules), deck_from(rules)
        reject_parts(parts, _PARTS[decision], f"for the decision {quoted(decision)}")
        known: dict[str, Any] = dict(zip(("seat", "away"), seats_typed(parts, rules.players), strict=True))
        if "card" in parts:
            known["card"] = read_card(parts["card"], deck)
        if "discards" in parts:
            known["discards"] = read_cards(parts["discards"], deck)
        if "lives" in parts:
            known["lives"] = whole_numbers(parts["lives"], "A number of lives", 0, _MOST_LIVES)
        if decision == "challenge":
            if not (sound := re.search(r"\b(wrong|right)\b", str(parts.get("sound")).lower())):
                raise InputError("Say how the sound seems to you, with --sound wrong or --sound right.")
            known["seems_wrong"] = sound[1] == "wrong"
        elif decision in ("claim", "declare"):
            if "card" not in parts:
                raise InputError("Say which card you hold, as in --card 7 or --card dog.")
            if "style" not in parts and rules.alternating:
                raise InputError("Say what this turn's claim is about, with --style number, clothing or animal.")
            known["style"] = read_style(parts.get("style", rules.style))
        elif "claim" not in parts:
            raise InputError("Say what was claimed, as in --claim 9, --claim hat or --claim owl.")
        else:
            claim = known["claim"] = read_claim(parts["claim"], deck)
            known["style"] = claim.style
            if "responses" in parts:
                known["responses"] = read_responses(parts["responses"], claim)
        position = cls(ruleset, decision, **known)
        position._check_style()
        position._check_lives()
        position._check_responses()
        position._check_discards()
        return position

    @classmethod
    def seen_in(cls, ruleset: Ruleset, decision: str, view: View) -> Self:
        known: dict[str, Any] = {"card": view.card or None, "discards": view.discards, "lives": (view.me.lives,)}
        if decision == "challenge":
            return cls(ruleset, decision, seems_wrong=view.sound_seems_wrong, **known)
        if decision not in ("claim", "declare"):
            heard = tuple(view.responses.of(player) for player in _responders(view))
            known |= {"claim": view.claim, "responses": heard, "speakers_card": view.seen.of(view.speaker) or None}
        return cls(ruleset, decision, view.style, **known)

    def _check_style(self) -> None:
        rules = self.rules
        if self.style == DONUT and not (rules.donut_round and self.decision in ("claim", "guess")):
            raise InputError(
                "A donut is claimed only once a Donut Round is declared, and then only the next player responds."
                if rules.donut_round
                else "These rules have no Donut Round. Add +donut-round to --variant."
            )
        style = rules.style if self.style is None or self.style == DONUT else STYLES[self.style]
        if style != rules.style and not (rules.alternating or rules.replaces("style")):
            raise InputError(
                f"These rules are {rules.style.title()} Bluff. For {style.title()} Bluff, use --variant {style}-bluff."
            )

    def _check_lives(self) -> None:
        rules, lives = self.rules, self.lives
        if not lives:
            return
        if len(lives) not in (1, rules.players):
            raise InputError(
                f"--lives needs your own lives, or else {rules.players} numbers: yours, and then the others', "
                "clockwise from your left. For another table, give --players."
            )
        if max(lives) > (most := max(rules.starting_lives)) and not rules.house_rules:
            raise InputError(f"Nobody starts with more than {most} here, and lives are never regained. Check --lives.")
        if (lives[0] == 0) != (self.decision == "judge"):
            raise InputError("A player with no lives is out, and only such a player can be the Judge. Check --lives.")
        if lives[0] != 1 and (self.decision == "declare" or (self.decision, self.style) == ("claim", DONUT)):
            raise InputError("Only a player with one life left may declare a Donut Round.")
        if len(lives) > 1 and self._living < 2:
            raise InputError("Only one player has any lives, so the game is over.")
        if len(lives) > 1 and self._living == 2 and self.decision == "join":
            raise InputError("With two players left, you must respond, and nobody else can. Leave out --decision.")
        if len(lives) > 1 and self.away and not lives[self.away]:
            raise InputError("The claimant has no lives, and so cannot speak. Check --lives and --claimant.")

    @property
    def _living(self) -> int:
        """How many players are in. If that was not typed, it is the fewest that can be."""
        return sum(lives > 0 for lives in self.lives) if len(self.lives) > 1 else 2

    def _check_responses(self) -> None:
        rules = self.rules
        if self.responses and rules.simultaneous:
            raise InputError("Under these rules nobody hears another's response. Leave out --responses.")
        most = rules.players - 2 if rules.open_season else int(self.decision == "judge")
        if len(self.responses or ()) > most:
            raise InputError(f"At most {counted(most, 'player')} can respond before you here. Check --responses.")

    def _check_discards(self) -> None:
        rules, discards = self.rules, self.discards
        if discards is None:
            return
        if self.card and self.card in discards:
            raise InputError(f"You hold {self.card}, so it cannot be among the discards.")
        shown = self.decision == "challenge"  # the speaker's card is a discard by then
        if len(discards) > (most := len(rules.faces) - self._living + shown):
            raise InputError(f"Each player who is in holds a card, so there can be at most {most} discards.")
        is_plain = not (rules.open_season or rules.judge or rules.animal_activity or rules.house_rules)
        if is_plain and rules.recall == 1 and len(self.lives) > 1:
            lost = sum(rules.starting_lives) - sum(self.lives)
            most = lost + rules.players - self._living  # a speaker who goes out has no other card to discard
            if 0 <= lost <= len(rules.faces) - rules.players and not lost <= len(discards) <= most:
                due = f"{lost} to {most} discards" if lost < most else counted(lost, "discard")
                raise InputError(
                    "Each turn costs one life and discards one card, and a player who goes out discards any that they "
                    f"hold. So with those lives there would be {due}, not {len(discards)}."
                )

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


def _decision_typed(parts: Mapping[str, Any], rules: Any) -> str:
    usual = "challenge" if "sound" in parts else "guess" if "claim" in parts else "claim"
    if (decision := str(parts.get("decision", usual)).lower()) not in _PARTS:
        raise InputError(f"{quoted(decision)} is not a decision of Dog Hat Donut. {suggest(decision, _PARTS)}")
    if decision not in rules.decisions():
        raise InputError(f"These rules have no decision {quoted(decision)}. Add +{_VARIANTS[decision]} to --variant.")
    if decision in ("join", "judge") and rules.players == 2:
        raise InputError(f"With two players, the decision {quoted(decision)} never comes up.")
    return decision


def _responders(view: View) -> list[Any]:
    """Return the players whose responses were heard, clockwise from the speaker."""
    players = sorted(view.opponents, key=lambda player: (player.seat - view.speaker.seat) % view.rules.players)
    return [player for player in players if view.responses.of(player)]


def _heard(columns: Columns, *answers: int) -> Column:
    """Return how many responses were heard, or how many of them were among `answers`."""
    by_seat = columns["responses"].copy().view(np.uint8).reshape(-1, 8)
    return np.asarray(np.isin(by_seat, answers or list(ANSWER_NAMES)).sum(axis=1))


POSITION = DonutPosition
