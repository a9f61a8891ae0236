"""The layer of the rewriter that resolves global names at compile time, and hands their values to numba."""

import ast
import inspect
from collections import deque
from contextlib import suppress
from enum import EnumType
from types import MemberDescriptorType, MethodType, ModuleType
from typing import Any

from numba import types
from numba.core.registry import cpu_target

from bluffsim.sim.compiler.desugar.emitter import Emitter
from bluffsim.sim.compiler.desugar.runtime.constants import LONGEST_TUPLE, Constants
from bluffsim.sim.compiler.inspection.dependencies import referenced_values, uncached
from bluffsim.sim.compiler.inspection.objects import fields_of, is_mapping, members_of

UNKNOWN: Any = object()
_LITERALS = (type(None), bool, int, float, str)


class NameResolver(Emitter):
    def __init__(self, at: ast.stmt, known: dict[str, Any], constants: Constants) -> None:
        super().__init__(at)
        self.known, self.constants, self._copy = known, constants, constants.copy
        self.locals: set[str] = set()

    def value_of(self, node: ast.expr) -> Any:
        """Return the value of an expression such as `CONFIG.limits["cards"]`, or `UNKNOWN` if it is not a constant."""
        match node:
            case ast.Name(name):
                return UNKNOWN if name in self.locals else self.known.get(name, UNKNOWN)
            case ast.Attribute(owner, name) if (obj := self.value_of(owner)) is not UNKNOWN:
                return self._attribute(obj, name)
            case ast.Subscript(owner, index) if self.needs_building(obj := self.value_of(owner)):
                obj, key = getattr(obj, "__members__", obj), self.value_of(index)
                with suppress(IndexError, TypeError):
                    if (is_mapping(obj) and key in obj) or isinstance(obj, list | tuple):
                        return obj[key]
            case ast.Tuple(items) if all(value is not UNKNOWN for value in map(self.value_of, items)):
                return tuple(map(self.value_of, items))
            case ast.Constant() | ast.UnaryOp(ast.USub(), ast.Constant(int() | float())):
                return ast.literal_eval(node)
        return UNKNOWN

    def _attribute(self, obj: Any, name: str) -> Any:
        """Return an attribute of a constant without running any user code. A property is therefore `UNKNOWN`."""
        if isinstance(obj, ModuleType):
            return vars(obj).get(name, UNKNOWN)
        if isinstance(obj, EnumType) and name in obj.__members__:
            return obj.__members__[name]
        is_class = isinstance(obj, type)
        if not self.constants.frozen.is_data(obj if is_class else type(obj)):
            return getattr(obj, name, UNKNOWN) if is_class else UNKNOWN
        member = members_of(obj if is_class else type(obj)).get(name, UNKNOWN)
        if not is_class and name in fields_of(obj) and not isinstance(member, property):
            return fields_of(obj)[name]
        if isinstance(member, classmethod | staticmethod):
            return getattr(obj, name)
        is_data = not hasattr(member, "__get__") or (is_class and inspect.isfunction(uncached(member)))
        return member if is_data and not isinstance(member, MemberDescriptorType) else UNKNOWN

    def as_global(self, obj: Any) -> ast.expr:
        """Return a new name that resolves to `obj`, as if the user had defined it as a global."""
        self.known[name := self.fresh(getattr(obj, "__name__", "").strip("<>"))] = obj
        return self.name(name)

    def needs_building(self, obj: Any) -> bool:
        """Return whether `obj` is data that numba rejects as a global, or supports only in part."""
        if type(obj) in (list, tuple):
            return len(obj) > LONGEST_TUPLE or any(map(self.needs_building, obj))
        if isinstance(obj, type):
            return isinstance(obj, EnumType)
        return is_mapping(obj) or isinstance(obj, set | frozenset | range) or self.constants.frozen.is_data(type(obj))

    def is_a_global_list(self, node: ast.expr) -> bool:
        """Return whether a node names a constant list that could be copied to a real one."""
        return type(obj := self.value_of(node)) is list and self.constants.is_usable(obj)

    def as_list(self, node: ast.expr) -> ast.expr:
        """Return a copy of a global list, which is compiled as a tuple, or any other node as it is."""
        return self.call_of(self.as_global(list), node) if self.is_a_global_list(node) else node

    def is_one_type(self, values: Any) -> bool:
        """Return whether numba could loop over this list or tuple if it were given it as a global."""
        with suppress(ValueError):
            if not self.needs_building(values):
                return isinstance(cpu_target.typing_context.resolve_value_type(self._copy(values)), types.UniTuple)
        return False

    def constant(self, obj: Any, name: str = "it") -> ast.expr:
        """Return an expression that evaluates to `obj`. `name` is what the user calls it, for messages."""
        if type(obj) in _LITERALS:
            return self.placed(ast.Constant(obj))
        if self.needs_building(obj):
            return self.built(list(obj) if isinstance(obj, EnumType) else obj, name)
        if isinstance(obj, MethodType) and not isinstance(obj.__self__, type):
            return self.refuse(f"'{name}' is a method kept apart from its object: call it as obj.method(...)")
        if uncached(obj) is not obj and any(used is obj for used in referenced_values(uncached(obj)).values()):
            return self.refuse(
                f"'{name}' calls itself, and compiled code has no cache: fill a table at the top of the file"
            )
        copy = self._copy(obj)
        with suppress(ValueError):
            cpu_target.typing_context.resolve_value_type(copy)
            return self.refer(copy, name.rpartition(".")[2] if name.replace(".", "_").isidentifier() else "")
        return self.refuse(_why_not(obj, name))

    def built(self, obj: Any, name: str = "it") -> ast.expr:
        """Return an expression that reads `obj` from constant data in the machine code."""
        if not self.constants.is_usable(obj):
            return self.refuse(_why_not(obj, name, str(self.constants.type_of([obj]))))
        return self.code("read()", read=self.constants.reader(obj))


def _why_not(obj: Any, name: str, unusable: str = "") -> str:
    """Return the message for a global that cannot be compiled. `unusable` names the type that is at fault."""
    start = f"compiled code cannot use '{name}'"
    if unusable == "defaultdict":
        return f"{start}, since reading a defaultdict changes it: make it a dict, and use .get(key, default)"
    if unusable and (is_mapping(obj) or isinstance(obj, list | tuple | set | frozenset)):
        if unusable == "a function":
            return f"{start}, which holds functions, except in a loop or a direct call such as {name}[key](view)"
        return f"{start} whole, since it holds {unusable}: give its items one type, or take one by a constant index"
    if obj is deque:
        return f"{start}: use a list, with pop(0) and insert(0, item)"
    if isinstance(obj, type):
        return f"{start}, which is a class, except to make a dataclass or a named tuple, or to read its constants"
    if callable(obj):
        return f"{start}: write a plain function that does its work, or call it at the top of the file"
    return f"{start}, which is a {type(obj).__name__}: at the top of the file, turn it into numbers, arrays or dicts"
