"""One decision, put to one seat, in Python: for uncompiled strategies, people, replays and learning agents."""

import traceback
from typing import TYPE_CHECKING, Any

import numpy as np

from bluffsim.sim.engine import chance, lanes
from bluffsim.sim.engine.interface import Decision
from bluffsim.sim.errors import StrategyError
from bluffsim.sim.text import quoted

if TYPE_CHECKING:
    from bluffsim.sim.engine.table import Sitting


class Question:
    def __init__(self, games: "Sitting", seat: int, lane: int = 0) -> None:
        t = games.block
        self._games, self._lane = games, lane
        self.seat = seat
        self.deal: int = games.deals[t.game[lane]]
        self.decision: Decision = games.engine.decisions[t.decision]
        self.view = self.look()
        self.given: Any = None  # the answer, once it is accepted

    def look(self) -> Any:
        """The seat's view, read afresh from the block."""
        games, lane, seat = self._games, self._lane, self.seat
        t, stream = games.block, seat * lanes.DECISIONS + games.block.decision
        return games.engine.view(
            **{name: read(t, lane, seat) for name, read in games.engine.readers.items()},
            luck=chance.fraction(chance.draw(t, lane, t.turns[lane], stream)),
            dice=chance.Dice([chance.position(t, lane, t.turns[lane], stream)], t.key_high[lane]),
            memory=games.memories[t.slot[lane], seat] if t.remembers else np.zeros(0),
        )

    def truth(self) -> dict[str, object]:
        """What the seat cannot see."""
        return self._games.engine.truth(self._games.block, self._lane)

    def ask_bot(self) -> Any:
        bot = self._games.table.bots[self.seat]
        assert bot is not None
        way = bot.ways[self.decision.name]
        try:
            return way(self.view)
        except (Exception, SystemExit) as error:
            if type(error).__name__ == "BdbQuit":  # leaving the debugger is no fault of the strategy's
                raise KeyboardInterrupt from None
            frames = [
                frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in way.program.files
            ]
            where = "".join(f"\n  {frame.filename}, line {frame.lineno}:\n    {frame.line}" for frame in frames[-1:])
            raise self.failure(f"raised {type(error).__name__}: {error}", where) from error

    def objection(self, answer: Any) -> str | None:
        """Why this answer is not allowed, if it isn't."""
        decision, t = self.decision, self._games.block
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
            getattr(self._games.block, column)[self._lane] = int(word)
        self.given = answer

    def failure(self, what: str, where: str = "") -> StrategyError:
        bot = self._games.table.bots[self.seat]
        read = bot.ways[self.decision.name].program.names if bot else frozenset()
        unshown = {"dice", "memory", *({"rules", "opponents", "me", "last_turn"} - read)}
        seen = ", ".join(f"{name}={value!r}" for name, value in vars(self.view).items() if name not in unshown)
        who = f"The strategy {quoted(bot.label)}" if bot else "The player"
        return StrategyError(
            f"{who} failed: {self.decision.name}() {what.rstrip('.')}.{where}\n"
            f"It was seed {self._games.seed}, game {self.deal + 1}, seat {self.seat + 1}. It saw: {seen}"
        )
