"""Reads a user's game file, or a game's function from Python, with every check that needs no compiling."""

import ast
import inspect
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from types import FunctionType
from typing import Any

from bluffsim.sim.compiler.cache import digest
from bluffsim.sim.compiler.desugar.source import definition
from bluffsim.sim.compiler.desugar.table_calls import name_argument, table_call
from bluffsim.sim.compiler.desugar.usage import has_star
from bluffsim.sim.compiler.program import Program
from bluffsim.sim.core.game import Game
from bluffsim.sim.core.game_file import GAME_FUNCTION, MAX_PLAYERS, game_of
from bluffsim.sim.core.house_rule import RULE_FILES_KEY, HouseRule
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.bot import DecisionFn
from bluffsim.sim.engine.choices.buffer import MAX_CHOICES, MAX_MEASURES
from bluffsim.sim.engine.pilot import names_in_play
from bluffsim.sim.errors import InputError
from bluffsim.sim.user_code.functions import parameters_of, with_user_code
from bluffsim.sim.util.output_guard import check_outputs
from bluffsim.sim.util.roles import GAME
from bluffsim.sim.util.text import quoted

_LONGEST_NAME = 60
_TAKEN_SETTINGS = ("players", "max_turns", RULE_FILES_KEY)


def load_game(name: str, function: object, variables: Mapping[str, Any], doc: str | None) -> tuple[Game, HouseRule]:
    """Return the game that a function plays. `variables` are those of its file, which may have `PLAYERS`."""
    if not isinstance(function, FunctionType):
        raise InputError(f"In {quoted(name)}, {GAME_FUNCTION} must be a plain function of the table.")
    program, settings = Program(function), parameters_of(function, name, ["the table"])
    for taken in (setting.name for setting in settings if setting.name in _TAKEN_SETTINGS):
        hint = "read it from table.players" if taken == "players" else "give it another name"
        raise InputError(f"In {quoted(name)}, the setting {quoted(taken)} is one that every game has: {hint}.")
    check_outputs(program.files)
    choices, measures, is_complete = names_in([program], name)
    file = HouseRule(
        name,
        summary=(doc or inspect.getdoc(function) or "").strip().partition("\n")[0].strip(),
        fingerprint=digest([(GAME_FUNCTION, program.fingerprint)]),
        steps=(GAME_FUNCTION,),
        keeps_counters=False,
        settings=settings,
        decision_fns=with_user_code({GAME_FUNCTION: DecisionFn(program, settings, name, role=GAME)}, name),
        choices=choices,
        measures=measures,
        players=_table_sizes(variables.get("PLAYERS", range(2, MAX_PLAYERS + 1)), name),
    )
    game = game_of(file)
    for players in () if is_complete else file.players:
        file = with_names_in_play(file, game, {"players": players})
    return game, file


def with_names_in_play(file: HouseRule, game: Game, settings: Mapping[str, object]) -> HouseRule:
    """Return a game file or a rule file with the choices and the measures that some trial games find, too."""
    choices, measures = map(tuple, names_in_play(Ruleset(file.name, game, game.rules.checked(settings, [file]))))
    check_names(choices, measures, file.name)
    return replace(file, choices=choices, measures=measures)


def is_game_function(function: object) -> bool:
    """Whether a function that was given from Python, and is no step of a rule, looks like a whole game."""
    is_plain = isinstance(function, FunctionType)
    return is_plain and (function.__name__ == GAME_FUNCTION or "ask" in Program(function).own.names)  # type: ignore[attr-defined, arg-type]


def names_in(programs: Iterable[Program], owner: str) -> tuple[tuple[str, ...], tuple[str, ...], bool]:
    """Return the names that some functions give to `table.ask` and to `table.measure`, in the order of their lines.

    The flag says whether all are written out. Any that is worked out as the game runs can only be found by playing.
    """
    found: dict[str, list[str | None]] = {"ask": [], "measure": []}
    trees: list[ast.AST] = []
    for helper in dict.fromkeys(helper for program in programs for helper in program.own.helpers):
        if (tree := definition(helper.__code__)) is None and found.keys() & set(helper.__code__.co_names):
            raise InputError(
                f"The source of {helper.__name__}() cannot be found, and its decisions are read from that. Put it in a "
                "file or a notebook."
            )
        trees.append(tree or ast.Pass())
        calls = (node for node in ast.walk(trees[-1]) if isinstance(node, ast.Call))
        for call in sorted(calls, key=lambda call: (call.lineno, call.col_offset)):
            if method_and_name := table_call(call):
                found[method_and_name[0]].append(method_and_name[1])
    for method, names in found.items():
        names += _names_passed_on(trees, method)
    choices, measures = (tuple(dict.fromkeys(name for name in names if name is not None)) for names in found.values())
    check_names(choices, measures, owner)
    return choices, measures, not any(None in names for names in found.values())


def _names_passed_on(trees: Sequence[ast.AST], method: str) -> list[str]:
    """Return the names that are written out in calls of helpers which pass them on to `ask`, or else to `measure`.

    Trial games would miss one that is rare, or that only comes up under other settings.
    """
    functions = [node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    calls = [(owner, node) for owner in functions for node in ast.walk(owner) if isinstance(node, ast.Call)]
    given = [(owner, name_argument(call)) for owner, call in calls if getattr(call.func, "attr", "") == method]
    followed, names = set[tuple[str, str]](), []
    for owner, argument in given:  # which grows, as each parameter is followed to the calls that fill it
        if isinstance(argument, ast.Constant) and isinstance(argument.value, str):
            names.append(argument)
        elif isinstance(argument, ast.Name) and (owner.name, argument.id) not in followed:
            followed.add((owner.name, argument.id))
            parameters = [each.arg for each in (*owner.args.posonlyargs, *owner.args.args)]
            for caller, call in calls:
                if getattr(call.func, "id", "") == owner.name and not has_star(call.args):
                    bound = dict(zip(parameters, call.args, strict=False))
                    bound |= {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg}
                    given.append((caller, bound.get(argument.id)))
    return [str(name.value) for name in sorted(names, key=lambda name: (name.lineno, name.col_offset))]


def check_names(choices: tuple[str, ...], measures: tuple[str, ...], owner: str) -> None:
    where = f"In {quoted(owner)},"
    for name in (name for name in choices if not name.isidentifier()):
        raise InputError(
            f"{where} the decision {quoted(name)} needs a name that a function can have, such as 'open_crate'."
        )
    for name in (name for name in measures if not 0 < len(name) <= _LONGEST_NAME or not name.isprintable()):
        raise InputError(f"{where} the measure {quoted(name)} needs a name of 1 to {_LONGEST_NAME} visible characters.")
    for noun, names, most in (("decisions", choices, MAX_CHOICES), ("measures", measures, MAX_MEASURES)):
        if len(names) > most:
            raise InputError(f"{where} there are {len(names)} {noun} with different names, and the most is {most}.")


def _table_sizes(given: Any, name: str) -> tuple[int, ...]:
    sizes = [given] if isinstance(given, Integral) else given
    is_listed = isinstance(sizes, range | list | tuple | set) and 0 < len(sizes) <= MAX_PLAYERS
    if not (is_listed and all(isinstance(size, Integral) and 2 <= int(size) <= MAX_PLAYERS for size in sizes)):
        raise InputError(
            f"In {quoted(name)}, PLAYERS cannot be {given!r}. Give the table sizes, from 2 to {MAX_PLAYERS}, as in "
            "range(2, 7) or [4, 6]."
        )
    return tuple(sorted(set(map(int, sizes))))
