"""Finds how often a bot takes each option at a view, without touching any game. `advise` and `play`'s hints rest on it.

The bot's function runs as plain Python, once for each way in which its draws can fall, which is exact. If there are too
many ways, it is asked many times with other luck instead.
"""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.batch.block import Block
from bluffsim.sim.engine.batch.game_kernels import GameKernels
from bluffsim.sim.engine.batch.rng import Dice
from bluffsim.sim.engine.batch.words import words_of
from bluffsim.sim.engine.bot import Bot, DecisionFn
from bluffsim.sim.engine.choices.python_ask import Chooser
from bluffsim.sim.engine.choices.question import ChoiceQuestion
from bluffsim.sim.engine.hooks.dispatch import OPEN_VIEW, run_action
from bluffsim.sim.engine.isolation.seat_state import SeatState
from bluffsim.sim.engine.policy.policy_net import PolicyNet
from bluffsim.sim.engine.policy.python_actor import ExternalActor, NetworkActor
from bluffsim.sim.engine.python_calls import PythonCalls
from bluffsim.sim.engine.question import describe_exception
from bluffsim.sim.errors import StrategyError
from bluffsim.sim.util.branches import NotEnumerable, chances_of
from bluffsim.sim.util.text import quoted

_MIN_BRANCHES = 30  # enough for any one draw among a deck's cards


@dataclass(frozen=True)
class Chances:
    by_answer: dict[Any, float]
    tries: int = 0  # how many times the bot was asked, or 0 if the chances are exact

    @classmethod
    def counted(cls, answers: list[Any]) -> "Chances":
        return cls({answer: count / len(answers) for answer, count in Counter(answers).items()}, len(answers))


def chances_at(bot: Bot, ruleset: Ruleset, decision: str, view: Any, tries: int, rng: np.random.Generator) -> Chances:
    """Return the bot's chance of each answer to one of the game's own decisions. The view is left as it was."""
    fn, view = bot.decision_fns[decision], replace(view)
    index, spec = next(pair for pair in enumerate(GameKernels.of(ruleset.game).decisions) if pair[1].name == decision)
    function, memory = _in_python(fn, ruleset, index, view, rng), np.zeros(max(fn.memory_size, len(view.memory)))
    memory[: len(view.memory)] = view.memory

    def decide(dice: Any) -> Any:
        answer = function(replace(view, luck=dice.random(), dice=dice, memory=memory.copy()))
        answer = answer.item() if isinstance(answer, np.generic) else answer
        if type(answer) is not spec.returns:
            raise _failure(bot, decision, f"returned {answer!r}, but it must return {spec.expected}")
        return answer

    if not (fn.external_policy or (fn.user and fn.user.initial_state.scan.may_draw)):
        with suppress(NotEnumerable, Exception):  # an error that is the bot's own comes again below
            return Chances(dict(chances_of(decide, max(tries // 10, _MIN_BRANCHES))))
    try:
        return Chances.counted([decide(Dice([position], key)) for position, key in _dice_states(tries, rng)])
    except StrategyError:
        raise
    except (Exception, SystemExit) as error:
        raise _failure(bot, decision, *describe_exception(error, fn.program)) from error


def _in_python(
    fn: DecisionFn, ruleset: Ruleset, index: int, view: Any, rng: np.random.Generator
) -> Callable[[Any], Any]:
    """Return a function of a view that starts afresh at every call, whatever a user's code keeps between calls."""
    if policy := fn.external_policy:
        return ExternalActor(fn.program.function, view, policy, policy.space_spec_for(ruleset), index).decide
    if fn.net is not None:
        return NetworkActor(fn.program.function, view, PolicyNet(fn.net)).decide
    if not (user := fn.user):
        return fn.function

    def isolated(view: Any) -> Any:
        state = SeatState(user.initial_state, str(rng.integers(2**62)), shares=True, is_trial=True)
        return state.call(fn.function, view, *[state.objects] * fn.is_method)

    return isolated


def _dice_states(count: int, rng: np.random.Generator) -> list[list[int]]:
    states: list[list[int]] = rng.integers(2**32, size=(count, 2)).tolist()
    return states


def _failure(bot: Bot, decision: str, what: str, where: str = "") -> StrategyError:
    return StrategyError(f"The strategy {quoted(bot.label)} failed: {decision}() {what.rstrip('.')}.{where}")


class ChoiceCopy:
    """A rule file's or a game file's choice, with a copy of its game, so that any bot can be asked it later.

    A network reads the seat's view from a block. The copy has its own, so the game itself is never touched.
    """

    def __init__(self, ruleset: Ruleset, t: Block, question: ChoiceQuestion) -> None:
        self._ruleset, self._question, self._t = ruleset, question, type(t)()
        words_of(self._t)[:] = words_of(t)
        if not ruleset.game.is_file:
            run_action(self._t, OPEN_VIEW, 0, question.seat, 0, 0, 0)

    def chances(self, bot: Bot, tries: int, rng: np.random.Generator) -> Chances:
        """Return how often the bot takes each option, by its number."""
        t, question = self._t, self._question
        memories, python = np.zeros((1, t.players, bot.memory_size)), PythonCalls(t, True, True, isolates_all=True)
        chooser = Chooser(self._ruleset, [bot.user_code_uncompiled()] * t.players, t, memories, python, {})
        buffer, answers = chooser.buffer, []
        buffer.seat, buffer.choice = question.seat, chooser.choice_index(question.name)
        for buffer.position, buffer.key in _dice_states(tries, rng):
            memories[:], t.seed = 0, buffer.key  # the seed is that of a user's own random numbers
            python.games.clear()
            if (place := chooser.ask_bot(question)) is None:
                raise _failure(bot, question.name, "could not describe the position to its network")
            answers.append(question.numbers[place])
        return Chances.counted(answers)
