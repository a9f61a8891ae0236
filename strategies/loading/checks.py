"""Mistakes in a user's strategy that would otherwise give a wrong figure in silence."""

import inspect
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from types import ModuleType
from typing import Any

from bluffsim.sim.core.game import Game
from bluffsim.sim.core.variants import Ruleset, games
from bluffsim.sim.engine.batch.block import MAX_MEMORY
from bluffsim.sim.engine.batch.game_kernels import GameKernels
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.errors import InputError
from bluffsim.sim.user_code.classes import class_in, methods_of
from bluffsim.sim.user_code.functions import defined_functions, names_used
from bluffsim.sim.util.parsing import parse_int_in_range
from bluffsim.sim.util.text import quoted, suggest


def game_decisions(game: Game) -> list[str]:
    """Return the names of a built-in game's decisions. A game file's are all choices."""
    return [] if game.is_file else [decision.name for decision in GameKernels.of(game).decisions]


def decision_names(ruleset: Ruleset) -> list[str]:
    """Return the names of the functions that a strategy may have under these rules."""
    return [*game_decisions(ruleset.game), *ruleset.rules.choices]


def check_module(module: ModuleType, name: str, decisions: Mapping[str, Any], ruleset: Ruleset) -> None:
    """A misspelt decision would be replaced by the base's in silence, so a near miss that nothing calls is an error."""
    found, who = vars(module), quoted(name)
    for other in games().values():
        if other is not ruleset.game and not decisions and found.keys() & game_decisions(other):
            raise InputError(f"The strategy {who} plays {other.title}, but this variant is {ruleset.game.title}.")
    own = defined_functions(module)
    methods = (methods_of(thing) for thing in decisions.values() if isinstance(thing, type))
    used = names_used(own).union(*map(names_used, methods))
    missing = [decision for decision in decision_names(ruleset) if decision not in decisions]
    for key in sorted(own.keys() - used - decisions.keys()):
        if close := _near(key, missing):
            raise InputError(f"In {who}, {key}() is no decision, and nothing calls it. Did you mean '{close}'?")
    for key in found.keys() - used - {"BASE"}:
        if key.lower() == "base" and isinstance(found[key], str):
            raise InputError(f"In {who}, '{key}' does nothing. Did you mean 'BASE'?")
    if not decisions and "BASE" not in found:
        rule = " A rule file joins the variant, with +." if "Table" in found else ""
        raise InputError(f"The strategy {who} makes no decision. Define one of: {', '.join(missing)}.{rule}")


def class_of(module: ModuleType, name: str, ruleset: Ruleset) -> type | None:
    """The one that a file plays. Failing that, one that looks meant to: `class_decisions` says what is wrong."""
    found = vars(module)
    every = [*(name for game in games().values() for name in game_decisions(game)), *ruleset.rules.choices]
    if (cls := class_in(found, decision_names(ruleset), name)) or found.keys() & every:
        return cls
    own = [thing for thing in found.values() if isinstance(thing, type) and thing.__module__ == module.__name__]
    return next((cls for cls in own if any(_near(key, every) for key in methods_of(cls))), None)


def class_decisions(cls: type, name: str, ruleset: Ruleset) -> dict[str, type]:
    """The class, for each decision that it makes."""
    methods, names = methods_of(cls), decision_names(ruleset)
    missing = [decision for decision in names if decision not in methods]
    for key in sorted(methods.keys() - names_used(methods) - set(names)):
        if close := _near(key, missing):
            raise InputError(
                f"In {quoted(name)}, {key}() is no decision, and nothing calls it. Did you mean '{close}'?"
            )
    if missing == names:
        for other in games().values():
            if methods.keys() & game_decisions(other):
                raise InputError(
                    f"The strategy {quoted(name)} plays {other.title}, but this variant is {ruleset.game.title}."
                )
        raise InputError(f"The class {cls.__name__} makes no decision. Give it a method of: {', '.join(names)}.")
    return {decision: cls for decision in names if decision in methods}


def _near(key: str, decisions: Sequence[str]) -> str | None:
    return next(iter(get_close_matches(key.lower(), decisions, n=1, cutoff=0.7)), None)


def check_decisions(decisions: Mapping[str, Any], ruleset: Ruleset) -> None:
    names = decision_names(ruleset)
    for key in decisions.keys() - names:
        for other in games().values():
            if key in game_decisions(other):
                raise InputError(f"{key}() is a decision of {other.title}, but this variant is {ruleset.game.title}.")
        takes_two = getattr(getattr(decisions[key], "__code__", None), "co_argcount", 0) == 2
        policy = " One of observations and masks goes in bluffsim.rl.Policy(function)." if takes_two else ""
        raise InputError(
            f"{quoted(key)} is no decision of {ruleset.game.title}. {suggest(key, names)} Name the function after its "
            f"decision, or say which it is: bluffsim.Strategy({next(iter(names), 'decision')}=function).{policy}"
        )


def memory_size(given: object, what: str) -> int:
    return 0 if given is None else parse_int_in_range(given, what, 0, MAX_MEMORY)


def memory_size_in(owner: ModuleType | type, name: str, bot: Bot) -> int:
    """A file or a class may have a `MEMORY_SIZE` of its own, which is no request if it never reads `view.memory`."""
    reads_memory = any("memory" in fn.program.own.names for fn in bot.decision_fns.values() if not fn.built_in)
    try:
        return memory_size(inspect.getattr_static(owner, "MEMORY_SIZE", None), f"In {quoted(name)}, MEMORY_SIZE")
    except InputError:
        if reads_memory:
            raise
        return 0
