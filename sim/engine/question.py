"""One decision, put to one seat, in Python: for uncompiled strategies, people, replays and learning agents."""

import threading
import traceback
from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from bluffsim.sim.engine import chance
from bluffsim.sim.engine.block import DECISIONS, Block
from bluffsim.sim.engine.bot import Bot, Way
from bluffsim.sim.engine.interface import Decision, Engine
from bluffsim.sim.errors import StrategyError
from bluffsim.sim.jit.compiler import Entry
from bluffsim.sim.jit.program import Program
from bluffsim.sim.text import quoted


class Seated(Protocol):
    """What a question needs of the games that it comes from."""

    engine: Engine
    block: Block
    bots: Sequence[Bot | None]
    seed: int
    deals: range
    memories: NDArray[np.float64]
    deciders: dict[tuple[int, int], Entry]  # by seat and decision
    stood_in_for: set[str]  # the strategies whose compiled code failed where plain Python did not


def what_was_raised(error: BaseException, program: Program) -> tuple[str, str]:
    """By a user's function, and the innermost line of theirs."""
    stack = traceback.extract_tb(error.__traceback__)
    if type(error).__name__ == "BdbQuit" or stack[-1].name == "do_quit":  # Python 3.14's debugger just exits
        raise KeyboardInterrupt from None  # which is no fault of the function's
    frames = [frame for frame in stack if frame.filename in program.files]
    where = "".join(f"\n  {frame.filename}, line {frame.lineno}:\n    {frame.line}" for frame in frames[-1:])
    return f"raised {type(error).__name__}: {error}", where


class Question:
    def __init__(self, sitting: Seated, seat: int, lane: int = 0) -> None:
        t = sitting.block
        self._sitting, self._lane = sitting, lane
        self.seat = seat
        self.deal: int = sitting.deals[t.game[lane]]
        self.decision: Decision = sitting.engine.decisions[t.decision]
        self.view = self.look()
        self.given: Any = None  # the answer, once it is accepted

    def look(self) -> Any:
        """The seat's view, read afresh from the block."""
        sitting, lane, seat = self._sitting, self._lane, self.seat
        t, stream = sitting.block, seat * DECISIONS + sitting.block.decision
        return sitting.engine.view(
            **{name: read(t, lane, seat) for name, read in sitting.engine.readers.items()},
            luck=chance.fraction(chance.draw(t, lane, t.turns[lane], stream)),
            dice=chance.Dice([chance.position(t, lane, t.turns[lane], stream)], t.key_high[lane]),
            memory=sitting.memories[t.slot[lane], seat] if t.remembers else np.zeros(0),
        )

    def truth(self) -> dict[str, object]:
        """What the seat cannot see."""
        return self._sitting.engine.truth(self._sitting.block, self._lane)

    def truth_of(self, answer: Any) -> dict[str, object]:
        """The same, with what this answer adds, such as whether it is a lie."""
        return self.truth() | self.decision.reveals(self._sitting.block, self._lane, answer)

    @property
    def way(self) -> Way:
        bot = self._sitting.bots[self.seat]
        assert bot is not None
        return bot.ways[self.decision.name]

    def ask_bot(self) -> Any:
        """The answer that it gives in a run. Where compiled code fails, Python says why, or else stands in."""
        if not self.way.compiled:
            return self.ask_python()
        if (answer := self.ask_compiled()) is None:
            answer = self.ask_python()
            self._sitting.stood_in_for.add(self.way.owner)
        return answer

    def ask_compiled(self) -> Any:
        """None if it raises or breaks the rules, and then nothing has changed. The block must have one lane."""
        t, memory = self._sitting.block, self.view.memory.copy()
        columns = [getattr(t, name) for name in self.decision.columns]
        words = [column[0] for column in columns]
        call = self._sitting.deciders[self.seat, t.decision].call
        if self.way.built_in or threading.current_thread() is not threading.main_thread():
            call(t.address)
        else:  # it may loop for ever, and Ctrl-C does not reach machine code
            (thread := threading.Thread(target=call, args=(t.address,), daemon=True)).start()
            while thread.is_alive():
                thread.join(0.2)
        answer = None if t.fault[0] else self.decision.read(t, 0)
        for column, word in zip(columns, words, strict=True):
            column[0] = word
        if answer is None:
            self.view.memory[:] = memory
        return answer

    def ask_python(self) -> Any:
        way = self.way
        try:
            return way(self.view)
        except (Exception, SystemExit) as error:
            raise self.failure(*what_was_raised(error, way.program)) from error

    def objection(self, answer: Any) -> str | None:
        """Why this answer is not allowed, if it isn't."""
        decision, t = self.decision, self._sitting.block
        answer = answer.item() if isinstance(answer, np.generic) else answer
        if type(answer) is not decision.returns:
            return f"it must return {decision.expected}"
        if not all(isinstance(word, int | np.integer) for word in decision.words(answer)):
            return "it must be made of whole numbers"
        fault = decision.fault(t, self._lane, self.seat, *map(int, decision.words(answer)))
        return decision.reasons[fault - 1] if fault else None

    def answer(self, answer: Any) -> None:
        if objection := self.objection(answer):
            raise self.failure(f"returned {answer!r}, but {objection}")
        for column, word in zip(self.decision.columns, self.decision.words(answer), strict=True):
            getattr(self._sitting.block, column)[self._lane] = int(word)
        self.given = answer

    def failure(self, what: str, where: str = "") -> StrategyError:
        bot = self._sitting.bots[self.seat]
        read = bot.ways[self.decision.name].program.own.names if bot else frozenset()
        unshown = {"dice", "memory", *({"rules", "opponents", "me", "last_turn", "counters", "stock_size"} - read)}
        seen = ", ".join(f"{name}={value!r}" for name, value in vars(self.view).items() if name not in unshown)
        who = f"The strategy {quoted(bot.label)}" if bot else "The player"
        return StrategyError(
            f"{who} failed: {self.decision.name}() {what.rstrip('.')}.{where}\n"
            f"It was seed {self._sitting.seed}, game {self.deal + 1}, seat {self.seat + 1}. It saw: {seen}"
        )
