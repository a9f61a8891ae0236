"""Tells one game of a game file in words, for `replay`, `play` and a rendering environment."""

from collections.abc import Iterator
from typing import Any

from bluffsim.sim.engine.choices.question import ChoiceQuestion, Said
from bluffsim.sim.errors import RunError
from bluffsim.sim.interactive.narration import Line, Narration
from bluffsim.sim.util.text import join_words


class ScriptNarration(Narration):
    """With no seat, it tells every choice with its facts. A seat hears only its own, and what the game says to it.

    A choice may be secret, so the game itself must `say` whatever the other seats see of one.
    """

    _facts: list[str] = []  # noqa: RUF012  (it is replaced, never changed)

    def steps(self, answered: Any = None) -> Iterator[Any]:
        rollout: Any = self.rollout
        lines: list[Line] = []
        rollout.on_event = lambda event: lines.extend(self._lines(event))
        while True:
            try:
                question = rollout.play_on()
            except RunError:
                yield from lines
                raise
            yield from lines
            lines.clear()
            if question is None:
                break
            self.turn, self._facts = question.turn, question.fact_lines
            yield question
            rollout.answer(question)
        yield Line(int(rollout.rows.turns[0]), self._ending(), "ending")

    def position(self) -> list[str]:
        """Return the facts of the question that is waiting."""
        return ["; ".join(self._facts)] if self._facts else []

    def _lines(self, event: Said | ChoiceQuestion) -> Iterator[Line]:
        if self.seat is not None and event.seat not in (None, self.seat):
            return
        if isinstance(event, Said):
            to = "" if event.seat in (None, self.seat) else f"To {self._name(event.seat)} alone: "
            yield Line(event.turn, f"{to}{event.text}")
            return
        is_person = self.seat is not None and not self.match.bots[event.seat]
        if is_person and len(set(event.numbers)) > 1:
            return  # they have just seen the facts, and typed the answer
        if event.facts and not is_person:
            facts = "; ".join(event.fact_lines)
            yield Line(event.turn, f"{self._does([event.seat], 'know')} {facts}", "position")
        yield Line(event.turn, f"{self._does([event.seat], 'choose')} {event.answer_text}.")

    def _name(self, seat: Any) -> str:
        bot = self.match.bots[seat]
        return (
            "you"
            if seat == self.seat
            else f"{bot.person} (seat {seat + 1})"
            if bot and bot.person
            else f"seat {seat + 1}"
        )

    def _does(self, seats: list[int], verb: str) -> str:
        who = join_words([self._name(seat) for seat in seats])
        return f"{who[0].upper()}{who[1:]} {verb}{'' if len(seats) > 1 or seats == [self.seat] else 's'}"

    def _winners_win(self) -> str:
        places = self.rollout.rows.places
        assert places is not None
        return self._does([seat for seat, place in enumerate(places[:, 0]) if place == 1], "win")
