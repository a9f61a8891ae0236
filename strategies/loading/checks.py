"""The second step of loading: rejects mistakes in a strategy that would otherwise give wrong figures without notice.

A misspelt decision, for example, would be made by the base strategy. `loader.py` calls `check`.
"""

import inspect
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache
from types import FunctionType, ModuleType
from typing import Any

from bluffsim.sim.compiler.program import Program
from bluffsim.sim.core.variants import Ruleset, games
from bluffsim.sim.engine.bot import DecisionFn
from bluffsim.sim.errors import InputError
from bluffsim.sim.user_code.functions import defined_functions, names_used, parameters_of
from bluffsim.sim.util.text import quoted, suggest
from bluffsim.strategies.loading.classes import as_function, closest_decision, methods_of
from bluffsim.strategies.loading.reading import Definition, decision_names, function_name, game_decisions


def check(definition: Definition, ruleset: Ruleset) -> dict[str, DecisionFn]:
    """Return a `DecisionFn` for each decision that the strategy itself makes. Raise `InputError` at a mistake."""
    for cls in definition.classes:
        _check_class(cls, definition.name, ruleset)
    if definition.module:
        _check_module(definition.module, definition.name, definition.decisions, ruleset)
    _check_decision_names(definition.decisions, ruleset)
    return {decision: _decision_fn(definition, decision) for decision in definition.decisions}


def _check_class(cls: type, name: str, ruleset: Ruleset) -> None:
    methods, decisions = methods_of(cls), decision_names(ruleset)
    missing = [decision for decision in decisions if decision not in methods]
    _check_spelling(methods.keys() - names_used(methods) - set(decisions), missing, name)
    if missing == decisions:
        _check_game(methods, name, ruleset)
        raise InputError(f"The class {cls.__name__} makes no decision. Give it a method of: {', '.join(decisions)}.")


def _check_module(module: ModuleType, name: str, decisions: Mapping[str, Any], ruleset: Ruleset) -> None:
    variables, functions = vars(module), defined_functions(module)
    if not decisions:
        _check_game(variables, name, ruleset)
    methods = (methods_of(value) for value in decisions.values() if isinstance(value, type))
    used = names_used(functions).union(*map(names_used, methods))
    missing = [decision for decision in decision_names(ruleset) if decision not in decisions]
    _check_spelling(functions.keys() - used - set(map(function_name, decisions)), missing, name)
    for key in variables.keys() - used - {"BASE"}:
        if key.lower() == "base" and isinstance(variables[key], str):
            raise InputError(f"In {quoted(name)}, '{key}' does nothing. Did you mean 'BASE'?")
    if not decisions and "BASE" not in variables:
        names = ", ".join(map(function_name, missing))
        other = "join a rule file to the variant, with +" if "Table" in variables else "name the variant that it is for"
        advice = f"Define one of: {names}. Or {other}."
        raise InputError(f"The strategy {quoted(name)} makes no decision of {ruleset.game.title}. {advice}")


def _check_spelling(uncalled: Iterable[str], missing: Sequence[str], name: str) -> None:
    """Raise if a function that nothing calls is named nearly as a missing decision is."""
    for key in sorted(uncalled):
        if close := closest_decision(key, missing):
            raise InputError(
                f"In {quoted(name)}, {key}() is no decision, and nothing calls it. Did you mean '{close}'?"
            )


def _check_game(defined: Collection[str], name: str, ruleset: Ruleset) -> None:
    """Raise if a strategy that makes none of this game's decisions defines one of another game's."""
    for other in () if ruleset.game.is_file else games().values():  # it may be for another file, with the same names
        if other is not ruleset.game and any(decision in defined for decision in game_decisions(other)):
            raise InputError(
                f"The strategy {quoted(name)} plays {other.title}, but this variant is {ruleset.game.title}."
            )


def _check_decision_names(decisions: Mapping[str, Any], ruleset: Ruleset) -> None:
    """Raise if a function that was given in Python is not named after a decision."""
    names = decision_names(ruleset)
    for key in decisions.keys() - names:
        for other in games().values():
            if key in game_decisions(other):
                raise InputError(f"{key}() is a decision of {other.title}, but this variant is {ruleset.game.title}.")
        takes_two = getattr(getattr(decisions[key], "__code__", None), "co_argcount", 0) == 2
        hint = " One of observations and masks goes in bluffsim.rl.Policy(function)." if takes_two else ""
        raise InputError(
            f"{quoted(key)} is no decision of {ruleset.game.title}. {suggest(key, names)} Name the function after its "
            f"decision, or say which it is: bluffsim.Strategy({next(iter(names), 'decision')}=function).{hint}"
        )


def _decision_fn(definition: Definition, decision: str) -> DecisionFn:
    """Wrap the function or method that makes a decision. Raise unless it takes the view, and then only parameters."""
    name, value = definition.name, definition.decisions[decision]
    if isinstance(value, type) and decision in methods_of(value):
        function, parameters = as_function(value, decision, name)
        return DecisionFn(Program(function), parameters, name, is_method=True)
    if not isinstance(getattr(value, "py_func", value), FunctionType):
        hint = " Give its class, which is made afresh for each seat and game." if inspect.ismethod(value) else ""
        raise InputError(f"In {quoted(name)}, {decision} must be a plain function of the view.{hint}")
    program = _built_in_program(value) if definition.built_in else Program(value)
    return DecisionFn(program, parameters_of(program.function, name), name, built_in=definition.built_in)


@cache
def _built_in_program(function: Callable[..., Any]) -> Program:
    return Program(function)
