"""What a function's global names stand for, and how each such thing is given to numba."""

import ast
import inspect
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
        """What `CONFIG.limits["cards"]` is, say, if that can be told before the function runs."""
        match node:
            case ast.Name(name):
                return UNKNOWN if name in self.locals else self.known.get(name, UNKNOWN)
            case ast.Attribute(owner, name) if (thing := self.value_of(owner)) is not UNKNOWN:
                return self._attribute(thing, name)
            case ast.Subscript(owner, index) if self.needs_building(thing := self.value_of(owner)):
                thing, key = getattr(thing, "__members__", thing), self.value_of(index)
                with suppress(IndexError, TypeError):
                    if (is_mapping(thing) and key in thing) or isinstance(thing, list | tuple):
                        return thing[key]
            case ast.Tuple(items) if all(each is not UNKNOWN for each in map(self.value_of, items)):
                return tuple(map(self.value_of, items))
            case ast.Constant() | ast.UnaryOp(ast.USub(), ast.Constant(int() | float())):
                return ast.literal_eval(node)
        return UNKNOWN

    def _attribute(self, thing: Any, name: str) -> Any:
        """No code of the author's is run to find it, so a property is left to be compiled."""
        if isinstance(thing, ModuleType):
            return vars(thing).get(name, UNKNOWN)
        if isinstance(thing, EnumType) and name in thing.__members__:
            return thing.__members__[name]
        is_class = isinstance(thing, type)
        if not self.constants.frozen.is_data(thing if is_class else type(thing)):
            return getattr(thing, name, UNKNOWN) if is_class else UNKNOWN
        member = members_of(thing if is_class else type(thing)).get(name, UNKNOWN)
        if not is_class and name in fields_of(thing) and not isinstance(member, property):
            return fields_of(thing)[name]
        if isinstance(member, classmethod | staticmethod):
            return getattr(thing, name)
        is_data = not hasattr(member, "__get__") or (is_class and inspect.isfunction(uncached(member)))
        return member if is_data and not isinstance(member, MemberDescriptorType) else UNKNOWN

    def as_global(self, thing: Any) -> ast.expr:
        """As if the author had given it a global name."""
        self.known[name := self.fresh(getattr(thing, "__name__", "").strip("<>"))] = thing
        return self.name(name)

    def needs_building(self, thing: Any) -> bool:
        """Whether it is data that numba would not take as a global, or not with all its ways."""
        if type(thing) in (list, tuple):
            return len(thing) > LONGEST_TUPLE or any(map(self.needs_building, thing))
        if isinstance(thing, type):
            return isinstance(thing, EnumType)
        return (
            is_mapping(thing)
            or isinstance(thing, set | frozenset | range)
            or self.constants.frozen.is_data(type(thing))
        )

    def is_one_type(self, things: Any) -> bool:
        """Whether numba, given this list as a global, could loop over it."""
        with suppress(ValueError):
            if not self.needs_building(things):
                return isinstance(cpu_target.typing_context.resolve_value_type(self._copy(things)), types.UniTuple)
        return False

    def constant(self, thing: Any, name: str = "it") -> ast.expr:
        """An expression that gives it. `name` is the author's for it."""
        if type(thing) in _LITERALS:
            return self.placed(ast.Constant(thing))
        if self.needs_building(thing):
            return self.built(list(thing) if isinstance(thing, EnumType) else thing, name)
        if isinstance(thing, MethodType) and not isinstance(thing.__self__, type):
            return self.refuse(f"'{name}' is a method that has left its object: call it as in thing.method(...)")
        if uncached(thing) is not thing and any(each is thing for each in referenced_values(uncached(thing)).values()):
            return self.refuse(
                f"compiled, '{name}' remembers nothing, and it calls itself: fill a table at the top of the file"
            )
        copy = self._copy(thing)
        with suppress(ValueError):
            cpu_target.typing_context.resolve_value_type(copy)
            return self.refer(copy, name.rpartition(".")[2] if name.replace(".", "_").isidentifier() else "")
        return self.refuse(_why_not(thing, name))

    def built(self, thing: Any, name: str = "it") -> ast.expr:
        if not self.constants.is_usable(thing):
            return self.refuse(_why_not(thing, name, str(self.constants.kind_of([thing]))))
        return self.code("read()", read=self.constants.reader(thing))


def _why_not(thing: Any, name: str, unusable: str = "") -> str:
    start = f"compiled code cannot use '{name}'"
    if unusable == "defaultdict":
        return f"{start}, since reading a defaultdict changes it: make it a dict, and use .get(key, default)"
    if unusable and (is_mapping(thing) or isinstance(thing, list | tuple | set | frozenset)):
        if unusable == "a function":
            return f"{start}, which holds functions, but to loop over it, or to call one at once: {name}[key](view)"
        return f"{start} whole, since it holds {unusable}: give its items one type, or take one by a constant index"
    if isinstance(thing, type):
        return f"{start}, which is a class, but to make a dataclass or a named tuple, or to read its constants"
    if callable(thing):
        return f"{start}: write a plain function that does its work, or call it at the top of the file"
    return f"{start}, which is a {type(thing).__name__}: at the top of the file, turn it into numbers, arrays or dicts"
