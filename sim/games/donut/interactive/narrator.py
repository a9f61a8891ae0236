"""Describes a game of Dog Hat Donut in sentences, for the `replay` and `play` commands."""

from collections.abc import Iterator, Sequence
from typing import Any

from bluffsim.sim.engine.hooks.dispatch import SHOWING
from bluffsim.sim.engine.question import Question
from bluffsim.sim.games.donut import counters as c
from bluffsim.sim.games.donut.cards import ANIMAL, DONUT, HIGHER, LIE, LOWER, SAME, TRUE, Card, Cards, Claim
from bluffsim.sim.games.donut.kernels import block as b
from bluffsim.sim.games.donut.kernels.block import DonutBlock, deck_of, of_seat
from bluffsim.sim.games.donut.table import GAINING, LOSING
from bluffsim.sim.interactive.narration import Narrator, RuleEvent

_RESPONSES = {
    HIGHER: "the claim is higher than the card",
    LOWER: "the claim is lower than the card",
    SAME: "the claim is the same as the card",
    TRUE: "it is true",
    LIE: "it is a lie",
}
_STYLES = ("Number", "Clothing", "Animal")


def _lives(count: int) -> str:
    return {0: "no life", 1: "a life"}.get(count, f"{count} lives")


class DonutNarrator(Narrator[DonutBlock]):
    def __init__(self, t: DonutBlock, seat: int | None, rule_files: Sequence[str]) -> None:
        super().__init__(t, seat, rule_files)
        self.losses_narrated: dict[tuple[int, int], int] = {}  # by cause and seat
        self.played: dict[int, Card] = {}  # each seat's card before this turn's
        self._start_turn()

    def _start_turn(self) -> None:
        self.speaker: int = self.t.speaker[0]
        self.lives = [of_seat(self.t.lives[0], seat) for seat in range(self.t.players)]
        self.must_shuffle = not self.t.stock[0]
        self.held = [self._card(seat) for seat in range(self.t.players)]
        self.withheld: list[str] = []  # simultaneous responses, until the card is shown
        self.challenger: int | None = None
        self.shown = False

    def _card(self, seat: int) -> Card:
        return Card(of_seat(self.t.cards[0], seat), deck_of(self.t))

    def asked(self, question: Question) -> Iterator[str]:
        if question.decision.name == "challenge":
            yield from self._show()
            if self.knows(question.seat) and question.view.sound_seems_wrong:
                yield f"It seems wrong to {self.name(question.seat)}."

    def answered(self, question: Question, answer: Any) -> Iterator[str]:
        seat, decision = question.seat, question.decision.name
        if decision == "declare" and answer:
            yield f"{self.does(seat, 'declare')} a Donut Round."
        elif decision == "claim":
            self.claim: Claim = answer
            holding = f", holding {self.held[seat]}: {self._verdict()}" if self.knows(seat) else ""
            yield f'{self.does(seat, "claim")} "{answer}"{holding}.'
        elif decision in ("guess", "judge"):
            joined = decision == "guess" and question.view.neighbour.seat != seat + 1
            who = f"{self.does(seat, 'join')} in, and {self.verb(seat, 'say')}" if joined else self.does(seat, "say")
            text = f"{who}{', as the Judge,' if decision == 'judge' else ''} that {_RESPONSES[answer]}."
            if self.t.rules.simultaneous and not self.knows(seat):
                self.withheld.append(text)
            else:
                yield text
        elif decision == "challenge" and answer:
            self.challenger = seat

    def _verdict(self) -> str:
        return "the truth" if self.held[self.speaker] in self.claim.cards else "a lie"

    def _show(self) -> Iterator[str]:
        """Narrate the showing of the card and what it costs, unless that has been done this turn."""
        if self.shown:
            return
        self.shown = True
        yield from self.withheld
        yield f"The card is shown: {self.held[self.speaker]}, so the claim was {self._verdict()}."
        yield from self._losses(c.LOST_GUESSING, "for a wrong guess")
        yield from self._losses(c.LOST_SPEAKING, "to a right answer")
        yield from self.describe_rule_events(lambda rule_event: rule_event.opcode == b.LIVES_LOST)
        yield from self._losses(c.LOST_DONUT, "in the Donut Round")
        if self.claim.style == DONUT and not self.t.right_responses[0]:
            yield "The guess was wrong, and that decides the game."
        yield from self._losses(c.LOST_FORGETTING, "for forgetting to make a sound")
        if self.t.rules.animal_activity and (sound := self.t.sound[0]) in (b.RIGHT_SOUND, b.WRONG_SOUND):
            if self.seat is None:
                animal = self.played[self.speaker].claims(ANIMAL).lowest
                which = "right" if sound == b.RIGHT_SOUND else "wrong"
                yield f"{self.does(self.speaker, 'owe')} the sound of the {animal}, and gets it {which}."
            else:
                yield f"{self.does(self.speaker, 'make')} an animal's sound."

    def _losses(self, cause: int, why: str) -> Iterator[str]:
        """Narrate the lives lost to this cause since it was last narrated."""
        for step in range(1, self.t.players + 1):
            seat = (self.speaker + step) % self.t.players
            total = of_seat(self.t.counts[cause, 0], seat)
            if lost := total - self.losses_narrated.get((cause, seat), 0):
                self.losses_narrated[cause, seat] = total
                self.lives[seat] -= lost
                text = f"{self.does(seat, 'lose')} {_lives(lost)} {why}"
                if not self.lives[seat]:
                    text += f", and {self.verb(seat, 'are')} out"
                    if seat != self.speaker:
                        text += f", discarding {self.held[seat]}"
                yield f"{text}."

    def turn_over(self) -> Iterator[str]:
        t, speaker = self.t, self.speaker
        yield from self._show()
        if self.challenger is not None:
            which = "wrong" if t.sound[0] == b.WRONG_SOUND else "right"
            yield f"{self.does(self.challenger, 'challenge')} it. The discards show that it was {which}."
            yield from self._losses(c.LOST_SOUND, "for a wrong sound")
            yield from self._losses(c.LOST_CHALLENGE, "for a wrong challenge")
        if t.drawing[0]:
            if self.must_shuffle:
                yield "The deck is empty, so the discards are shuffled to make it."
            if self.knows(speaker):
                yield f"{self.does(speaker, 'draw')} {self._card(speaker)}."
        yield from self.describe_rule_events()
        self.played[speaker] = self.held[speaker]
        self._start_turn()

    def describe_rule_event(self, rule_event: RuleEvent) -> str:
        seat, amount, left, place = rule_event.what
        card = Card(place, deck_of(self.t))
        if rule_event.opcode in (b.LIVES_LOST, LOSING):
            self.lives[seat] = left
            out = f", and {self.verb(seat, 'are')} out" if amount and not left else ""
            discards = f", discarding {card}" if out and (rule_event.opcode == LOSING or seat != self.speaker) else ""
            return f"{self.who(seat, 'lose')} {_lives(amount)}{out}{discards}"
        if rule_event.opcode == GAINING:
            self.lives[seat] = left
            back = f", and {self.verb(seat, 'are')} back in" if left == amount else ""
            return f"{self.who(seat, 'gain')} {_lives(amount)}{back}"
        if rule_event.opcode == SHOWING:
            return f"{self.who(amount, 'see')} that {self.who(seat, 'hold')} {card}" if self.knows(amount) else ""
        if rule_event.opcode == b.STYLE:
            return f"this turn is {_STYLES[amount]} Bluff"
        if rule_event.opcode == b.RESPONDER:
            return f"{self.name(seat)} must respond"
        if rule_event.opcode in (b.FIRST_SPEAKER, b.NEXT_SPEAKER):
            return f"{self.who(seat, 'speak')} {'first' if rule_event.opcode == b.FIRST_SPEAKER else 'next'}"
        return self.ends(amount)

    def position(self) -> Iterator[str]:
        t = self.t
        for seat, lives in enumerate(self.lives):
            discarded = t.discards[0] >> self._card(seat).place & 1
            is_known = self.knows(seat) or of_seat(t.seen_by[0], seat) >> (self.seat or 0) & 1
            card = f", holding {self._card(seat)}" if is_known and not discarded else ""
            yield f"{self.name(seat)}: " + (f"{lives} {'life' if lives == 1 else 'lives'}{card}" if lives else "out")
        forgets = self.seat is not None and t.rules.recall < 1
        if discards := Cards(t.discards[0] & ~(t.forgotten[self.seat or 0, 0] if forgets else 0), deck_of(t)):
            # The number alone would not help with a claim about clothing or an animal.
            named = discards if t.names_one_card and not t.first_style else ", ".join(map(str, discards))
            yield f"discards{' that you remember' if forgets else ''}: {named}"


NARRATOR = DonutNarrator
