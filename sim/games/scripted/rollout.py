"""`ScriptRollout`: some deals of a game file, played compiled or as plain Python. `Match.start` makes one.

A game is a function of its seed and its choices. So when a person or an agent must answer, the function is left, and is
later run again from the start with the choices that have been made.
"""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from bluffsim.sim.compiler.diagnostics import quoted_line
from bluffsim.sim.core.game_file import GAME_FUNCTION
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.batch import lanes, rng
from bluffsim.sim.engine.batch.block import MEMORY, NOBODY
from bluffsim.sim.engine.batch.rows import GameRows
from bluffsim.sim.engine.bot import Bot, DecisionFn
from bluffsim.sim.engine.choices.buffer import open_choice
from bluffsim.sim.engine.choices.python_ask import Chooser
from bluffsim.sim.engine.choices.question import ChoiceQuestion, Leave, Said
from bluffsim.sim.engine.choices.signature import Signature
from bluffsim.sim.engine.hooks.outcome import rank_seats
from bluffsim.sim.engine.hooks.rule_table import RuleUsageError
from bluffsim.sim.engine.python_calls import PythonCalls
from bluffsim.sim.engine.question import describe_exception
from bluffsim.sim.engine.rollout import Cancelled, CompiledCodeFailed, assign_deals, choice_failure, make_cancellable
from bluffsim.sim.engine.rollout_modes import BatchMode, Mode
from bluffsim.sim.engine.rule_runner import where_to_replay
from bluffsim.sim.errors import RuleError, RunError
from bluffsim.sim.games.scripted.block import ENDED, UNDER_WAY, CutOff, ScriptBlock, count_ask
from bluffsim.sim.games.scripted.entry import bookkeeping_entry, game_entry
from bluffsim.sim.games.scripted.table import Table


class ScriptRollout:
    def __init__(
        self,
        ruleset: Ruleset,
        bots: Sequence[Bot | None],
        seed: int,
        deals: range,
        mode: Mode,
        signatures: Mapping[str, Signature],
    ) -> None:
        """In any mode but `BatchMode`, all that users wrote plays as plain Python, and `on_event` hears the games."""
        batch = mode if isinstance(mode, BatchMode) else BatchMode()
        if mode is not batch:
            ruleset, bots = ruleset.uncompiled(), [bot and bot.user_code_uncompiled() for bot in bots]
        self.ruleset, self.bots, self.seed, self.deals = ruleset, bots, seed, deals
        self._file = ruleset.rules.house_rules[0]
        self._fn: DecisionFn = self._file.decision_fns[GAME_FUNCTION]
        self.block = t = ScriptBlock()
        vars(t)["session"] = self
        self._set_up(batch)
        self.python = PythonCalls(t, shares=mode is batch, is_trial=batch.is_trial, isolates_all=True)
        self.chooser = Chooser(ruleset, bots, t, self.memories, self.python, signatures)
        self.on_event: Callable[[Said | ChoiceQuestion], None] = lambda event: None
        self.answers: list[int] = []  # the place of each option that has been chosen in the game under way
        self._lines_said = self._lines_told = 0
        self._keeps_answers = mode is not batch

    def _set_up(self, mode: BatchMode) -> None:
        t, rules, games = self.block, self.ruleset.rules, len(self.deals)
        assign_deals(t, self.seed, self.deals)
        t.players, t.width = rules.players, 1
        t.max_turns, t.asks_are_turns = rules.values()["max_turns"], "start_turn" not in self._fn.program.own.names
        for place, setting in enumerate(self._fn.parameters):
            t.rule_settings[0, 0, place] = float(setting.value)
        fns = [fn for bot in self.bots if bot for fn in bot.decision_fns.values()]
        t.keeps_memory = any(fn.user and (not fn.compiled or "memory" in fn.program.names) for fn in fns)
        t.memory_size = max((fn.memory_size for fn in fns), default=MEMORY)
        self.memories = np.zeros((1, t.players, t.memory_size))
        t.pooled = mode.pooled
        self._written = np.zeros((lanes.FIRST_COUNTER + 2 * (1 if mode.pooled else t.players), games), np.int32)
        self._places = np.zeros((t.players, games), np.int32)
        t.memories, t.rows, t.row_length = self.memories.ctypes.data, self._written.ctypes.data, games
        t.place_rows = self._places.ctypes.data
        t.tracks_leader = mode.half_times is not None
        self._written[lanes.HALF_TIME_LEADER] = NOBODY  # a game file does not say who is ahead

    @property
    def rows(self) -> GameRows:
        """The rows of the games, once all are over."""
        written, names = self._written, self.ruleset.counters
        counts = dict(zip(names, np.split(written[lanes.FIRST_COUNTER :], len(names)), strict=True))
        leader, changes, wait, left_out = written[lanes.HALF_TIME_LEADER : lanes.FIRST_COUNTER]
        winner, turns = written[lanes.WINNER], written[lanes.TURNS]
        return GameRows(winner, turns, counts, leader, changes, wait, left_out, self._places, self.chooser.measured)

    def finish(self) -> GameRows:
        """Play every game to its end, or until the block is told to stop. Every seat must have a bot."""
        t, is_cancelled = self.block, make_cancellable(self.block)
        fns = (fn for bot in self.bots if bot for fn in bot.decision_fns.values())
        if is_cancelled():
            raise Cancelled
        if not (self._fn.compiled and all(fn.compiled for fn in fns)):
            while t.dealt < t.games and not t.stop:
                self.play_on()
            self.python.check_unchanged()
        elif game_entry(self._file, self._fn).call(t.address) == lanes.FAULT:
            raise self._compiled_failure(self.chooser.buffer.failed)
        if is_cancelled():
            raise Cancelled
        return self.rows

    def steps(self) -> Iterator[ChoiceQuestion]:
        """Play one game, and yield each question for a seat that has no bot. Set its `place` before going on."""
        while question := self.play_on():
            yield question
            self.answer(question)

    def answer(self, question: ChoiceQuestion) -> None:
        assert question.place is not None
        self.answers.append(question.place)
        self.on_event(question)

    def play_on(self) -> ChoiceQuestion | None:
        """Play the game under way as plain Python, to its end or to a question for a seat that has no bot."""
        t, bookkeeping = self.block, bookkeeping_entry().call
        remembered = self.memories.copy() if self.answers else None
        t.progress, self._lines_said = UNDER_WAY, 0
        bookkeeping(t.address)
        if remembered is not None:  # the bots are not asked again what they have answered
            self.memories[:] = remembered
        try:
            self._call_game()
        except CutOff:
            pass
        except Leave as leaving:
            if isinstance(cause := leaving.args[0], ChoiceQuestion):
                return cause
            raise cause from cause.__cause__
        bookkeeping(t.address)
        self.answers, self._lines_told = [], 0
        return None

    def _call_game(self) -> None:
        t, fn = self.block, self._fn
        self.python.forget(GAME_FUNCTION)
        table = Table(t, rng.Dice([rng.position(t, 0, 0, rng.TABLE_STREAMS)], t.key_high[0]))  # type: ignore[arg-type]
        try:
            outcome = self.python.function(GAME_FUNCTION, fn)(table)
        except (Exception, SystemExit) as error:
            what, where = describe_exception(error, fn.program)
            raise self._failure(str(error) if isinstance(error, RuleUsageError) else what, where) from error
        try:
            rank_seats(outcome, t, True)
        except RuleUsageError as error:
            raise self._failure(str(error), self._line_of_return()) from None
        t.progress = ENDED

    def ask(self, seat: Any, name: Any, options: Any, facts: dict[str, Any]) -> Any:
        t, chooser = self.block, self.chooser
        seat, choice = chooser.seat_index(seat), chooser.choice_index(name)
        is_answered = t.asks < len(self.answers)
        question = None if is_answered else chooser.question(seat, name, options, facts)
        count_ask(t, seat, len(options))
        open_choice(t, chooser.buffer, 0, seat, choice)
        if question:
            question.turn = t.turns[0]
            if not self.bots[seat]:
                raise Leave(question)
            try:
                question.place = chooser.ask_bot(question)
            except RunError as error:
                raise Leave(error) from None
            if question.place is None:
                raise Leave(self._compiled_failure(in_a_seat=True))
            self.answer(question)
        return options[self.answers[t.asks - 1]]

    def measure(self, name: Any, value: Any, seat: Any) -> None:
        self.chooser.measure(name, value, seat)

    def say(self, text: Any, seat: Any) -> None:
        self._lines_said += 1
        if self._keeps_answers and self._lines_said > self._lines_told:  # it may have been told in an earlier pass
            self._lines_told += 1
            self.on_event(Said(self.block.turns[0], str(text), None if seat is None else self.chooser.seat_index(seat)))

    def _compiled_failure(self, in_a_seat: object) -> CompiledCodeFailed:
        assert self._fn.user
        deal = self.deals[self.block.dealt]
        return choice_failure(self.chooser, deal) if in_a_seat else CompiledCodeFailed(self._fn, self._fn.user, deal)

    def _line_of_return(self) -> str:
        """Run the game again with the same choices, to see where it returns."""
        t, code = self.block, self._fn.program.function.__code__
        lines, turns, profiler = [code.co_firstlineno], t.turns[0], sys.getprofile()
        bookkeeping_entry().call(t.address)
        self.python.forget(GAME_FUNCTION)
        table = Table(t, rng.Dice([rng.position(t, 0, 0, rng.TABLE_STREAMS)], t.key_high[0]))  # type: ignore[arg-type]
        self._lines_said = 0
        sys.setprofile(lambda frame, event, _: lines.append(frame.f_lineno) if frame.f_code is code else None)
        try:
            with suppress(Exception, CutOff, Leave):
                self.python.function(GAME_FUNCTION, self._fn)(table)
        finally:
            sys.setprofile(profiler)
        t.turns[0] = turns
        return "\n" + quoted_line(code.co_filename, lines[-1])

    def _failure(self, what: str, where: str) -> RuleError:
        t = self.block
        cause = f"{self._fn.author} failed: it {what.rstrip('.')}.{where}"
        game = where_to_replay(self.bots, 0, self.seed, self.deals[t.dealt] + 1, t.turns[0])
        failure = RuleError(f"{cause}\n{game}")
        failure.cause = cause
        return failure
