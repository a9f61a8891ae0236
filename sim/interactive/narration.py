"""Puts one game into words as it is played, for `replay`, `play` and the PettingZoo environment.

`Narration` drives the game. Each game's `narrator.py` has a `Narrator` that supplies the sentences.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from itertools import takewhile
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from bluffsim.sim.engine.batch.block import DRAWN, MAX_RULE_EVENTS, NOBODY, Block
from bluffsim.sim.engine.batch.places import place_of
from bluffsim.sim.engine.batch.rows import GameRows
from bluffsim.sim.engine.choices.question import ChoiceQuestion, Said
from bluffsim.sim.engine.choices.rule_session import Told
from bluffsim.sim.engine.hooks.outcome import PLACES
from bluffsim.sim.engine.hooks.rule_counters import seen_counters
from bluffsim.sim.engine.match import Match
from bluffsim.sim.engine.question import Question
from bluffsim.sim.engine.rollout_modes import StepMode
from bluffsim.sim.util.text import counted, join_words

B = TypeVar("B", bound=Block)

_CHOICE = "(the choice)"  # marks its place among a turn's lines

PLACE_WORDS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")


@dataclass(frozen=True)
class Line:
    turn: int  # 0 for the deal
    text: str
    kind: Literal["event", "position", "ending"] = "event"


class RuleEvent(NamedTuple):
    """Something that a rule file changed. Its game's `hooks.py` says what the four numbers are."""

    turn: int
    file: int
    opcode: int
    what: tuple[int, ...]
    text: str = ""  # for a line or a choice, whose opcode is the step that it came in


class Narrator(ABC, Generic[B]):
    """Describes the game in lane 0 of a block. Given a `seat`, it says only what that seat may know."""

    def __init__(self, t: B, seat: int | None, rule_files: Sequence[str]) -> None:
        self.t, self.seat, self._rule_files = t, seat, rule_files
        self.pending_events: list[RuleEvent] = []
        self.choice_step: int | None = None  # the step of a rule's choice, if the turn has only got as far as that
        self.people: dict[int, str] = {}  # the names of the players who have one, by seat

    @abstractmethod
    def asked(self, question: Question) -> Iterable[str]:
        """Describe what has happened since the last answer."""

    @abstractmethod
    def answered(self, question: Question, answer: Any) -> Iterable[str]: ...

    @abstractmethod
    def turn_over(self) -> Iterable[str]:
        """Describe the rest of the turn, including its rule events."""

    @abstractmethod
    def position(self) -> Iterable[str]:
        """Describe the current state of the game."""

    @abstractmethod
    def describe_rule_event(self, rule_event: RuleEvent) -> str:
        """Return a clause that completes "By the rule, …", or nothing if the listener may not know of it."""

    def collect_rule_events(self, told: Sequence[Told]) -> Iterator[str]:
        """Move the block's rule events to `pending_events`, and yield a notice if some did not fit."""
        t = self.t
        events = [
            (line.after, RuleEvent(line.event.turn, line.file, line.step, (), self._text(line)))
            for line in told
            if self._may_hear(line.event)
        ]
        for row in range(min(t.rule_event_count, MAX_RULE_EVENTS)):
            turn, file, opcode, *what = (t.rule_events[row, column] for column in range(7))
            events.append((row, RuleEvent(turn, file, opcode, tuple(what))))
        self.pending_events += [event for _, event in sorted(events, key=lambda pair: pair[0])]
        if t.rule_event_count > MAX_RULE_EVENTS:
            yield f"The rules change {t.rule_event_count:,} things here, of which the first {MAX_RULE_EVENTS} are told."
        t.rule_event_count = 0

    def _may_hear(self, event: Said | ChoiceQuestion) -> bool:
        """Return whether the listener is told. A choice may be secret, so a rule must `say` what others see of it."""
        return event.seat is None or self.knows(event.seat)

    def _text(self, told: Told) -> str:
        event = told.event
        if isinstance(event, Said):
            is_private = event.seat is not None and self.seat is None
            return (f"To {self.name(event.seat or 0)} alone: {event.text}" if is_private else event.text) or " "
        facts = f" ({'; '.join(event.fact_lines)})" if event.facts else ""
        return f"By {self._rule_files[told.file]}, {self.who(event.seat, 'choose')} {event.answer_text}{facts}."

    def describe_rule_events(self, which: Callable[[RuleEvent], bool] = lambda rule_event: True) -> Iterator[str]:
        """Describe the pending rule events that `which` selects, and remove them."""
        for rule_event in list(filter(which, self.pending_events)):
            self.pending_events.remove(rule_event)
            if rule_event.text:
                yield rule_event.text
            elif clause := self.describe_rule_event(rule_event):
                yield f"By {self._rule_files[rule_event.file]}, {clause}."

    def ends(self, winner: int) -> str:
        """Return a clause for a rule file's decision on the outcome."""
        if winner < 0:
            return "the game is drawn" if winner == DRAWN else "the game goes on"
        if winner < PLACES:
            return f"the game goes to {self.name(winner)}"
        places = {seat: place_of(winner, seat) for seat in range(self.t.players)}
        first, *others = (
            join_words([self.name(seat) for seat in places if places[seat] == place])
            for place in sorted(set(places.values()))
        )
        return f"the game goes to {first}" + (f", ahead of {', then '.join(others)}" if len(others) > 1 else "")

    def who(self, seat: int, verb: str) -> str:
        """Return the same words as `does`, for use in the middle of a sentence."""
        return f"{self.name(seat)} {self.verb(seat, verb)}"

    def knows(self, seat: int) -> bool:
        """Return whether the listener may see this seat's hidden information."""
        return self.seat in (None, seat)

    def does(self, seat: int, verb: str) -> str:
        """Return a subject and its verb, such as "You pass", "Mum passes" or "Seat 2 passes"."""
        who = "You" if seat == self.seat else self.people.get(seat, f"Seat {seat + 1}")
        return f"{who} {self.verb(seat, verb)}"

    def verb(self, seat: int, verb: str) -> str:
        if seat == self.seat:
            return verb
        return {"are": "is", "have": "has", "pass": "passes"}.get(verb, f"{verb}s")

    def name(self, seat: int) -> str:
        return "you" if seat == self.seat else self.people.get(seat, f"seat {seat + 1}")


class Narration:
    """One game with its commentary. The bots answer with the same code that plays for them in a run."""

    narrator: Narrator[Block]  # from the first question on

    def __init__(self, match: Match, seed: int, deal: int, seat: int | None = None) -> None:
        self.match, self.seed, self.deal, self.seat = match, seed, deal, seat
        self.rollout = match.start(seed, range(deal, deal + 1), StepMode(match.decision_fns))
        self.turn = 1
        self.check: Callable[[GameRows], list[str]] = lambda rows: []  # returns warnings about the finished game
        self._mismatches: list[str] = []
        self._is_under_way = self._is_mid_turn = False  # whether any decision has been asked, and any in this turn
        self._told_early: list[str] = []  # lines of this turn that were told before a rule's choice
        self._position_at_choice: list[str] = []

    @property
    def warnings(self) -> list[str]:
        return [*self._mismatches, *self.match.warnings]

    def steps(self, answered: Question | None = None) -> Iterator[Line | Question | ChoiceQuestion]:
        """Yield each line of commentary, and each question for a seat with no bot, which the caller must answer.

        A copy that was restored with `go_to` resumes from the question `answered`.
        """
        if answered:
            yield from self._events(self.turn, self.narrator.answered(answered, answered.accepted_answer))
        for question in self.rollout.steps():
            if isinstance(question, ChoiceQuestion):
                yield from self._before_choice(question)
                yield question
                self._position_at_choice = []
                continue
            if not self._is_under_way:
                self.narrator, self._is_under_way = self._narrator(), True
                yield from self._events(0, self._collect(self.narrator))
                yield from self._events(0, self.narrator.describe_rule_events(lambda rule_event: rule_event.turn == 0))
                yield from (Line(0, text, "position") for text in self.position())
            narrator, turn = self.narrator, self.turn
            yield from self._events(turn, self._collect(narrator))
            self._is_mid_turn = question is not None
            if question is None:
                yield from self._events(turn, narrator.turn_over())
                yield from (Line(turn, text, "position") for text in self.position())
                self.turn, self._told_early = turn + 1, []
                continue
            yield from self._events(turn, (*narrator.asked(question), *narrator.describe_rule_events()))
            if self.match.bots[question.seat]:
                question.answer(question.ask_bot())
            else:
                yield question
            yield from self._events(turn, narrator.answered(question, question.accepted_answer))
        yield Line(self.turn - 1, self._ending(), "ending")

    def _events(self, turn: int, texts: Iterable[str]) -> Iterator[Line]:
        for text in texts:
            if text in self._told_early:
                self._told_early.remove(text)
            else:
                yield Line(turn, text)

    def _collect(self, narrator: Narrator[Block]) -> list[str]:
        if not self.rollout.rule_runner:
            return []
        told, self.rollout.session.told = self.rollout.session.told, []
        return list(narrator.collect_rule_events(told))

    def _before_choice(self, question: ChoiceQuestion) -> list[Line]:
        """Tell the turn as far as a rule's choice. A copy of the narrator does it, since the turn is played again."""
        narrator = self._narrator()
        vars(narrator).update(deepcopy(self._narrator_state()))
        texts = self._collect(narrator)
        if self._is_mid_turn:
            step = narrator.choice_step = self.rollout.block.rule_step
            narrator.pending_events.append(RuleEvent(question.turn, 0, step, (), _CHOICE))
            texts += takewhile(lambda text: text is not _CHOICE, narrator.turn_over())
        texts += narrator.describe_rule_events()
        lines = list(self._events(question.turn, texts))
        self._told_early += texts
        self._position_at_choice = [*self._position(narrator), *question.fact_lines]
        return lines

    def position(self) -> list[str]:
        """Describe the current state of the game, with any rule counters that are not 0, and a choice's facts."""
        return self._position_at_choice or self._position(self.narrator)

    def _position(self, narrator: Narrator[Block]) -> list[str]:
        counters = str(seen_counters(self.rollout.block, 0, 0))
        return [*narrator.position(), *([f"counters: {counters}"] if counters else [])]

    def _narrator_state(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self.narrator).items() if name != "t"} if self._is_under_way else {}

    def place(self) -> tuple[Any, ...]:
        """Return how far the telling has got. With the game's `Snapshot`, it is all that a copy needs."""
        return self.turn, self._is_under_way, self._is_mid_turn, self._told_early, self._narrator_state()

    def go_to(self, place: tuple[Any, ...]) -> None:
        self.turn, self._is_under_way, self._is_mid_turn, self._told_early, state = place
        self.narrator = self._narrator()
        vars(self.narrator).update(state)

    def _narrator(self) -> Narrator[Block]:
        ruleset = self.match.ruleset
        names = [rule.name for rule in ruleset.rules.house_rules]
        narrator: Narrator[Block] = ruleset.game.module("interactive.narrator").NARRATOR(
            self.rollout.block, self.seat, names
        )
        people = {seat: bot.person for seat, bot in enumerate(self.match.bots) if bot and bot.person}
        for seat, person in people.items():
            shared = list(people.values()).count(person) > 1
            narrator.people[seat] = f"{person} (seat {seat + 1})" if shared else person
        return narrator

    def _ending(self) -> str:
        winner, turns = int(self.rollout.rows.winner[0]), int(self.rollout.rows.turns[0])
        length, self._mismatches = counted(turns, "turn"), self.check(self.rollout.rows)
        if winner == DRAWN:
            return f"The game is drawn after {length}."
        if winner == NOBODY:
            return f"Nobody has won after {length}, so the game is cut off unfinished."
        return f"{self._winners_win()} after {length}.{self._who_is_last()}"

    def _who_is_last(self) -> str:
        places = self.rollout.rows.places
        if places is None or not self.match.ruleset.rules.plays_for_place or places.max() < len(places):
            return ""
        return f" {self.narrator.does(int(places.argmax()), 'are')} last."

    def _winners_win(self) -> str:
        winners = [seat for seat, (won,) in enumerate(self.rollout.rows.won(len(self.match.bots))) if won]
        if len(winners) == 1:
            return self.narrator.does(winners[0], "win")
        names = join_words([self.narrator.name(seat) for seat in winners])
        return f"{names[0].upper()}{names[1:]} win"


def narrate(match: Match, seed: int, deal: int, seat: int | None = None) -> Narration:
    """Start one game, to be told to a seat, or with all hands shown."""
    game = match.ruleset.game
    kind: type[Narration] = game.module("narration").ScriptNarration if game.is_file else Narration
    return kind(match, seed, deal, seat)
