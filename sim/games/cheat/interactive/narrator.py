"""Describes a game of Cheat in sentences, for the `replay` and `play` commands."""

from collections.abc import Iterator, Sequence
from typing import Any

from bluffsim.sim.engine.batch.block import NOBODY
from bluffsim.sim.engine.batch.places import place_of
from bluffsim.sim.engine.hooks.dispatch import SHOWING
from bluffsim.sim.engine.question import Question
from bluffsim.sim.games.cheat.cards import PASS, Cards, Play, Ranks, is_lie
from bluffsim.sim.games.cheat.kernels import block as b
from bluffsim.sim.games.cheat.kernels.block import CheatBlock
from bluffsim.sim.games.cheat.rules import RANK_NAMES
from bluffsim.sim.games.cheat.table import MOVING, PLACE_NAMES
from bluffsim.sim.interactive.narration import PLACE_WORDS, Narrator, RuleEvent
from bluffsim.sim.util.text import NUMBERS, join_words, plural

_COURT = {"J": "jack", "Q": "queen", "K": "king", "A": "ace"}


def rank_name(rank: int) -> str:
    return _COURT.get(RANK_NAMES[rank], RANK_NAMES[rank])


def count_in_words(count: int, noun: str) -> str:
    return f"{NUMBERS[count] if count < len(NUMBERS) else count} {plural(noun, count)}"


class CheatNarrator(Narrator[CheatBlock]):
    def __init__(self, t: CheatBlock, seat: int | None, rule_files: Sequence[str]) -> None:
        super().__init__(t, seat, rule_files)
        self.mover, self.play, self.pile, self.announced = 0, PASS, Cards(t.pile[0]), 0
        self.caller: int | None = None
        self.could_be_called = False
        self.in_play, self.places = Ranks(t.in_play[0]), 0

    def asked(self, question: Question) -> Iterator[str]:
        if question.decision.name == "doubt":
            self.could_be_called = True
            if question.view.spotted_miscount and self.knows(question.seat):
                yield f"{self.does(question.seat, 'notice')} that the count is wrong."

    def answered(self, question: Question, answer: Any) -> Iterator[str]:
        if question.decision.name == "doubt":
            self.caller = question.seat if answer else None
            return
        self.mover, self.play, self.caller, self.could_be_called = question.seat, answer, None, False
        if answer == PASS:
            yield f"{self.does(self.mover, 'pass')}."
            return
        self.pile += answer.cards
        self.announced = question.view.pile_size + answer.count
        yield self._claim(answer, question.view.is_lead, answer.cards == question.view.hand)

    def _claim(self, play: Play, leads: bool, empties: bool) -> str:
        mover, claim = self.mover, count_in_words(play.count, rank_name(play.rank))
        text = f"{self.does(mover, 'lead')}, claiming {claim}" if leads else f"{self.does(mover, 'claim')} {claim}"
        if self.knows(mover):
            text += f", and {self.verb(mover, 'lay')} {play.cards}: {self._verdict()}"
        return f"{text}. {self.does(mover, 'have')} no cards left." if empties else f"{text}."

    def _verdict(self) -> str:
        return "a lie" if is_lie(self.play.cards, self.play.rank, self.play.count) else "the truth"

    def turn_over(self) -> Iterator[str]:
        if self.caller is not None:
            yield from self._call(self.caller)
        elif self.play != PASS:
            yield "Nobody calls." if self.could_be_called or not self.t.emptied[0] else "A last play cannot be called."
        else:
            yield from self._pass()
        yield from self.describe_rule_events()
        yield from self._going_out()
        self.pile = Cards(self.t.pile[0])

    def _going_out(self) -> Iterator[str]:
        """Narrate the places taken in this turn, unless a rule has ended the game and so has the last word on them."""
        t, before, self.places = self.t, self.places, self.t.places[0]
        for place, seat in sorted((place_of(self.places, seat), seat) for seat in range(t.players)):
            if place and not place_of(before, seat) and t.ended_by_rule[0] != b.ENDED:
                yield f"{self.does(seat, 'are')} out, in {PLACE_WORDS[place - 1]} place."

    def _pass(self) -> Iterator[str]:
        t, mover = self.t, self.mover
        if t.drawn:
            yield f"{self.does(mover, 'draw')} {Cards(t.drawn) if self.knows(mover) else 'a card'} from the stock."
        if t.lead[0]:
            pile = "leaves the game" if t.rules.passes_clear else "stays"
            yield f"Everyone has passed, so the next player leads. The pile {pile}."

    def _call(self, caller: int) -> Iterator[str]:
        play, verdict = self.play, self._verdict()
        taker, shown = self.t.taker[0], Cards(b.shown_by_call(self.t, 0))
        is_whole = shown == play.cards and self.choice_step != b.CARDS_SHOWN
        whole = f", and the play is shown: {play.cards}, {verdict}" if is_whole else ""
        yield f"{self.does(caller, 'call')}{whole}."
        yield from self.describe_rule_events(lambda rule_event: b.CARDS_SHOWN <= rule_event.opcode <= b.CARDS_TAKEN)
        takes_all = self.t.takes_all[0] != NOBODY
        if takes_all and self.knows(taker):
            yield f"{self.does(taker, 'take')} the pile: {self.pile}."
        elif takes_all:
            size = max(self.announced + (len(shown) - play.count if whole else 0), len(shown))
            yield f"{self.does(taker, 'take')} the pile: {count_in_words(size, 'card')}{self._as_announced}."
        in_play = Ranks(self.t.in_play[0])
        for rank in self.in_play - in_play:
            yield f"{self.does(taker, 'remove')} all the {rank_name(rank)}s from the game."
        self.in_play = in_play

    def describe_rule_event(self, rule_event: RuleEvent) -> str:
        first, *rest = rule_event.what
        if rule_event.opcode == MOVING:
            source, target, shown = rest
            if source == target:
                return f"{self.who(source, 'show')} {Cards(first)}"
            places = [self._place(place) for place in (source, target)]
            cards = self._cards(Cards(first), bool(shown) or self.seat in (None, source, target))
            return f"{cards} {'goes' if len(Cards(first)) == 1 else 'go'} from {places[0]} to {places[1]}"
        if rule_event.opcode == SHOWING:
            place, seat = rest[:2]
            where = PLACE_NAMES.get(place) or f"the hand of {self.name(place)}"
            return f"{self.who(seat, 'see')} {Cards(first)} in {where}" if self.knows(seat) else ""
        if rule_event.opcode == b.ALLOWED_RANKS:
            ranks = [f"{rank_name(rank)}s" for rank in Ranks(first)]
            return f"the claim may be of {'any rank' if Ranks(first) == self.in_play else join_words(ranks, 'or')}"
        if rule_event.opcode == b.CARDS_SHOWN:
            verdict = "gives away a lie" if rest[0] else "fits the claim"
            return f"the call shows only {Cards(first)}, which {verdict}" if first else "the call shows no cards"
        if rule_event.opcode == b.COUNTS_AS_LIE:
            return f"the play counts as {'a lie' if first else 'the truth'}"
        if rule_event.opcode == b.CARDS_TAKEN:
            taker, face_up = rest[:2]
            cards = self._cards(Cards(first), self.knows(taker) or first == face_up)
            return f"{self.who(taker, 'take')} {f'only {cards}' if first else 'nothing'}"
        if rule_event.opcode == b.TAKER:
            return "nobody takes the pile" if first == NOBODY else f"the pile falls to {self.name(first)}"
        if rule_event.opcode in (b.FIRST_MOVER, b.NEXT_MOVER):
            return f"{self.who(first, 'move')} {'first' if rule_event.opcode == b.FIRST_MOVER else 'next'}"
        return self.ends(first)

    def _cards(self, cards: Cards, seen: bool) -> str:
        return str(cards) if seen else count_in_words(len(cards), "card")

    def _place(self, place: int) -> str:
        return PLACE_NAMES.get(place) or ("your hand" if place == self.seat else self.name(place))

    @property
    def _as_announced(self) -> str:
        return ", as announced" if self.t.rules.miscount else ""

    def position(self) -> Iterator[str]:
        t = self.t
        hands = [Cards(t.hand[seat, 0]) for seat in range(t.players)]
        if self.seat is None:
            yield from (f"{self.name(seat)}: {hand or 'nothing'}" for seat, hand in enumerate(hands))
            if self.pile:
                yield f"pile: {self.pile}"
            yield from (
                f"{name}: {Cards(cards)}" for name, cards in (("stock", t.stock[0]), ("out", t.out[0])) if cards
            )
            return
        others = [seat for seat in range(t.players) if seat != self.seat]
        sizes = [f"{self.name(seat)} has {max(t.size[seat, 0], 1) if hands[seat] else 0}" for seat in others]
        yield f"your hand: {hands[self.seat] or 'nothing'}"
        stock = f", the stock {len(Cards(t.stock[0]))}" if t.stock[0] else ""
        yield f"cards{self._as_announced}: {', '.join(sizes)}, the pile {t.pile_size[0]}{stock}"


NARRATOR = CheatNarrator
