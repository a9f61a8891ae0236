"""Loads a rule file, a module or some functions as a `HouseRule`, with every check that needs no compiling.

`variant_loader.py` calls it. A game file is passed on to `game_loader.py`.
"""

import ast
import inspect
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from bluffsim.sim.compiler.cache import digest
from bluffsim.sim.compiler.desugar.source import definition
from bluffsim.sim.compiler.inspection.dependencies import undecorated
from bluffsim.sim.compiler.program import Program, arguments_of
from bluffsim.sim.core.game import Game
from bluffsim.sim.core.game_file import GAME_FUNCTION
from bluffsim.sim.core.house_rule import RULE_FILES_KEY, HouseRule
from bluffsim.sim.core.parameter import Parameter
from bluffsim.sim.core.variants import games
from bluffsim.sim.engine.batch.game_kernels import GameKernels
from bluffsim.sim.engine.bot import DecisionFn
from bluffsim.sim.engine.hooks.dispatch import Hooks
from bluffsim.sim.errors import InputError
from bluffsim.sim.user_code.functions import defined_functions, names_used, parameters_of, with_user_code
from bluffsim.sim.user_code.game_loader import check_names, is_game_function, load_game, names_in, with_names_in_play
from bluffsim.sim.user_code.importing import run_file
from bluffsim.sim.util.output_guard import check_outputs
from bluffsim.sim.util.roles import RULE
from bluffsim.sim.util.text import quoted, suggest

Functions = Mapping[str, Any]


def load_rule(source: str | ModuleType | Sequence[Callable[..., Any]], game: Game | None) -> tuple[Game, HouseRule]:
    """Return a rule and the game that it is for. `game` is that of the variant which it joins, if there is one."""
    if isinstance(source, str):
        return _from_module(run_file(source, RULE), Path(source).name, game)
    if isinstance(source, ModuleType):
        return _from_module(source, source.__name__.rpartition(".")[2], game)
    if len(source) == 1 and is_game_function(only := undecorated(source[0])) and not _is_step(only.__name__):
        return load_game(only.__name__, only, only.__globals__, None)
    functions = {getattr(function, "__name__", type(function).__name__): undecorated(function) for function in source}
    name = "+".join(functions)
    if len(functions) < len(source):
        raise InputError(f"In {quoted(name)}, two functions have one name. A rule takes each step once.")
    for key, function in functions.items():
        _check_plain(name, key, function)
    tables = [first.annotation for function in functions.values() for first in arguments_of(function)[:1]]
    game = _game_of(name, functions, tables, game)
    for key in functions.keys() - Hooks.of(game).names:
        raise _no_step(name, key, functions[key], game)
    return game, _assemble(name, next(filter(None, map(inspect.getdoc, source)), ""), functions, game)


def _from_module(module: ModuleType, name: str, game: Game | None) -> tuple[Game, HouseRule]:
    variables, own = vars(module), defined_functions(module)
    is_for_a_game = str(getattr(variables.get("Table"), "__module__", "")).endswith(".scripted.table")
    if is_for_a_game and GAME_FUNCTION not in variables:
        raise InputError(f"The game file {quoted(name)} needs a function `def {GAME_FUNCTION}(table)`.")
    if is_for_a_game or (callable(variables.get(GAME_FUNCTION)) and not any(map(_is_step, own))):
        return load_game(name, undecorated(variables[GAME_FUNCTION]), variables, inspect.getdoc(module))
    game = _game_of(name, own, [variables.get("Table")], game)
    names, used = Hooks.of(game).names, names_used(own)
    functions = {step: undecorated(variables[step]) for step in names if step in variables}
    # A function that nothing calls was meant as a step, and leaving it out would change the game in silence.
    for key in [key for key in own if key not in (*names, *used, "main") and not key.startswith(("_", "test_"))]:
        raise _no_step(name, key, own[key], game)
    if not functions:
        raise InputError(f"The rule {quoted(name)} has no step. Define one of: {', '.join(names)}.")
    for key, function in functions.items():
        _check_plain(name, key, function)
    docs = map(inspect.getdoc, [module, *functions.values()])
    return game, _assemble(name, next(filter(None, docs), ""), functions, game)


def _is_step(name: str) -> bool:
    return any(name in Hooks.of(game).names for game in games().values())


def _check_plain(name: str, key: str, function: object) -> None:
    if not isinstance(function, FunctionType):
        raise InputError(f"In {quoted(name)}, {key} must be a plain function of the table. Give it another name.")


def _game_of(name: str, functions: Functions, tables: Sequence[object], joined: Game | None) -> Game:
    """Return a rule's game: that of the `Table` which it uses, or else of its variant, or else of its steps' names."""
    packages = {str(getattr(candidate, "__module__", "")).rpartition(".")[0] for candidate in tables}
    stated = [game for game in games().values() if f"bluffsim.sim.games.{game.name}" in packages]
    if joined and joined.is_file:
        raise InputError(f"The rule {quoted(name)} cannot be joined to a game file. Give the game a setting instead.")
    if stated and joined and joined not in stated:
        raise InputError(f"The rule {quoted(name)} is for {stated[0].title}, but this variant is {joined.title}.")
    if game := joined or next(iter(stated), None):
        return game
    fitting = {candidate.name: len(functions.keys() & Hooks.of(candidate).names) for candidate in games().values()}
    if list(fitting.values()).count(max(fitting.values())) > 1:
        raise InputError(f"The rule {quoted(name)} does not say which game it is for. Join it to a variant with +.")
    return games()[max(fitting, key=fitting.__getitem__)]


def _no_step(name: str, key: str, function: FunctionType, game: Game) -> InputError:
    advice = f"{suggest(key, Hooks.of(game).names)} A helper that nothing calls needs a name that starts with _."
    if key in (decision.name for decision in GameKernels.of(game).decisions):
        advice = "It is a player's decision: a strategy goes with --strategy."
    for other in games().values():
        if other is not game and key in Hooks.of(other).names:
            advice = f"It is one of {other.title}."
    return InputError(f"In {quoted(name)}, {key}() is no step of {game.title}. {advice}{_place(function)}")


def _place(function: FunctionType) -> str:
    return f"\n  {function.__code__.co_filename}, line {function.__code__.co_firstlineno}"


def _assemble(name: str, doc: str, functions: Functions, game: Game) -> HouseRule:
    fns, settings = {}, dict[str, Parameter]()
    for step in Hooks.of(game).steps:
        if function := functions.get(step.name):
            program = Program(function)
            parameters = parameters_of(function, name, ["the table", "a seat"] if step.by_seat else ["the table"])
            fns[step.name] = DecisionFn(program, parameters, name, role=RULE)
            for parameter in parameters:
                where = f"In {quoted(name)}, the setting {quoted(parameter.name)}"
                if parameter.name in (*game.rules.model_fields, RULE_FILES_KEY):
                    raise InputError(f"{where} is one that {game.title} has. Give it another name.{_place(function)}")
                if settings.setdefault(parameter.name, parameter) != parameter:
                    raise InputError(f"{where} has two defaults or ranges. Make them one.{_place(function)}")
    check_outputs(file for fn in fns.values() for file in fn.program.files)
    choices, measures, is_complete = names_in((fn.program for fn in fns.values()), name)
    rule = HouseRule(
        name,
        summary=doc.strip().partition("\n")[0].strip() or "A house rule",
        fingerprint=digest([(step, fn.program.fingerprint) for step, fn in fns.items()]),
        steps=tuple(fns),
        keeps_counters=any("counters" in fn.program.own.names for fn in fns.values()),
        settings=tuple(settings.values()),
        decision_fns=with_user_code(fns, name),
        choices=choices,
        measures=measures,
        shows_cards=any(_calls_show(helper) for fn in fns.values() for helper in fn.program.own.helpers),
    )
    rule = rule if is_complete else with_names_in_play(rule, game, {})
    for taken in (decision.name for decision in GameKernels.of(game).decisions if decision.name in rule.choices):
        raise InputError(
            f"In {quoted(name)}, the choice {quoted(taken)} has the name of a decision that {game.title} has. Give it "
            "another name."
        )
    return rule


def _calls_show(function: FunctionType) -> bool:
    """Return whether a function may call `table.show`, and not just something else of that name."""
    if (tree := definition(function.__code__)) is None:
        return "show" in function.__code__.co_names
    calls = (node for node in ast.walk(tree) if isinstance(node, ast.Call))
    return any(getattr(call.func, "attr", "") == "show" and (call.args or call.keywords) for call in calls)


def check_together(game: Game, rules: Sequence[HouseRule]) -> None:
    """Raise `InputError` if two rule files replace the same step. Any number may act between steps, in order."""
    for step in () if game.is_file else Hooks.of(game).steps:
        fns = [rule.decision_fns[step.name] for rule in rules if step.name in rule.decision_fns]
        if len(fns) > 1 and not step.acts:
            raise InputError(
                f"{quoted(fns[0].owner)} and {quoted(fns[1].owner)} both replace {step.name}(). Choose one, or "
                f"write one function that does both.{_place(fns[0].program.function)}"
                f"{_place(fns[1].program.function)}"
            )
    choices = tuple(dict.fromkeys(name for rule in rules for name in rule.choices))
    measures = tuple(dict.fromkeys(name for rule in rules for name in rule.measures))
    check_names(choices, measures, "+".join(rule.name for rule in rules))
