"""Rewrites a call: by a recipe, by making an author's object, or by writing a helper out where it is given a lambda."""

import ast
import dataclasses
import inspect
from contextlib import suppress
from copy import deepcopy
from enum import EnumType, IntEnum
from functools import partial
from types import FunctionType, MethodType
from typing import Any, cast

import numpy as np

from bluffsim.sim.compiler.desugar.builtin_macros import MACROS, METHOD_MACROS, Macro, as_dict
from bluffsim.sim.compiler.desugar.closures import ClosureInliner
from bluffsim.sim.compiler.desugar.names import UNKNOWN
from bluffsim.sim.compiler.desugar.numeric_macros import NUMPYS_TYPES
from bluffsim.sim.compiler.desugar.runtime import class_types, polyfills
from bluffsim.sim.compiler.desugar.usage import N, has_star
from bluffsim.sim.compiler.inspection.dependencies import uncached
from bluffsim.sim.compiler.inspection.objects import is_mapping, is_named_tuple, members_of

PRINTS = "print() and breakpoint() need plain Python"
_NO_LISTS_IN_A_DICT = (
    "a dict that is filled as it plays cannot hold lists: count with a Counter, or index a list of lists"
)


class CallRewriter(ClosureInliner):
    def __init__(self, *given: Any) -> None:
        super().__init__(*given)
        self.dicts: set[str] = set()  # the variables that start as an empty dict

    def operands(self, node: N) -> N:
        """Rewrites each of its parts, in Python's order."""
        raise NotImplementedError

    def call(self, node: ast.Call) -> ast.expr:
        callee = uncached(self.value_of(node.func))
        if callee is print or callee is breakpoint:
            return self.refuse(f"{PRINTS}: take it out, or put it under 'if DEBUG:' with DEBUG = False")
        node.keywords = [each for keyword in node.keywords for each in self._spread(keyword)]
        if getattr(node.func, "attr", "") == "astype" or getattr(callee, "__module__", "") == "numpy":
            node.args = [self._as_dtype(each) for each in node.args]
            node.keywords = [self.placed(ast.keyword(each.arg, self._as_dtype(each.value))) for each in node.keywords]
        for keyword in node.keywords:  # numba knows a stable sort only by its other name
            if (
                keyword.arg == "kind"
                and "argsort" in ast.unparse(node.func)
                and self.value_of(keyword.value) == "stable"
            ):
                keyword.value = self.code("'mergesort'")
        if isinstance(callee, partial):
            return self._completed(callee, node)
        if isinstance(callee, MethodType) and self.constants.frozen.follows(callee.__func__):
            node.args.insert(0, self.code("None"))  # for its class, which is built into its copy
        elif not has_star([*node.args, *node.keywords]) and (found := self._special(callee, node)):
            return found
        if isinstance(callee, np.ufunc) and any(issubclass(cls, IntEnum) for cls in self.constants.frozen.classes):
            node.args = [self._as_number(each) for each in node.args]
        if self.is_lazy(node) and callee not in (map, filter, enumerate, reversed) and not self.returned_by(node):
            return self.refuse(f"{ast.unparse(node.func)}(...) must be looped over at once: put list(...) round it")
        return self.operands(node)

    def _special(self, callee: Any, node: ast.Call) -> ast.expr | None:
        function, given, named = node.func, node.args, {each.arg or "": each.value for each in node.keywords}
        if closure := self.closure(function):
            return cast(ast.expr, self.write_call(closure, given, named))
        if macro := next((macro for known, macro in MACROS.items() if known is callee), None):
            return self._follow(macro, given, named)
        if getattr(callee, "__qualname__", "") == "dict.fromkeys" and len(given) == 2:
            keys, first = self.stream(given[0]), self.hold(self.value(given[1]))
            return as_dict(self, lambda: self.tuple_of([keys(), first]))
        if callee is dataclasses.replace and len(given) == 1:
            return self._replace(given[0], named)
        if isinstance(callee, EnumType) and len(given) == 1:
            by_value = self.built({each.value: each for each in cast(Any, callee).__members__.values()})
            return self.code("members[value]", members=by_value, value=self.value(given[0]))
        if isinstance(callee, type) and (is_named_tuple(callee) or self.constants.frozen.follows(callee)):
            return None if issubclass(callee, BaseException) else self._make(callee, given, named)
        if isinstance(callee, FunctionType) and any(map(self.cannot_be_passed, [*given, *named.values()])):
            return cast(ast.expr | None, self.write_helper(callee, given, named))
        if isinstance(function, ast.Attribute) and callee is UNKNOWN:
            return self._method(function.value, function.attr, given, named)
        if isinstance(function, ast.Subscript) and callee is UNKNOWN and (found := self._one_of(function, node)):
            return found
        is_ours = isinstance(function, ast.Name) and function.id in self.globals
        if (callee is UNKNOWN or self.needs_building(callee)) and not is_ours and self._is_a_method("__call__"):
            return self._authors_method(function, "__call__", given, named)
        return None

    def _is_a_method(self, name: str) -> bool:
        return any(name in members_of(cls) for cls in self.constants.frozen.classes)

    def _follow(self, macro: Macro, given: list[ast.expr], named: dict[str, ast.expr]) -> ast.expr | None:
        try:
            inspect.signature(macro).bind(self, *given, **named)
        except TypeError:
            return None
        return macro(self, *given, **named)

    def _method(self, owner: ast.expr, name: str, given: list[ast.expr], named: dict[str, ast.expr]) -> ast.expr | None:
        if name == "_replace" and not given:
            return self._replace(owner, named)
        if name == "copy" and not given and type(self.value_of(owner)) is dict:
            return self._follow(MACROS[dict], [owner], named)
        if name == "setdefault" and len(given) == 2 and isinstance(given[1], ast.List):
            return self.refuse(_NO_LISTS_IN_A_DICT)
        if name == "setdefault" and len(given) == 2 and isinstance(owner, ast.Name) and owner.id in self.dicts:
            key, first = (self.hold(self.value(each)) for each in given)
            self.emit("if key not in table: table[key] = first", table=owner, key=key, first=first)
            return self.hold(self.code("table[key]", table=owner, key=key))
        if name == "get" and len(given) in (1, 2):
            table, key, default = self.value_of(owner), self.value_of(given[0]), [*given, self.code("None")][1]
            if is_mapping(table) and isinstance(key, str):  # so that its values may be of any types
                fallback = self.hold(self.value(default))
                return self.constant(table[key], f"{ast.unparse(owner)}[{key!r}]") if key in table else fallback
            if is_mapping(table) and (found := self._get_a_table(table, given[0], default)):
                return found
            if isinstance(owner, ast.Name) and owner.id in self.dicts:  # numba's needs the type of the values first
                key, fallback = self.hold(self.value(given[0])), self.hold(self.value(default))
                return self.code("table[key] if key in table else fallback", table=owner, key=key, fallback=fallback)
        if self._is_a_method(name):
            return self._authors_method(owner, name, given, named)
        return self._follow(METHOD_MACROS[name], [owner, *given], named) if name in METHOD_MACROS else None

    def _get_a_table(self, table: Any, key: ast.expr, default: ast.expr) -> ast.expr | None:
        """In `TABLE.get(key, [])`, the default is built with the table's own values, so that all have one type."""
        fallback = self.value_of(default)
        with suppress(ValueError, TypeError):
            fallback = ast.literal_eval(default)
        choices = [*(table[each] for each in table), fallback]
        if type(fallback) not in (list, tuple, dict) or not table or not self.constants.is_usable(choices):
            return None
        places = self.built({each: place for place, each in enumerate(table)})
        return self.code(
            "choices[places.get(key, -1)]", choices=self.built(choices), places=places, key=self.value(key)
        )

    def _authors_method(
        self, owner: ast.expr, name: str, given: list[ast.expr], named: dict[str, ast.expr]
    ) -> ast.expr:
        """It is called as a plain function. What is none of the author's objects may have a method of that name too."""
        places, method = [f"given__{place}" for place in range(len(given))], "" if name == "__call__" else f".{name}"
        takes, passes = ", ".join([*places, *named]), ", ".join([*places, *(f"{each}={each}" for each in named)])
        text = "\n" * (self.at.lineno - 1) + f"lambda thing__0, {takes}: thing__0{method}({passes})"  # of names alone
        finder = self.constants.method_finder(name, eval(compile(text, self.file, "eval"), self.globals))
        owner = self.hold(self.value(owner))
        return self.operands(self.call_of(self.code("find(owner)", find=finder, owner=owner), owner, *given, **named))

    def _spread(self, keyword: ast.keyword) -> list[ast.keyword]:
        """`**SETTINGS`."""
        if keyword.arg or not is_mapping(table := self.value_of(keyword.value)):
            return [keyword]
        return [self.placed(ast.keyword(name, self.as_global(table[name]))) for name in table]

    def _as_dtype(self, node: ast.expr) -> ast.expr:
        kind = self.value_of(node)
        return self.as_global(NUMPYS_TYPES[kind]) if isinstance(kind, type) and kind in NUMPYS_TYPES else node

    def _as_number(self, node: ast.expr) -> ast.expr:
        return node if has_star([node]) else self.code("plain(given)", plain=polyfills.plain, given=node)

    def _completed(self, begun: "partial[Any]", node: ast.Call) -> ast.expr:
        later = {each.arg for each in node.keywords}
        named = {name: self.as_global(thing) for name, thing in begun.keywords.items() if name not in later}
        call = self.call_of(self.as_global(begun.func), *map(self.as_global, begun.args), *node.args, **named)
        call.keywords += node.keywords
        return self.call(call)

    def _one_of(self, chosen: ast.Subscript, node: ast.Call) -> ast.expr | None:
        """`HANDLERS[key](view)`, as a chain of `if`s."""
        table = self.value_of(chosen.value)
        if not is_mapping(table) and type(table) not in (list, tuple):
            return None
        functions = [table[key] for key in table] if is_mapping(table) else list(table)
        if self.constants.is_usable(functions):  # objects, which can be looked up
            return None
        places = dict(zip(table, range(len(table)), strict=True)) if is_mapping(table) else list(range(len(table)))
        place = self.variable(self.code("places[key]", places=self.built(places), key=self.value(chosen.slice)))
        result = self.new()
        with self.block(self.out):
            for number, function in enumerate(functions):
                branch, call = self.branch(self.code(f"place == {number}", place=place)), deepcopy(node)
                call.func = self.as_global(function)
                with self.block(branch.body):
                    self.emit("result = call", result=result, call=self.value(call))
                self.out = branch.orelse
            self.emit("raise KeyError")
        return result

    def _make(self, cls: type, given: list[ast.expr], named: dict[str, ast.expr]) -> ast.expr:
        class_info, written = self.constants.class_info(cls), members_of(cls)
        is_record = is_named_tuple(cls) or dataclasses.is_dataclass(cls)
        if not (class_info and is_record) or written.keys() & {"__init__", "__new__"}:
            remedy = "make it at the top of the file, or make the class a plain dataclass or named tuple"
            return self.refuse(f"compiled code cannot make a {cls.__name__}: {remedy}")
        given = [self.hold(self.value(each)) for each in given]
        named = {name: self.hold(self.value(each)) for name, each in named.items()}
        try:
            fields = inspect.signature(cls).bind(*given, **named).arguments
        except TypeError as error:
            return self.refuse(f"a call is wrong: {error}")
        defaults = _defaults(cls)
        for name in (name for name in defaults if name not in fields and defaults[name] is dataclasses.MISSING):
            return self.refuse(f"compiled code cannot work out a {cls.__name__}'s '{name}': pass it in")
        parts = self.tuple_of(fields.get(name) or self.constant(default, name) for name, default in defaults.items())
        made = self.hold(
            self.code("make(parts)", make=class_types.constructor(class_info, list(defaults)), parts=parts)
        )
        if "__post_init__" in written:
            self.hold(self._authors_method(made, "__post_init__", [], {}))
        return made

    def _replace(self, old: ast.expr, named: dict[str, ast.expr]) -> ast.expr:
        return self.operands(
            self.call_of(self.refer(class_types.replacer(list(named))), old, self.tuple_of(named.values()))
        )


def _defaults(cls: Any) -> dict[str, Any]:
    if dataclasses.is_dataclass(cls):
        return {field.name: field.default for field in dataclasses.fields(cls)}
    return {name: cls._field_defaults.get(name, dataclasses.MISSING) for name in cls._fields}
