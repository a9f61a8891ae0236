"""Defines `Question`: one decision that is put to one seat in Python.

`Rollout.steps` yields questions for uncompiled strategies, people, replays and reinforcement learning agents.
"""

import threading
import traceback
from collections.abc import Collection, Sequence
from dataclasses import fields
from typing import Any, Protocol

import numpy as np

from bluffsim.sim.compiler.jit import EntryPoint
from bluffsim.sim.compiler.program import Program
from bluffsim.sim.engine.batch.block import Block
from bluffsim.sim.engine.batch.game_kernels import Decision, GameKernels
from bluffsim.sim.engine.bot import Bot, DecisionFn
from bluffsim.sim.engine.policy.external_policy import PolicyCaller
from bluffsim.sim.engine.python_calls import PythonCalls
from bluffsim.sim.engine.views.codec import is_sequence
from bluffsim.sim.engine.views.view_decoder import ViewDecoder
from bluffsim.sim.errors import StrategyError
from bluffsim.sim.util.text import quoted

_LAST_SHOWN = 2  # how many entries of a log a message shows


class RolloutLike(Protocol):
    """The part of a `Rollout` that a question needs."""

    kernels: GameKernels
    block: Block
    bots: Sequence[Bot | None]
    seed: int
    deals: range
    strategy_loops: dict[tuple[int, int], EntryPoint | PolicyCaller]  # by seat and decision
    python: PythonCalls

    @property
    def view_decoder(self) -> ViewDecoder: ...


def describe_exception(error: BaseException, program: Program) -> tuple[str, str]:
    """Return what a user's function raised, and a quotation of the innermost line that is theirs."""
    stack = traceback.extract_tb(error.__traceback__)
    if type(error).__name__ == "BdbQuit" or stack[-1].name == "do_quit":  # Python 3.14's debugger just exits
        raise KeyboardInterrupt from None  # which is no fault of the function's
    frames = [frame for frame in stack if frame.filename in program.files]
    where = "".join(f"\n  {frame.filename}, line {frame.lineno}:\n    {frame.line}" for frame in frames[-1:])
    return f"raised {type(error).__name__}: {error}", where


class Question:
    """The open decision of one seat, with its `view`. Call `answer` before the rollout goes on."""

    accepted_answer: Any = None  # the answer, once it is accepted

    def __init__(self, rollout: RolloutLike, seat: int, lane: int = 0) -> None:
        t = rollout.block
        self._rollout, self._lane, self._game = rollout, lane, t.game[lane]
        self.seat = seat
        self.decision: Decision = rollout.kernels.decisions[t.decision]
        self.view = rollout.view_decoder.view_of(seat, lane)

    @property
    def deal(self) -> int:
        return self._rollout.deals[self._game]

    def fresh_view(self) -> Any:
        """Return the seat's view, read afresh from the block."""
        return self._rollout.view_decoder.view_of(self.seat, self._lane, afresh=True)

    def hidden_state(self) -> dict[str, object]:
        """Return what the seat cannot see, by name. A value that does not apply to this decision is None."""
        t, hidden = self._rollout.block, dict.fromkeys(self._rollout.kernels.hidden_state)
        for name in self.decision.hides:
            hint, read = self._rollout.kernels.hidden_state[name]
            by_seat = (read(t, self._lane, seat) for seat in range(t.players))
            hidden[name] = tuple(by_seat) if is_sequence(hint) else read(t, self._lane, self.seat)
        return hidden

    @property
    def decision_fn(self) -> DecisionFn:
        bot = self._rollout.bots[self.seat]
        assert bot is not None
        return bot.decision_fns[self.decision.name]

    def ask_bot(self) -> Any:
        """Return the answer that the seat's bot gives in a run. If compiled code fails, Python answers or raises."""
        answer = self.ask_compiled() if self.decision_fn.compiled else None
        return self.ask_python() if answer is None else answer

    def ask_compiled(self) -> Any:
        """Return the compiled function's answer, without giving it. The block must have one lane.

        If the function raises or breaks the rules, undo its changes to the memory and return None.
        """
        t, memory = self._rollout.block, self.view.memory.copy()
        columns = [getattr(t, name) for name in self.decision.columns]
        words = [column[0] for column in columns]
        call = self._rollout.strategy_loops[self.seat, t.decision].call
        if self.decision_fn.built_in or threading.current_thread() is not threading.main_thread():
            call(t.address)
        else:  # it may loop for ever, and Ctrl-C does not reach machine code
            (thread := threading.Thread(target=call, args=(t.address,), daemon=True)).start()
            while thread.is_alive():
                thread.join(0.2)
        answer = None if t.fault[0] else self.decision.decode(t, 0)
        for column, word in zip(columns, words, strict=True):
            column[0] = word
        if answer is None:
            self.view.memory[:] = memory
        return answer

    def ask_python(self) -> Any:
        """Return the uncompiled function's answer, or raise `StrategyError` if it raises."""
        try:
            return self._rollout.python.function(f"seat {self.seat}", self.decision_fn)(self.view)
        except (Exception, SystemExit) as error:
            raise self.raised(error) from error

    def why_illegal(self, answer: Any) -> str | None:
        """Return the reason that an answer is not allowed, or None if it is allowed."""
        decision, t = self.decision, self._rollout.block
        answer = answer.item() if isinstance(answer, np.generic) else answer
        if type(answer) is not decision.returns:
            return f"it must return {decision.expected}"
        if not all(isinstance(word, int | np.integer) for word in decision.encode(answer)):
            return "it must be made of whole numbers"
        fault = decision.fault(t, self._lane, self.seat, *map(int, decision.encode(answer)))
        return decision.reasons[fault - 1] if fault else None

    def answer(self, answer: Any) -> None:
        """Write an answer into the block, or raise `StrategyError` if it is not allowed."""
        if self.why_illegal(answer):
            raise self.illegal_answer(answer)
        for column, word in zip(self.decision.columns, self.decision.encode(answer), strict=True):
            getattr(self._rollout.block, column)[self._lane] = int(word)
        self.accepted_answer = answer

    def illegal_answer(self, answer: Any) -> StrategyError:
        return self.failure(f"returned {answer!r}, but {self.why_illegal(answer)}")

    def seen(self, names: Collection[str]) -> str:
        """Return the named fields of the view as text, for a message."""
        shown = []
        for name in (field.name for field in fields(self.view)):
            if name in names and name not in ("dice", "memory"):
                value = getattr(self.view, name)
                is_long = name in self._rollout.kernels.logs and len(value) > _LAST_SHOWN
                shown.append(f"{name}[-{_LAST_SHOWN}:]={value[-_LAST_SHOWN:]!r}" if is_long else f"{name}={value!r}")
        return ", ".join(shown)

    def raised(self, error: BaseException) -> StrategyError:
        what, where = describe_exception(error, self.decision_fn.program)
        if isinstance(error, IndexError) and "memory" in where and f"size {self.decision_fn.memory_size}" in what:
            what += ". For a larger view.memory, set MEMORY_SIZE in its file, or give bluffsim.Strategy a memory_size"
        elif isinstance(error, IndexError) and ".history[" in where and not self.view.history:
            what += ". view.history is empty until the first turn is over, so test 'if view.history' first"
        return self.failure(what, where)

    def failure(self, what: str, where: str = "") -> StrategyError:
        """Return the error for a strategy that did `what`, with the game, the seat and the view to reproduce it."""
        bot = self._rollout.bots[self.seat]
        read = bot.decision_fns[self.decision.name].program.own.names if bot else frozenset()
        shown_if_read = {
            "rules",
            "opponents",
            "me",
            "last_turn",
            "counters",
            "stock_size",
            "seen",
            *self._rollout.kernels.logs,
        }
        seen = self.seen(vars(self.view).keys() - (shown_if_read - read))
        who = f"The strategy {quoted(bot.argument if bot.person else bot.label)}" if bot else "The player"
        return StrategyError(
            f"{who} failed: {self.decision.name}() {what.rstrip('.')}.{where}\n"
            f"It was seed {self._rollout.seed}, game {self.deal + 1}, seat {self.seat + 1}. It saw: {seen}"
        )
