"""The third step of loading: makes one `Bot` of a strategy and its bases, and chooses compiled or plain Python for it.

`loader.py` calls it.
"""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import replace

from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.batch.block import MAX_MEMORY
from bluffsim.sim.engine.bot import EVEN_CHOICE, Bot, DecisionFn
from bluffsim.sim.errors import InputError
from bluffsim.sim.user_code.functions import with_user_code
from bluffsim.sim.util.output_guard import check_outputs
from bluffsim.sim.util.parsing import parse_int_in_range
from bluffsim.sim.util.text import quoted
from bluffsim.strategies.loading.classes import method_place
from bluffsim.strategies.loading.reading import Definition

_IS_A_CLASS = "a class is not compiled. For speed, write functions that keep what changes in view.memory"


def join_with_bases(checked: Mapping[Definition, Mapping[str, DecisionFn]], ruleset: Ruleset) -> Bot:
    """Return the first definition's bot. Each takes the decisions that it lacks from the next, which is its base."""
    inherited: Mapping[str, DecisionFn] = dict.fromkeys(ruleset.rules.choices, EVEN_CHOICE)
    for definition, own in reversed(list(checked.items())):
        fns = {**own, **{decision: fn for decision, fn in inherited.items() if decision not in own}}
        bot = definition.network_bot or Bot(definition.name, definition.name, definition.summary, fns)
        if definition.check_fit:
            bot = _tied_to_rules(replace(bot, policy=definition.policy), definition.check_fit)
        bot = bot.choosing(ruleset.rules.choices)
        bot = replace(bot.set_to(definition.parameters), label=definition.label or bot.label)
        bot = bot.with_memory_size(_memory_size(definition, bot))
        inherited = bot.decision_fns
    check_outputs(file for fn in inherited.values() if not fn.built_in for file in fn.program.files)
    return bot


def choose_compiled_or_python(bot: Bot, compile: bool) -> Bot:
    """Return the bot with the user's code marked for compiling, unless it has a class or `compile` is false.

    Raise if that code uses the clock or the system's random numbers, since no seed could repeat its games.
    """
    bot = replace(bot, decision_fns=with_user_code(bot.decision_fns, bot.name))
    method = next((fn for fn in bot.decision_fns.values() if fn.is_method), None)
    if method and method.user:
        method.user.fall_back([(_IS_A_CLASS, *method_place(method.program.function))])
    return bot if compile else bot.user_code_uncompiled()


def _tied_to_rules(bot: Bot, check_fit: Callable[[Ruleset], None]) -> Bot:
    def refit(ruleset: Ruleset) -> Bot:
        check_fit(ruleset)
        return bot

    return bot.tied_to_rules(refit)


def _memory_size(definition: Definition, bot: Bot) -> int:
    """Return how many numbers a strategy asks to have in `view.memory`, or 0 if it does not ask."""
    name = quoted(definition.name)
    sizes = [_parse_memory_size(definition.memory_size, f"The memory_size of {name}")]
    for owner in definition.memory_owners:
        size = inspect.getattr_static(owner, "MEMORY_SIZE", None)
        try:
            sizes.append(_parse_memory_size(size, f"In {name}, MEMORY_SIZE"))
        except InputError:  # code that never reads `view.memory` may use that name for something else
            if any("memory" in fn.program.own.names for fn in bot.decision_fns.values() if not fn.built_in):
                raise
    return max(sizes)


def _parse_memory_size(size: object, what: str) -> int:
    return 0 if size is None else parse_int_in_range(size, what, 0, MAX_MEMORY)
