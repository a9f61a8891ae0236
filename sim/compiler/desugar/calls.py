"""The layer of the rewriter that rewrites calls: it expands macros, builds a user's objects and inlines helpers."""

import ast
import dataclasses
import inspect
import random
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
_RANDOM_SOURCES = (random.Random, np.random.RandomState, np.random.Generator)


class CallRewriter(ClosureInliner):
    def operands(self, node: N) -> N:
        """Rewrite the operands of a node, in the order in which Python evaluates them."""
        raise NotImplementedError

    def call(self, node: ast.Call) -> ast.expr:
        callee = uncached(self.value_of(node.func))
        if callee is print or callee is breakpoint:
            return self.refuse(f"{PRINTS}: take it out, or put it under 'if DEBUG:' with DEBUG = False")
        owner = self.value_of(node.func.value) if isinstance(node.func, ast.Attribute) else None
        if owner is np.random or isinstance(getattr(callee, "__self__", owner), _RANDOM_SOURCES):
            return self.refuse(f"compiled code cannot use {ast.unparse(node.func)}(): for random numbers, use {{dice}}")
        node.keywords = [argument for keyword in node.keywords for argument in self._spread(keyword)]
        if getattr(node.func, "attr", "") == "astype" or getattr(callee, "__module__", "") == "numpy":
            node.args = [self._as_dtype(argument) for argument in node.args]
            node.keywords = [
                self.placed(ast.keyword(argument.arg, self._as_dtype(argument.value))) for argument in node.keywords
            ]
        for keyword in node.keywords:  # numba knows a stable sort only by its other name
            if (
                keyword.arg == "kind"
                and "argsort" in ast.unparse(node.func)
                and self.value_of(keyword.value) == "stable"
            ):
                keyword.value = self.code("'mergesort'")
        if isinstance(callee, partial):
            return self._partial_call(callee, node)
        if isinstance(callee, MethodType) and self.constants.frozen.follows(callee.__func__):
            node.args.insert(0, self.code("None"))  # for its class, which is built into its copy
        elif not has_star([*node.args, *node.keywords]) and (expanded := self._special(callee, node)):
            return expanded
        if isinstance(callee, np.ufunc) and any(issubclass(cls, IntEnum) for cls in self.constants.frozen.classes):
            node.args = [self._as_number(argument) for argument in node.args]
        if self.is_lazy(node) and callee not in (map, filter, enumerate, reversed) and not self.returned_by(node):
            return self.refuse(f"{ast.unparse(node.func)}(...) must be looped over at once: put list(...) round it")
        return self.operands(node)

    def _special(self, callee: Any, node: ast.Call) -> ast.expr | None:
        """Return the expansion of a call that numba cannot compile as it stands, or None for any other call."""
        function, args, kwargs = node.func, node.args, {part.arg or "": part.value for part in node.keywords}
        if closure := self.closure(function):
            return cast(ast.expr, self.inline_call(closure, args, kwargs))
        if macro := next((macro for known, macro in MACROS.items() if known is callee), None):
            return self._expand(macro, args, kwargs)
        if getattr(callee, "__qualname__", "") == "dict.fromkeys" and len(args) in (1, 2):
            keys, first = self.generator(args[0]), self.hold(self.value([*args, self.code("None")][1]))
            return as_dict(self, lambda: self.tuple_of([keys(), first]))
        if callee is dataclasses.replace and len(args) == 1:
            return self._replace(args[0], kwargs)
        if isinstance(callee, EnumType) and len(args) == 1:
            by_value = self.built({part.value: part for part in cast(Any, callee).__members__.values()})
            return self.code("members[value]", members=by_value, value=self.value(args[0]))
        if isinstance(callee, type) and (is_named_tuple(callee) or self.constants.frozen.follows(callee)):
            return None if issubclass(callee, BaseException) else self._construct(callee, args, kwargs)
        if isinstance(callee, FunctionType) and any(map(self.cannot_be_passed, [*args, *kwargs.values()])):
            return cast(ast.expr | None, self.inline_helper(callee, args, kwargs))
        if isinstance(function, ast.Attribute) and callee is UNKNOWN:
            return self._method(function.value, function.attr, args, kwargs)
        if (
            isinstance(function, ast.Subscript)
            and callee is UNKNOWN
            and (expanded := self._dispatched_call(function, node))
        ):
            return expanded
        is_ours = isinstance(function, ast.Name) and function.id in self.globals
        if (callee is UNKNOWN or self.needs_building(callee)) and not is_ours and self._is_a_method("__call__"):
            return self._user_method(function, "__call__", args, kwargs)
        return None

    def _is_a_method(self, name: str) -> bool:
        return any(name in members_of(cls) for cls in self.constants.frozen.classes)

    def _expand(self, macro: Macro, args: list[ast.expr], kwargs: dict[str, ast.expr]) -> ast.expr | None:
        """Return the expansion of a macro, or None if the arguments do not fit its signature."""
        try:
            inspect.signature(macro).bind(self, *args, **kwargs)
        except TypeError:
            return None
        return macro(self, *args, **kwargs)

    def _method(self, owner: ast.expr, name: str, args: list[ast.expr], kwargs: dict[str, ast.expr]) -> ast.expr | None:
        if name == "_replace" and not args:
            return self._replace(owner, kwargs)
        if name == "copy" and not args and self.is_a_global_list(owner):
            return self.value(self.as_list(owner))
        if name == "copy" and not args and type(self.value_of(owner)) is dict:
            return self._expand(MACROS[dict], [owner], kwargs)
        if name == "get" and len(args) in (1, 2):
            table, key, default = self.value_of(owner), self.value_of(args[0]), [*args, self.code("None")][1]
            if is_mapping(table) and isinstance(key, str):  # so that its values may be of any types
                fallback = self.hold(self.value(default))
                return self.constant(table[key], f"{ast.unparse(owner)}[{key!r}]") if key in table else fallback
            if is_mapping(table) and (expanded := self._get_container(table, args[0], default)):
                return expanded
        if self._is_a_method(name):
            return self._user_method(owner, name, args, kwargs)
        return self._expand(METHOD_MACROS[name], [owner, *args], kwargs) if name in METHOD_MACROS else None

    def _get_container(self, table: Any, key: ast.expr, default: ast.expr) -> ast.expr | None:
        """Rewrite `TABLE.get(key, [])`. The default is built with the table's values, so that all have one type."""
        fallback = self.value_of(default)
        with suppress(ValueError, TypeError):
            fallback = ast.literal_eval(default)
        choices = [*(table[entry] for entry in table), fallback]
        if type(fallback) not in (list, tuple, dict) or not table or not self.constants.is_usable(choices):
            return None
        positions = self.built({entry: position for position, entry in enumerate(table)})
        return self.code(
            "choices[places.get(key, -1)]", choices=self.built(choices), places=positions, key=self.value(key)
        )

    def _user_method(self, owner: ast.expr, name: str, args: list[ast.expr], kwargs: dict[str, ast.expr]) -> ast.expr:
        """Call a user's method as a plain function. Other types keep their own method of the same name."""
        positional, method = (
            [f"argument__{position}" for position in range(len(args))],
            "" if name == "__call__" else f".{name}",
        )
        takes, passes = (
            ", ".join([*positional, *kwargs]),
            ", ".join([*positional, *(f"{keyword}={keyword}" for keyword in kwargs)]),
        )
        text = (
            "\n" * (self.at.lineno - 1) + f"lambda object__0, {takes}: object__0{method}({passes})"
        )  # only identifiers
        finder = self.constants.method_finder(name, eval(compile(text, self.file, "eval"), self.globals))
        owner = self.hold(self.value(owner))
        return self.operands(self.call_of(self.code("find(owner)", find=finder, owner=owner), owner, *args, **kwargs))

    def _spread(self, keyword: ast.keyword) -> list[ast.keyword]:
        """Expand `**SETTINGS`, where that is a constant dict, into separate keyword arguments."""
        if keyword.arg or not is_mapping(table := self.value_of(keyword.value)):
            return [keyword]
        return [self.placed(ast.keyword(name, self.as_global(table[name]))) for name in table]

    def _as_dtype(self, node: ast.expr) -> ast.expr:
        cls = self.value_of(node)
        return self.as_global(NUMPYS_TYPES[cls]) if isinstance(cls, type) and cls in NUMPYS_TYPES else node

    def _as_number(self, node: ast.expr) -> ast.expr:
        return node if has_star([node]) else self.code("plain(number)", plain=polyfills.plain, number=node)

    def _partial_call(self, callee: "partial[Any]", node: ast.Call) -> ast.expr:
        """Rewrite a call of a `functools.partial` as a call of the function that it wraps."""
        later = {keyword.arg for keyword in node.keywords}
        kwargs = {name: self.as_global(obj) for name, obj in callee.keywords.items() if name not in later}
        call = self.call_of(self.as_global(callee.func), *map(self.as_global, callee.args), *node.args, **kwargs)
        call.keywords += node.keywords
        return self.call(call)

    def _dispatched_call(self, chosen: ast.Subscript, node: ast.Call) -> ast.expr | None:
        """Rewrite `HANDLERS[key](view)` as a chain of `if` statements, or return None if that is not needed."""
        table = self.value_of(chosen.value)
        if not is_mapping(table) and type(table) not in (list, tuple):
            return None
        functions = [table[key] for key in table] if is_mapping(table) else list(table)
        if self.constants.is_usable(functions):  # objects, which can be looked up
            return None
        positions = dict(zip(table, range(len(table)), strict=True)) if is_mapping(table) else list(range(len(table)))
        position = self.variable(self.code("places[key]", places=self.built(positions), key=self.value(chosen.slice)))
        result = self.new()
        with self.block(self.out):
            for number, function in enumerate(functions):
                branch, call = self.branch(self.code(f"place == {number}", place=position)), deepcopy(node)
                call.func = self.as_global(function)
                with self.block(branch.body):
                    self.emit("result = call", result=result, call=self.value(call))
                self.out = branch.orelse
            self.emit("raise KeyError")
        return result

    def _construct(self, cls: type, args: list[ast.expr], kwargs: dict[str, ast.expr]) -> ast.expr:
        """Rewrite a call that constructs a user's dataclass or named tuple."""
        class_info, members = self.constants.class_info(cls), members_of(cls)
        is_record = is_named_tuple(cls) or dataclasses.is_dataclass(cls)
        if not (class_info and is_record) or members.keys() & {"__init__", "__new__"}:
            remedy = "make it at the top of the file, or make the class a plain dataclass or named tuple"
            return self.refuse(f"compiled code cannot make a {cls.__name__}: {remedy}")
        args = [self.hold(self.value(argument)) for argument in args]
        kwargs = {name: self.hold(self.value(argument)) for name, argument in kwargs.items()}
        try:
            fields = inspect.signature(cls).bind(*args, **kwargs).arguments
        except TypeError as error:
            return self.refuse(f"a call is wrong: {error}")
        defaults = _defaults(cls)
        for name in (name for name in defaults if name not in fields and defaults[name] is dataclasses.MISSING):
            return self.refuse(f"compiled code cannot work out a {cls.__name__}'s '{name}': pass it in")
        parts = self.tuple_of(fields.get(name) or self.constant(default, name) for name, default in defaults.items())
        made = self.hold(
            self.code("make(parts)", make=class_types.constructor(class_info, list(defaults)), parts=parts)
        )
        if "__post_init__" in members:
            self.hold(self._user_method(made, "__post_init__", [], {}))
        return made

    def _replace(self, old: ast.expr, kwargs: dict[str, ast.expr]) -> ast.expr:
        return self.operands(
            self.call_of(self.refer(class_types.replacer(list(kwargs))), old, self.tuple_of(kwargs.values()))
        )


def _defaults(cls: Any) -> dict[str, Any]:
    if dataclasses.is_dataclass(cls):
        return {field.name: field.default for field in dataclasses.fields(cls)}
    return {name: cls._field_defaults.get(name, dataclasses.MISSING) for name in cls._fields}
