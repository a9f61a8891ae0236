"""Attaches rule files to a block, calls those that are not compiled, and turns their errors into messages.

A `Rollout` has a `RuleRunner` if its ruleset has any rule file.
"""

import sys
from collections.abc import Callable, Sequence
from types import FrameType
from typing import Any

import numpy as np

from bluffsim.sim.compiler.diagnostics import quoted_line
from bluffsim.sim.compiler.jit import ENTRY_TYPE
from bluffsim.sim.core.house_rule import COUNTERS_PER_FILE
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.batch.block import Block
from bluffsim.sim.engine.batch.rng import Dice
from bluffsim.sim.engine.bot import Bot, DecisionFn
from bluffsim.sim.engine.choices.rule_session import RuleSession
from bluffsim.sim.engine.hooks.dispatch import RAISED, Hooks, RuleStep
from bluffsim.sim.engine.hooks.outcome import encode_outcome
from bluffsim.sim.engine.hooks.rule_table import RuleUsageError
from bluffsim.sim.engine.python_calls import PythonCalls
from bluffsim.sim.engine.question import describe_exception
from bluffsim.sim.engine.rule_loop import dice_for, hooks_entry, rule_loop_entry
from bluffsim.sim.errors import RuleError, RunError
from bluffsim.sim.util.text import command_line

_TOO_LARGE = 2**63


class RuleRunner:
    def __init__(self, ruleset: Ruleset, t: Block, python: PythonCalls, session: RuleSession) -> None:
        self._first_to_play = ruleset.first_to_play
        self._t, self._hooks, self._rules = t, Hooks.of(ruleset.game), ruleset.rules.house_rules
        self._python, self._session = python, session
        self._callback = ENTRY_TYPE(self._call_in_python)
        self._error: BaseException | None = None
        self._answer: Any = None
        self._line: int | None = None  # where the last function returned
        t.hooks_entry, t.rule_files = hooks_entry(ruleset.game).address, len(self._rules)
        np.asarray(t.rule_streams)[: len(self._hooks.streams)] = self._hooks.streams
        in_python = int.from_bytes(bytes(self._callback), sys.byteorder)
        for file, rule in enumerate(self._rules):
            t.first_counter[file] = t.counters_kept
            t.counters_kept += COUNTERS_PER_FILE if rule.keeps_counters else 0
            for name, fn in rule.decision_fns.items():
                step = self._hooks.names.index(name)
                t.rule_loops[step, file] = rule_loop_entry(ruleset, name, fn).address if fn.compiled else in_python
                for place, setting in enumerate(fn.parameters):
                    t.rule_settings[step, file, place] = float(setting.value)

    @property
    def _step(self) -> RuleStep:
        return self._hooks.steps[self._t.rule_step]

    @property
    def decision_fn(self) -> DecisionFn:
        """The function that was called last."""
        fn: DecisionFn = self._rules[self._t.rule_file].decision_fns[self._step.name]
        return fn

    def _call_in_python(self, address: int) -> int:
        """Run the current step for lane 0. Machine code calls this, so an exception is stored and not raised."""
        t, step = self._t, self._step
        try:
            seat = t.answers[0] if step.by_seat else 0
            position, key = dice_for(t, 0, seat)
            table = self._hooks.table(t, 0, t.rule_step, Dice([position], key))
            self._session.begin_call(table, seat)
            answer = self._call_noting_line(self.decision_fn, *([table, seat] if step.by_seat else [table]))
            self._session.leave_if_stopped()
            self._answer = answer = answer.item() if isinstance(answer, np.generic) else answer
            answer = encode_outcome(answer, t, True) if step.names_outcome else answer
            word: Any = getattr(answer, "bits", answer or 0) if type(answer) is step.returns else None
            if word is None or abs(word) >= _TOO_LARGE:
                raise RuleUsageError(f"returned {answer!r}, but it must return {step.expected}")
            t.answers[0], t.answered = word, 1
        except BaseException as error:
            self._error = error
        return 0

    def _call_noting_line(self, fn: DecisionFn, *arguments: Any) -> Any:
        """Call a function and note the line that it returns from, to quote if its answer proves to be illegal."""
        self._line, code = None, fn.program.function.__code__

        def on_return(frame: FrameType, event: str, _: object) -> None:
            if event == "return" and frame.f_code is code:
                self._line = frame.f_lineno

        profiler: Callable[..., Any] | None = sys.getprofile()
        sys.setprofile(profiler or on_return)
        try:
            return self._python.function(f"rule {self._t.rule_file}", fn)(*arguments)
        finally:
            sys.setprofile(profiler)

    def failure(self, bots: Sequence[Bot | None], seed: int, deals: range) -> BaseException:
        """Return the exception for the rule error that stopped the games."""
        t, fn, error = self._t, self.decision_fn, self._error
        if isinstance(self._session.stopped_by, RunError):  # a strategy failed at a choice
            return self._session.stopped_by
        code = fn.program.function.__code__
        where = "\n" + quoted_line(code.co_filename, self._line or code.co_firstlineno)
        if t.rule_error != RAISED:
            what = self._hooks.reasons[t.rule_error - 1]
            what = what if fn.compiled or self._step.acts else f"returned {self._answer!r}, which {what}"
        elif not isinstance(error, Exception | SystemExit):  # with none, Ctrl-C came before it could be caught
            return error or KeyboardInterrupt()
        else:
            what, raised_at = describe_exception(error, fn.program)
            what, where = str(error) if isinstance(error, RuleUsageError) else what, raised_at or where
        cause = f"{fn.author} failed: {self._step.name}() {what.rstrip('.')}.{where}"
        game = where_to_replay(bots, self._first_to_play, seed, deals[t.rule_error_game] + 1, t.rule_error_turn)
        failure = RuleError(f"{cause}\n{game}")
        failure.cause, failure.__cause__ = cause, error
        return failure


def where_to_replay(bots: Sequence[Bot | None], first_to_play: int, seed: int, game: int, turn: int) -> str:
    """Return the sentences that end a message about a failure: which game it was, and how to watch it."""
    when = f"It was seed {seed}, game {game}, {f'turn {turn}' if turn else 'before the first turn'}."
    if not all(bots):
        return when
    labels = [bot.argument for bot in (*bots[-first_to_play:], *bots[:-first_to_play]) if bot]
    seats = [word for label in (labels if len(set(labels)) > 1 else labels[:1]) for word in ("--strategy", label)]
    fixed = ["--rotate-dealer"] if first_to_play else ["--fixed-seats"] if len(seats) > 2 else []
    flags = command_line(["--players", str(len(bots)), *seats, *fixed, "--seed", str(seed), "--game", str(game)])
    return f"{when} To watch it, give `bluffsim replay` the same rules and: {flags}"
