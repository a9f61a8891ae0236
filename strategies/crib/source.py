"""Turns a crib sheet into Python, in two ways that play the same games.

`strategy_file` writes the file that a user reads. `Interpreter` is one strategy that takes any sheet as its parameters,
so that a search can play thousands of sheets and compile only once.
"""

import ast
import inspect
import linecache
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from importlib import import_module
from textwrap import wrap
from types import FunctionType
from typing import Any

from bluffsim.sim.compiler.cache import digest
from bluffsim.sim.core.game import Game
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.util.text import printable
from bluffsim.strategies.crib.rules import (
    ALWAYS,
    COMPARISONS,
    MAX_CONDITIONS,
    MAX_RULES,
    Rule,
    Sheet,
    Vocabulary,
    last_resort,
)
from bluffsim.strategies.loading.loader import load
from bluffsim.strategies.loading.reading import function_name
from bluffsim.strategies.loading.strategy_like import Strategy

NAME = "the crib sheet"
_WIDTH = 120
_SIGNATURE = "# Written by `bluffsim explain`, which replaces this file only while it is unedited: {}\n"
_SIXTIETHS, _FIELD_BITS = 60, 12  # a rule is packed in one number: its chance, its move, and a field for each condition

_INTERPRETER = """
def {function}(view, {parameters}):
    for rule, limits in ({rules}):
        if rule == 0:
            break
        sixtieths, move, place, conditions, applies = rule & 63, rule >> 6 & 127, rule >> 13 & 15, rule >> 17, True
        for limit in limits:
            if conditions == 0 or not applies:
                break
            comparison, index = conditions & 3, conditions >> 2 & 1023
            applies = _has_{name}(view, index)
            if applies:
                value = _count_{name}(view, index)
                applies = value <= limit if comparison == 1 else value >= limit if comparison == 2 else value == limit
            conditions >>= 12
        if applies and _can_{name}(view, move) and (sixtieths == 60 or {chance}):
            return _move_{name}(view, move)
    return {last_resort}
"""


def strategy_file(game: Game, sheet: Sheet, about: str) -> str:
    """Return the text of a strategy file that follows the sheet. `about` says whose play it describes."""
    functions, number = [], 0
    for vocabulary, rules in sheet.items():
        lines = [f"def {function_name(vocabulary.decision)}(view: View):"]
        for place, rule in enumerate(rules):
            lines += _comment(f"{(number := number + 1)}. {rule.sentence(place == 0)}", "    ")
            lines += _statement([*_tests(vocabulary, rule, place)], rule.move.code)
        if sentence := last_resort(vocabulary, rules):
            lines += [*_comment(sentence, "    "), f"    return {vocabulary.moves[-1].code}"]
        functions.append("\n".join(lines))
    top = "\n".join(
        ['"""Follows a crib sheet: at each decision, the first rule that applies."""', "", *_comment(about)]
    )
    text = f"{top}\n\n{_module(game, functions)}\n\n"
    return text + _SIGNATURE.format(digest(text)[:8])


def is_unedited(text: str) -> bool:
    """Return whether this is the text of a file just as `strategy_file` wrote it."""
    body, mark, _ = text.replace("\r\n", "\n").rpartition(_SIGNATURE.partition("{")[0])
    return bool(mark) and text.replace("\r\n", "\n") == body + _SIGNATURE.format(digest(body)[:8])


def _comment(text: str, indent: str = "") -> list[str]:
    return wrap(printable(text), _WIDTH, initial_indent=f"{indent}# ", subsequent_indent=f"{indent}# ")


def _statement(tests: Sequence[str], answer: str) -> list[str]:
    """Return the lines that return an answer if all the tests pass."""
    if not tests:
        return [f"    return {answer}"]
    if len(head := f"    if {' and '.join(tests)}:") > _WIDTH:
        head = "    if (\n        {}\n    ):".format("\n        and ".join(tests))
    return [head, f"        return {answer}"]


def _tests(vocabulary: Vocabulary, rule: Rule, place: int) -> Iterable[str]:
    tests = [count.needs for count, _, _ in rule.conditions]
    tests += [count.test(comparison, limit) for count, comparison, limit in rule.conditions]
    chance = f"{rule.chance.numerator} / {rule.chance.denominator}"
    mixed = "" if rule.chance == ALWAYS else vocabulary.chance.format(chance=chance, place=place)
    return dict.fromkeys(filter(None, [*tests, rule.move.needs, mixed]))


def _module(game: Game, functions: Sequence[str]) -> str:
    """Return these functions with the import and the helpers that they need."""
    parts = [*functions, *(_helpers(game)[name] for name in helpers_in(game, "\n".join(functions)))]
    public = import_module("bluffsim.game" if game.is_file else f"bluffsim.{game.name}")
    used = _names_in("\n".join(parts)) | {"View"}
    imports = f"from {public.__name__} import {', '.join(name for name in public.__all__ if name in used)}"
    return "\n\n\n".join([imports, *parts])


def helpers_in(game: Game, code: str) -> list[str]:
    """Return the names of the game's helpers that some code calls, even through others."""
    helpers, waiting, found = _helpers(game), [code], set[str]()
    while waiting:
        new = _names_in(waiting.pop()) & helpers.keys() - found
        found |= new
        waiting += [helpers[name] for name in new]
    return [name for name in helpers if name in found]


def _names_in(code: str) -> set[str]:
    return {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}


def _helpers(game: Game) -> dict[str, str]:
    """Return the source of each function that the game's vocabulary may call."""
    return {} if game.is_file else _helpers_of(game.package)


@cache
def _helpers_of(package: str) -> dict[str, str]:
    module = import_module(f"bluffsim.strategies.{package}.helpers.rules_of_thumb")
    functions = (value for value in vars(module).values() if isinstance(value, FunctionType))
    return {fn.__name__: inspect.getsource(fn).rstrip() for fn in functions if fn.__module__ == module.__name__}


def _run(source: str) -> dict[str, Any]:
    """Run generated code, and keep its lines where the compiler looks for them."""
    file, scope = f"<crib sheet {digest(source)}>", {"__name__": "crib_sheet"}
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    exec(compile(source, file, "exec", dont_inherit=True), scope)
    return scope


def bot_of(source: str, ruleset: Ruleset, vocabularies: Iterable[Vocabulary]) -> Bot:
    """Load generated code as a user's strategy is loaded."""
    scope, strategy = _run(source), Strategy(name=NAME)
    strategy.decisions = {each.decision: scope[function_name(each.decision)] for each in vocabularies}
    return load(strategy, ruleset)


def evaluator_of(game: Game, vocabulary: Vocabulary) -> Callable[[Any], tuple[list[float], list[Sequence[Any]]]]:
    """Return a function from a hashable view to each count's value or NaN, and each move's equally likely answers."""
    moves = (f"({move.among or f'[{move.code}]'}) if {move.needs or True} else []" for move in vocabulary.moves)
    counts = (f"({count.code}) if {count.needs or True} else float('nan')" for count in vocabulary.counts)
    scope = _run(_module(game, [f"def evaluate(view):\n    return [{', '.join(counts)}], [{', '.join(moves)}]"]))
    scope |= {name: lru_cache(scope[name]) for name in _helpers(game) if name in scope}  # many moves share their work
    function: Callable[[Any], tuple[list[float], list[Sequence[Any]]]] = scope["evaluate"]
    return function


class Interpreter:
    """One strategy that can follow any sheet in some vocabularies."""

    def __init__(self, ruleset: Ruleset, vocabularies: Sequence[Vocabulary]) -> None:
        functions = [function for vocabulary in vocabularies for function in _interpreter(vocabulary)]
        self._bot = bot_of(_module(ruleset.game, functions), ruleset, vocabularies)

    def bot(self, sheet: Sheet) -> Bot:
        fns = dict(self._bot.decision_fns)
        for vocabulary, rules in sheet.items():
            fn = fns[vocabulary.decision]
            values = [value for place, rule in enumerate(rules) for value in _packed(vocabulary, rule, place)]
            changed = [replace(each, value=value) for each, value in zip(fn.parameters, values, strict=False)]
            fns[vocabulary.decision] = replace(fn, parameters=(*changed, *fn.parameters[len(values) :]))
        return replace(self._bot, decision_fns=fns)


def _packed(vocabulary: Vocabulary, rule: Rule, place: int) -> list[float]:
    """Return the values of the parameters that stand for one rule."""
    conditions = 0
    for count, comparison, _ in reversed(rule.conditions):
        conditions = conditions << _FIELD_BITS | vocabulary.counts.index(count) << 2 | COMPARISONS.index(comparison) + 1
    packed = int(rule.chance * _SIXTIETHS) | vocabulary.moves.index(rule.move) << 6 | place << 13 | conditions << 17
    limits = [float(condition.limit) for condition in rule.conditions]
    return [packed, *limits, *[0.0] * (MAX_CONDITIONS - len(limits))]


def _interpreter(vocabulary: Vocabulary) -> Iterator[str]:
    name, places = vocabulary.decision, range(MAX_RULES)
    limits = [[f"limit_{place}_{index}" for index in range(MAX_CONDITIONS)] for place in places]
    yield _INTERPRETER.format(
        function=function_name(name),
        name=name,
        parameters=", ".join(f"rule_{place}=0, {'=0.0, '.join(limits[place])}=0.0" for place in places),
        rules=", ".join(f"(rule_{place}, ({', '.join(limits[place])}))" for place in places),
        chance=vocabulary.chance.format(chance="sixtieths / 60", place="place") or False,
        last_resort=vocabulary.moves[-1].code,
    )
    yield _switch(f"_count_{name}", [f"float({count.code})" for count in vocabulary.counts])
    yield _switch(f"_has_{name}", [f"bool({count.needs or True})" for count in vocabulary.counts])
    yield _switch(f"_can_{name}", [f"bool({move.needs or True})" for move in vocabulary.moves])
    yield _switch(f"_move_{name}", [move.code for move in vocabulary.moves])


def _switch(name: str, codes: Sequence[str]) -> str:
    """Return a function of a view and an index, which evaluates only the expression at that index."""
    indexes: dict[str, list[str]] = {}
    for index, code in enumerate(codes):
        indexes.setdefault(code, []).append(f"index == {index}")
    *cases, (last, _) = indexes.items()
    tests = "".join(f"    if {' or '.join(where)}:\n        return {code}\n" for code, where in cases)
    return f"def {name}(view, index):\n{tests}    return {last}"


def calls_any(code: str, names: Iterable[str]) -> bool:
    """Return whether an expression calls a function with one of these names."""
    return not set(re.findall(r"(?<![.\w])(\w+)\(", code)).isdisjoint(names)
