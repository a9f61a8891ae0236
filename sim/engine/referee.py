"""Seats the rule files at a block, calls those that are plain Python, and says what is wrong with one."""

import sys
from collections.abc import Callable, Sequence
from types import FrameType
from typing import Any

import numpy as np

from bluffsim.sim.engine.block import Block
from bluffsim.sim.engine.bot import Bot, Way
from bluffsim.sim.engine.chance import Dice
from bluffsim.sim.engine.follower import dice_for, enforcer, follower
from bluffsim.sim.engine.house import RAISED, House, Step
from bluffsim.sim.engine.python_calls import PythonCalls
from bluffsim.sim.engine.question import what_was_raised
from bluffsim.sim.engine.rule_table import Refusal
from bluffsim.sim.errors import RuleError
from bluffsim.sim.jit.compile_errors import quoted_line
from bluffsim.sim.jit.compiler import ENTRY_TYPE
from bluffsim.sim.rules.house_rule import COUNTERS_EACH
from bluffsim.sim.rules.variants import Ruleset
from bluffsim.sim.text import command_line

_TOO_LARGE = 2**63


class Referee:
    def __init__(self, ruleset: Ruleset, t: Block, python: PythonCalls) -> None:
        self._first_to_play = ruleset.first_to_play
        self._t, self._house, self._rules = t, House.of(ruleset.game), ruleset.rules.house_rules
        self._python = python
        self._callback = ENTRY_TYPE(self._follow)
        self._error: BaseException | None = None
        self._answer: Any = None
        self._line: int | None = None  # where the last function returned
        t.house, t.rule_files = enforcer(ruleset.game).address, len(self._rules)
        in_python = int.from_bytes(bytes(self._callback), sys.byteorder)
        for file, rule in enumerate(self._rules):
            t.first_counter[file] = t.counters_kept
            t.counters_kept += COUNTERS_EACH if rule.keeps_counters else 0
            for name, way in rule.ways.items():
                step = self._house.names.index(name)
                t.followers[step, file] = follower(ruleset.game, name, way).address if way.compiled else in_python
                for place, setting in enumerate(way.parameters):
                    t.rule_settings[step, file, place] = float(setting.value)

    @property
    def _step(self) -> Step:
        return self._house.steps[self._t.rule_step]

    @property
    def way(self) -> Way:
        """The function that was called last."""
        way: Way = self._rules[self._t.rule_file].ways[self._step.name]
        return way

    def _follow(self, address: int) -> int:
        """Machine code calls this, so nothing may be raised. The block has one lane."""
        t, step = self._t, self._step
        try:
            seat = t.answers[0] if step.by_seat else 0
            position, key = dice_for(t, 0, seat)
            table = self._house.table(t, 0, t.rule_step, Dice([position], key))
            answer = self._watching(self.way, *([table, seat] if step.by_seat else [table]))
            self._answer = answer = answer.item() if isinstance(answer, np.generic) else answer
            word: Any = getattr(answer, "bits", answer or 0) if type(answer) is step.returns else None
            if word is None or abs(word) >= _TOO_LARGE:
                raise Refusal(f"returned {answer!r}, but it must return {step.expected}")
            t.answers[0], t.answered = word, 1
        except BaseException as error:
            self._error = error
        return 0

    def _watching(self, way: Way, *given: Any) -> Any:
        """Whether an answer is allowed is known only later, and then a message should quote its line."""
        self._line, code = None, way.program.function.__code__

        def hear(frame: FrameType, event: str, _: object) -> None:
            if event == "return" and frame.f_code is code:
                self._line = frame.f_lineno

        usual: Callable[..., Any] | None = sys.getprofile()
        sys.setprofile(usual or hear)
        try:
            return self._python.function(f"rule {self._t.rule_file}", way)(*given)
        finally:
            sys.setprofile(usual)

    def failure(self, bots: Sequence[Bot | None], seed: int, deals: range) -> BaseException:
        """Of the objection that stopped the games."""
        t, way, error = self._t, self.way, self._error
        code = way.program.function.__code__
        where = "\n" + quoted_line(code.co_filename, self._line or code.co_firstlineno)
        if t.objection != RAISED:
            what = self._house.reasons[t.objection - 1]
            what = what if way.compiled or self._step.acts else f"returned {self._answer!r}, which {what}"
        elif not isinstance(error, Exception | SystemExit):  # with none, Ctrl-C came before it could be caught
            return error or KeyboardInterrupt()
        else:
            what, raised_at = what_was_raised(error, way.program)
            what, where = str(error) if isinstance(error, Refusal) else what, raised_at or where
        cause = f"{way.author} failed: {self._step.name}() {what.rstrip('.')}.{where}"
        game = _game(bots, self._first_to_play, seed, deals[t.objected_game] + 1, t.objected_turn)
        failure = RuleError(f"{cause}\n{game}")
        failure.cause, failure.__cause__ = cause, error
        return failure


def _game(bots: Sequence[Bot | None], first_to_play: int, seed: int, game: int, turn: int) -> str:
    when = f"It was seed {seed}, game {game}, {f'turn {turn}' if turn else 'before the first turn'}."
    if not all(bots):
        return when
    labels = [bot.argument for bot in (*bots[-first_to_play:], *bots[:-first_to_play]) if bot]
    seats = [word for label in (labels if len(set(labels)) > 1 else labels[:1]) for word in ("--strategy", label)]
    fixed = ["--rotate-dealer"] if first_to_play else ["--fixed-seats"] if len(seats) > 2 else []
    flags = command_line(["--players", str(len(bots)), *seats, *fixed, "--seed", str(seed), "--game", str(game)])
    return f"{when} To watch it, give `bluffsim replay` the same rules and: {flags}"
