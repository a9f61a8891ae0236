"""Gives types to the lists, sets and dicts that start empty, where numba cannot. `strict` infers types with it.

numba types `[]` only by an `append` on the same variable, whose argument must not depend on the list. Here a container
takes the type of whatever the function puts in it, by any name, and holds whole numbers if nothing shows otherwise. A
wrong guess changes no result: the code that then stores another type fails to compile.
"""

import operator
from collections import defaultdict
from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

from numba import types
from numba.core import ir, typeinfer
from numba.core.ir_utils import get_definition, guard

from bluffsim.sim.compiler.backend.patching import patched
from bluffsim.sim.compiler.backend.sets import Set
from bluffsim.sim.compiler.dict_type import Dict

_MAX_RESTARTS = 8


class _Write(NamedTuple):
    container: Any
    value: Any
    key: Any = None
    is_spread: bool = False  # the value's items go in, as with `extend`


class _Flow:
    """Finds a function's empty containers, the variables that may refer to each, and the writes through those."""

    def __init__(self, function: Any) -> None:
        self._function = function
        self._parents: dict[Hashable, Hashable] = {}
        self._writes: list[_Write] = []
        self._reads: list[tuple[Any, Any]] = []  # a container, and a variable that holds one of its items
        self.empties: dict[str, tuple[Callable[..., Any], Any]] = {}  # the class of each one's type, and its line
        for block in function.blocks.values():
            for stmt in block.body:
                self._read(stmt)
        stored = [(write.container, write.value) for write in self._writes if not write.is_spread]
        for container, item in [*self._reads, *stored] * 2:  # the second round reaches one level deeper
            self._join(item.name, ("item", self.group(container.name)))
        self.writes: dict[Hashable, list[_Write]] = defaultdict(list)
        for write in self._writes:
            self.writes[self.group(write.container.name)].append(write)

    def group(self, name: Hashable) -> Hashable:
        while name in self._parents:
            name = self._parents[name]
        return name

    def _join(self, first: Hashable, second: Hashable) -> None:
        if (first := self.group(first)) != (second := self.group(second)):
            self._parents[first] = second

    def source(self, variable: Any) -> Any:
        return guard(get_definition, self._function, variable)

    def _read(self, stmt: Any) -> None:
        if isinstance(stmt, ir.SetItem | ir.StaticSetItem):
            key = stmt.index if isinstance(stmt, ir.SetItem) else stmt.index_var
            self._writes.append(_Write(stmt.target, stmt.value, key))
        elif isinstance(stmt, ir.Assign):
            self._read_assignment(stmt.target, stmt.value)

    def _read_assignment(self, target: Any, value: Any) -> None:
        op = getattr(value, "op", "")
        callee: Any = self.source(value.func) if op == "call" else None
        method = callee.attr if getattr(callee, "op", "") == "getattr" and value.args else ""
        if isinstance(value, ir.Var) or op == "phi":
            for variable in value.list_vars() if op else [value]:
                self._join(target.name, variable.name)
        elif op in ("build_list", "build_map") and not value.items:
            self.empties[target.name] = types.List if op == "build_list" else Dict, value.loc
        elif isinstance(callee, ir.Global) and not value.args and (callee.value is list or callee.value is set):
            self.empties[target.name] = types.List if callee.value is list else Set, value.loc
        elif op == "build_list":
            self._writes += [_Write(target, item) for item in value.items]
        elif method in ("add", "append", "insert", "extend", "update"):
            self._writes.append(_Write(callee.value, value.args[-1], is_spread=method in ("extend", "update")))
        elif method in ("get", "setdefault") and len(value.args) == 2:
            self._reads.append((callee.value, target))
            default = self.source(value.args[1])
            if method == "setdefault" or not (isinstance(default, ir.Const) and default.value is None):
                self._writes.append(_Write(callee.value, value.args[1], value.args[0]))
        elif op == "inplace_binop" and value.fn in (operator.iadd, operator.ior):
            self._join(target.name, value.lhs.name)
            self._writes.append(_Write(target, value.rhs, is_spread=True))
        elif op in ("getitem", "static_getitem"):
            self._read_item(target, value)
        else:  # what it holds already
            self._writes.append(_Write(target, target, is_spread=True))

    def _read_item(self, target: Any, expr: Any) -> None:
        owner = self.source(expr.value)
        index = self.source(expr.index) if expr.op == "getitem" else expr.index
        is_call = getattr(index, "op", "") == "call"
        if isinstance(index, slice) or (is_call and getattr(self.source(index.func), "value", None) is slice):
            self._join(target.name, expr.value.name)
        elif getattr(owner, "op", "") == "build_tuple" and type(index) is int and 0 <= index < len(owner.items):
            self._join(target.name, owner.items[index].name)
        elif getattr(owner, "op", "") != "exhaust_iter":
            self._reads.append((expr.value, target))


class Inferer(typeinfer.TypeInferer):  # type: ignore[misc]
    """numba's type inference, which guesses a type for an empty container whenever it can go no further."""

    @cached_property
    def _flow(self) -> _Flow:
        return _Flow(self.func_ir)

    def typeof_expr(self, inst: Any, target: Any, expr: Any) -> None:
        if expr.op != "build_map" or expr.items:
            super().typeof_expr(inst, target, expr)
        if expr.op == "build_set":  # only in code that has no source, and so was not rewritten
            self.constraints.constraints[-1].container_type = lambda item: Set(types.unliteral(item))

    def add_type(self, var: str, tp: Any, loc: Any, unless_locked: bool = False) -> None:
        """Leave a tuple untyped until its lists are typed, or numba would try to compile the calls that take it."""
        if not isinstance(tp, types.BaseTuple) or all(part.is_precise() for part in tp):
            super().add_type(var, tp, loc, unless_locked)

    def propagate(self, raise_errors: bool = True) -> Any:
        if self._skip_recursion:  # a copy, which has the guesses that have been made so far
            return super().propagate(raise_errors)
        start = {name: variable.type for name, variable in self.typevars.items()}
        guesses: dict[str, Any] = {}
        for _ in range(_MAX_RESTARTS):
            errors = self._propagate_with(guesses)
            better = {name: self._guess(name) for name in guesses if self._is_shown(name)}
            if better.items() <= guesses.items():
                break
            guesses |= better
            self.refine_map.clear()
            for name, variable in self.typevars.items():
                variable.type = start.get(name)
        else:
            errors = super().propagate(raise_errors=False)
        return super().propagate() if errors and raise_errors else errors

    def _propagate_with(self, guesses: dict[str, Any]) -> Any:
        """Infer all that can be, and add to `guesses`. Return the errors, without those that a blind guess caused."""
        certain: set[str] | None = None
        while True:
            for name, typ in guesses.items():
                if self._type(name) is None:
                    self.add_type(name, typ, self._flow.empties[name][1])
            errors = super().propagate(raise_errors=False) or []
            untyped = [name for name in self._flow.empties if self._type(name) is None and name not in guesses]
            if not untyped:
                return [error for error in errors if str(error) in (certain or ())] or errors
            ready = [name for name in untyped if self._is_shown(name) and None not in chain(*self._contents(name))]
            if not ready and certain is None:
                certain = set(map(str, errors))
            guesses |= {name: self._guess(name) for name in ready or [min(untyped, key=self._doubt)]}

    def _doubt(self, name: str) -> tuple[bool, bool]:
        """Rank an untyped container, so that the safest guess is made first."""
        groups = {self._flow.group(other) for other in self._flow.empties if self._type(other) is None}
        holds_one = any(
            not write.is_spread and self._flow.group(write.value.name) in groups for write in self._writes(name)
        )
        return holds_one, not self._is_shown(name)

    def _writes(self, name: str) -> list[_Write]:
        return self._flow.writes[self._flow.group(name)]

    def _type(self, name: str) -> Any:
        typ = self.typevars[name].type
        return types.unliteral(typ) if typ is not None and typ.is_precise() else None

    def _contents(self, name: str) -> tuple[list[Any], list[Any]]:
        """Return the types of the keys and of the items that go in a container, with None for each unknown one."""
        keys: list[Any] = []
        items: list[Any] = []
        for write in self._writes(name):
            typ = self._type(write.value.name)
            if write.key:
                keys.append(self._type(write.key.name))
            if write.is_spread and isinstance(typ, Dict) and self._flow.empties[name][0] is Dict:
                keys, items = [*keys, typ.key_type], [*items, typ.value_type]
            elif write.is_spread and isinstance(typ, types.IterableType):
                items.append(typ.iterator_type.yield_type)
            elif typ is None or not write.is_spread:
                items.append(typ)
        return keys, items

    def _is_shown(self, name: str) -> bool:
        """Return whether the type of anything that goes in a container is known."""
        return any(typ is not None for typ in self._contents(name)[1])

    def _guess(self, name: str) -> Any:
        (keys, items), writes = self._contents(name), self._writes(name)
        item = self._unified(items, [write.value for write in writes if not write.is_spread])
        if (cls := self._flow.empties[name][0]) is Dict:
            return Dict(self._unified(keys, [write.key for write in writes if write.key]), item)
        return cls(item if cls is types.List or isinstance(item, types.Hashable) else types.int64)

    def _unified(self, found: list[Any], variables: list[Any]) -> Any:
        """Return a type for all that were found. With none, go by whether the first variable is written as a tuple."""
        if known := [typ for typ in found if typ is not None]:
            unified = self.context.unify_types(*known)
            return known[0] if unified is None else unified
        source: Any = self._flow.source(variables[0]) if variables else None
        if getattr(source, "op", "") != "build_tuple":
            return types.int64
        parts = [self._type(part.name) for part in source.items]
        return types.BaseTuple.from_types([types.int64 if part is None else part for part in parts])


def typing_empty_containers(function: Any) -> AbstractContextManager[None]:
    """Make numba infer this function's types with `Inferer`."""
    original = typeinfer.TypeInferer

    def inferer(context: Any, other: Any, warnings: Any) -> Any:
        return (Inferer if other is function else original)(context, other, warnings)

    return patched(typeinfer, TypeInferer=inferer)
