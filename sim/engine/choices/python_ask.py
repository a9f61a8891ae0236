"""`table.ask` and `table.measure` in plain Python. They check what they are given, and word whatever is wrong."""

from collections.abc import Mapping, Sequence
from copy import copy
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.batch.block import Block
from bluffsim.sim.engine.batch.rng import Dice
from bluffsim.sim.engine.bot import EVEN_CHOICE, Bot, DecisionFn, chooses_evenly
from bluffsim.sim.engine.choices.buffer import (
    EVENLY,
    LARGEST_MEASURE,
    MAX_CHOICES,
    MAX_MEASURES,
    NOT_COMPILED,
    OPTIONS_SLOT,
    ChoiceBuffer,
    add_measure,
    luck_of,
)
from bluffsim.sim.engine.choices.network_entry import network_entry
from bluffsim.sim.engine.choices.question import ChoiceQuestion, View
from bluffsim.sim.engine.choices.signature import Signature, plain_choice
from bluffsim.sim.engine.choices.strategy_entry import strategy_entry
from bluffsim.sim.engine.hooks.rule_table import RuleUsageError
from bluffsim.sim.engine.policy.external_policy import ExternalPolicy, ObsBatch
from bluffsim.sim.engine.python_calls import PythonCalls
from bluffsim.sim.engine.question import describe_exception
from bluffsim.sim.errors import StrategyError
from bluffsim.sim.util.text import quoted

_WRITE_IT_OUT = "Write the name out in the call, or make sure that ordinary games come to it"
_NEVER_ASKED = (
    "the trial games never came to this decision, so the types of its facts are unknown. Have it come up more often"
)


class Chooser:
    """Seats some bots at a block's choice buffer, and asks them from plain Python."""

    def __init__(
        self,
        ruleset: Ruleset,
        bots: Sequence[Bot | None],
        t: Block,
        memories: NDArray[np.float64],
        python: PythonCalls,
        signatures: Mapping[str, Signature],
    ) -> None:
        """`signatures` are those that are known beforehand. A strategy is compiled only for those."""
        self.buffer, self.signatures = ChoiceBuffer(), dict(signatures)
        self._t, self._bots, self._memories, self._python = t, bots, memories, python
        self.choices, self.measures = list(ruleset.rules.choices), list(ruleset.rules.measures)
        self.accepts_new_names = False  # set only in the games that find which names a file uses
        self._entries: dict[tuple[int, str], Any] = {}
        self._ruleset = ruleset
        self._batch: ObsBatch | None = None  # for external policies
        t.choices, self.buffer.measure_count = self.buffer.address, len(self.measures)
        self.measure_rows = np.zeros((len(self.measures), 2, t.players + 1, t.games), np.int64)
        self.buffer.measure_rows = self.measure_rows.ctypes.data
        vars(self.buffer)["measure_words"] = self.measure_rows.ravel().data
        for choice, name in enumerate(self.choices):
            self.buffer.signatures[choice] = signatures[name].code if name in signatures else 0
            for seat, bot in enumerate(bots):
                if bot:
                    self._seat(seat, choice, name, bot.decision_fns[name])

    def _seat(self, seat: int, choice: int, name: str, fn: DecisionFn) -> None:
        self.buffer.strategies[seat, choice] = EVENLY if chooses_evenly(fn) else NOT_COMPILED
        if fn.net is not None:
            entry = self._entries[seat, name] = network_entry(type(self._t), fn)
            self.buffer.strategies[seat, choice], self.buffer.nets[seat, choice] = entry.address, fn.net.ctypes.data
        elif fn.compiled and not chooses_evenly(fn) and name in self.signatures:
            entry = self._entries[seat, name] = strategy_entry(type(self._t), name, self.signatures[name], fn)
            self.buffer.strategies[seat, choice] = entry.address
            for place, parameter in enumerate(fn.parameters):
                self.buffer.parameters[seat, choice, place] = float(parameter.value)

    @property
    def measured(self) -> dict[str, NDArray[np.int64]]:
        """The games' measures, for `GameRows`."""
        return dict(zip(self.measures, self.measure_rows, strict=False))

    def failed_function(self) -> tuple[DecisionFn, str]:
        """Return the compiled function that failed in the open choice, and the reason if it is known."""
        buffer, bot = self.buffer, self._bots[self.buffer.seat]
        assert bot is not None
        is_missing = buffer.strategies[buffer.seat, buffer.choice] == NOT_COMPILED
        return bot.decision_fns[self.choices[buffer.choice]], _NEVER_ASKED if is_missing else ""

    def seat_index(self, seat: Any) -> int:
        """Check a seat that a user's code names, and count it from 0."""
        if isinstance(seat, bool) or not isinstance(seat, Integral):
            raise RuleUsageError(f"names the seat {seat!r}, but a seat is a whole number from 1 to {self._t.players}")
        if not 1 <= int(seat) <= self._t.players:
            raise RuleUsageError(f"names seat {seat}, but the seats run from 1 to {self._t.players}")
        return int(seat) - 1

    def choice_index(self, name: Any) -> int:
        return self._index(self.choices, name, MAX_CHOICES, "asks", "decisions")

    def _index(self, names: list[str], name: Any, limit: int, verb: str, noun: str) -> int:
        if not isinstance(name, str):
            raise RuleUsageError(f"{verb} {name!r}, where a name is wanted, in quotes")
        if name not in names and self.accepts_new_names:
            names.append(name)
        if name not in names[:limit]:
            raise RuleUsageError(f"{verb} {name!r}, which is not known to be one of its {noun}. {_WRITE_IT_OUT}")
        return names.index(name)

    def question(self, seat: int, name: str, options: Any, facts: Mapping[str, Any]) -> ChoiceQuestion:
        """Check what a game gives a seat, counted from 0."""
        numbers, plain_facts = plain_choice(name, options, facts)
        if name not in self.signatures:
            self.signatures[name] = Signature.of(plain_facts)
        self.signatures[name].check(name, plain_facts)
        # A question is read later, when the game may have changed its lists.
        options, facts = copy(options), {key: copy(fact) for key, fact in facts.items()}
        return ChoiceQuestion(name, seat, self._t.turns[self.buffer.lane], options, facts, numbers, plain_facts)

    def ask_bot(self, question: ChoiceQuestion) -> int | None:
        """Return the place of the option that the bot takes in the open choice, or None if its compiled code fails."""
        bot = self._bots[question.seat]
        assert bot is not None
        fn = bot.decision_fns.get(question.name, EVEN_CHOICE)
        if chooses_evenly(fn):
            return int(luck_of(self.buffer) * len(question.numbers))
        if fn.external_policy:
            return self._ask_policy(question, fn.external_policy)
        if not fn.compiled:
            return self._ask_python(question, bot, fn)
        place = -1
        if entry := self._entries.get((question.seat, question.name)):
            self._write(question)
            place = entry.call(self._t.address)
        self.buffer.failed = place < 0
        return place if place >= 0 else None

    def _ask_policy(self, question: ChoiceQuestion, policy: ExternalPolicy) -> int:
        self._batch = self._batch or ObsBatch(policy.space_spec_for(self._ruleset), 1)
        return policy.choose(
            self._batch, question, Dice([self.buffer.position], self.buffer.key), self._where(question)
        )

    def _where(self, question: ChoiceQuestion) -> str:
        t = self._t
        game = t.first_deal + t.game[self.buffer.lane] * t.deal_step + 1
        return f"seed {t.seed % 2**64}, game {game}, seat {question.seat + 1}"

    def _write(self, question: ChoiceQuestion) -> None:
        buffer, numbers = self.buffer, list[Any]()
        slots = [*enumerate(question.plain_facts[name] for name in sorted(question.plain_facts))]
        for slot, value in (*slots, (OPTIONS_SLOT, question.numbers)):
            items = value if type(value) is list else [value]
            buffer.starts[slot], buffer.lengths[slot] = len(numbers), len(items)
            numbers += items
        np.asarray(buffer.numbers)[: len(numbers)] = numbers

    def _ask_python(self, question: ChoiceQuestion, bot: Bot, fn: DecisionFn) -> int:
        try:
            answer = self._python.function(f"seat {question.seat}", fn)(self._view(question, fn))
        except (Exception, SystemExit) as error:
            raise self._failure(question, bot, *describe_exception(error, fn.program)) from error
        if (place := question.place_of(answer)) is None:
            raise self._failure(question, bot, f"returned {answer!r}, which is not one of view.options")
        return place

    def _view(self, question: ChoiceQuestion, fn: DecisionFn) -> View:
        buffer, seat = self.buffer, question.seat
        facts = {name: list(value) if type(value) is list else value for name, value in question.plain_facts.items()}
        own = {"options": list(question.numbers), "seat": seat + 1, "luck": luck_of(buffer)}
        memory = self._memories[self._t.slot[buffer.lane], seat, : fn.memory_size]
        return View(
            question.usual_view(), **own | {"dice": Dice([buffer.position], buffer.key), "memory": memory} | facts
        )

    def _failure(self, question: ChoiceQuestion, bot: Bot, what: str, where: str = "") -> StrategyError:
        seen = repr(self._view(question, bot.decision_fns[question.name]))[len("View(") : -1]
        return StrategyError(
            f"The strategy {quoted(bot.argument if bot.person else bot.label)} failed: {question.name}() "
            f"{what.rstrip('.')}.{where}\nIt was {self._where(question)}. It saw: {seen}"
        )

    def measure(self, name: Any, value: Any, seat: Any) -> None:
        index = self._index(self.measures, name, MAX_MEASURES, "measures", "measures")
        if not isinstance(value, Real | np.bool_):
            raise RuleUsageError(f"measures {quoted(name)} as {value!r}, but a measure is a number, True or False")
        column = self._t.players if seat is None else self.seat_index(seat)
        if not (self.accepts_new_names or add_measure(self._t, self.buffer, 0, index, column, float(value))):
            raise RuleUsageError(
                f"measures {quoted(name)} as {value!r}, but a sum must lie within ±{LARGEST_MEASURE:,}"
            )
