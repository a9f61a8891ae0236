"""One game in words, as it is played. Each game's `story.py` has the `Narrator` that knows its words."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from bluffsim.sim.engine.block import NOBODY, Block
from bluffsim.sim.engine.question import Question
from bluffsim.sim.engine.table import Table
from bluffsim.sim.text import counted, quoted

B = TypeVar("B", bound=Block)


@dataclass(frozen=True)
class Line:
    turn: int  # 0 for the deal
    text: str
    kind: Literal["event", "position", "ending"] = "event"


class Narrator(ABC, Generic[B]):
    """Reads the first lane of a block, from the first question on. With a `seat`, it says only what that seat knows."""

    def __init__(self, t: B, seat: int | None) -> None:
        self.t, self.seat = t, seat

    @abstractmethod
    def asked(self, question: Question) -> Iterable[str]:
        """What has happened since the last answer."""

    @abstractmethod
    def answered(self, question: Question, answer: Any) -> Iterable[str]: ...

    @abstractmethod
    def turn_over(self) -> Iterable[str]: ...

    @abstractmethod
    def position(self) -> Iterable[str]:
        """How things stand."""

    def knows(self, seat: int) -> bool:
        """Whether the listener knows what this seat does."""
        return self.seat in (None, seat)

    def does(self, seat: int, verb: str) -> str:
        """`You pass`, or `Seat 2 passes`."""
        return f"You {verb}" if seat == self.seat else f"Seat {seat + 1} {self.verb(seat, verb)}"

    def verb(self, seat: int, verb: str) -> str:
        if seat == self.seat:
            return verb
        return {"are": "is", "have": "has", "pass": "passes"}.get(verb, f"{verb}s")

    def name(self, seat: int) -> str:
        return "you" if seat == self.seat else f"seat {seat + 1}"


class Story:
    """The bots answer by the code that plays for them in a run, so the table must be `playable`."""

    def __init__(self, table: Table, seed: int, deal: int, seat: int | None = None) -> None:
        self.table, self.seed, self.deal, self.seat = table, seed, deal, seat
        self.sitting = table.hear(seed, deal, narrated=True)

    @property
    def warnings(self) -> list[str]:
        """Of the strategies, so far."""
        failed = "failed in this game when compiled, so there it answered as plain Python."
        found = [warning for way in self.table.ways for warning in way.warnings]
        found += [f"The strategy {quoted(name)} {failed}" for name in sorted(self.sitting.stood_in_for)]
        return list(dict.fromkeys(found))

    def steps(self) -> Iterator[Line | Question]:
        """What happens, and each question for a seat that has no bot, to answer before going on."""
        narrator, turn = None, 1
        for question in self.sitting.steps():
            if narrator is None:
                narrator = self.narrator = self._narrator()
                yield from (Line(0, text, "position") for text in narrator.position())
            if question is None:
                yield from (Line(turn, text) for text in narrator.turn_over())
                yield from (Line(turn, text, "position") for text in narrator.position())
                turn += 1
                continue
            yield from (Line(turn, text) for text in narrator.asked(question))
            if self.table.bots[question.seat]:
                question.answer(question.ask_bot())
            else:
                yield question
            yield from (Line(turn, text) for text in narrator.answered(question, question.given))
        yield Line(turn - 1, self._ending(), "ending")

    def _narrator(self) -> Narrator[Block]:
        narrator: Narrator[Block] = self.table.ruleset.game.module("story").NARRATOR(self.sitting.block, self.seat)
        return narrator

    def _ending(self) -> str:
        winner, turns = int(self.sitting.rows.winner[0]), int(self.sitting.rows.turns[0])
        length = counted(turns, "turn")
        if winner == NOBODY:
            return f"Nobody has won after {length}, so the game is cut off unfinished."
        return f"{self.narrator.does(winner, 'win')} after {length}."
