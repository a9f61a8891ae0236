"""The layer of the rewriter that rewrites expressions.

A part that needs statements is moved ahead of the expression, with everything that Python evaluates before it.
"""

import ast
from collections.abc import Iterator
from enum import EnumType
from types import ModuleType
from typing import Any

import numpy as np

from bluffsim.sim.compiler.desugar import builtin_macros, numeric_macros
from bluffsim.sim.compiler.desugar.calls import CallRewriter
from bluffsim.sim.compiler.desugar.names import UNKNOWN
from bluffsim.sim.compiler.desugar.runtime import polyfills
from bluffsim.sim.compiler.desugar.usage import N, bound_in, has_star

Slot = tuple[Any, Any]  # a node and one of its fields, or a list and an index
_NOT_LOOPED_OVER = "this generator is not looped over at once, in one place: give it square brackets, to make a list"


class ExpressionRewriter(CallRewriter):
    def value(self, node: ast.expr) -> ast.expr:
        outer, self.at = self.at, node
        try:
            return self._rewritten(node)
        finally:
            self.at = outer

    def _rewritten(self, node: ast.expr) -> ast.expr:
        match node:
            case ast.Name() | ast.Attribute() | ast.Subscript() if self._is_constant(node):
                return self.constant(self.value_of(node), ast.unparse(node))
            case ast.Name() | ast.Lambda() if closure := self.closure(node):
                return self.as_value(closure)
            case ast.Name(name) if name in self.generators:
                return self.refuse(_NOT_LOOPED_OVER)
            case ast.Name(name) if name not in self.locals and not self.is_fresh(name):
                return self.refuse(f"name '{name}' is not defined")
            case ast.Subscript(owner, ast.Slice(None, None, None)) if self.is_a_global_list(owner):
                return self.value(self.as_list(owner))
            case ast.BinOp(left, ast.Add() | ast.Mult(), right):
                node.left, node.right = self.as_list(left), self.as_list(right)
            case ast.Subscript(owner, index) if self.value_of(index) is UNKNOWN:
                return self._indexed(node, owner, index)
            case ast.Call():
                return self.call(node)
            case ast.JoinedStr(parts) if any(map(_has_a_format, parts)):
                return self.refuse("a format such as {x:.1f} compiles only inside a call of table.say: leave it out")
            case ast.GeneratorExp():
                return self.refuse(_NOT_LOOPED_OVER)
            case ast.ListComp():
                return self.collect(self.comprehension(node))
            case ast.SetComp():
                return self.code("set(items)", items=self.collect(self.comprehension(node)))
            case ast.DictComp():
                return builtin_macros.as_dict(self, self.comprehension(node))
            case ast.Dict(keys) if keys and all(key and type(self.value_of(key)) is str for key in keys):
                return self._with_constant_keys(node, only_read=False)
            case ast.Dict(keys, values) if keys:
                return self._filled_dict(keys, values)
            case ast.Set(items) if not has_star(items):  # numba's own has a type that no other set matches
                return self.code("set(items)", items=self.value(ast.copy_location(ast.List(items, ast.Load()), node)))
            case ast.List(items) if has_star(items):
                return self._spliced(items)
            case ast.NamedExpr(target, value):  # numba loses track of its value
                self.assign(target, held := self.hold(self.value(value)))
                return held
            case ast.BoolOp():
                return self._short_circuit(node, as_truth=False)
            case ast.IfExp():
                return self._choice(node)
            case ast.Compare():
                return self._comparison(node)
            case ast.UnaryOp(ast.Not()):
                return self.code("False if test else True", test=self.truth(node.operand))  # numba's takes fewer types
            case ast.BinOp(left, ast.MatMult(), right):
                return numeric_macros.dot(self, left, right)
            case ast.Attribute(ast.Dict() as owner):
                node.value = self.table(owner)
                return node
        return self.operands(node)

    def _is_constant(self, node: ast.expr) -> bool:
        """Return whether to replace a node by its value. Not `np.pi`: numba knows some values only by their module."""
        obj, owner = self.value_of(node), self.value_of(node.value) if isinstance(node, ast.Attribute) else None
        is_from_library = isinstance(owner, ModuleType | type) and not self.constants.frozen.follows(owner)
        return obj is not UNKNOWN and (not is_from_library or self.needs_building(obj))

    def _indexed(self, node: ast.Subscript, owner: ast.expr, index: ast.expr) -> ast.expr:
        obj = self.value_of(owner)
        ends = [index.lower, index.upper, index.step] if isinstance(index, ast.Slice) else None
        if isinstance(obj, EnumType):
            node.value = self.built(dict(obj.__members__))
        elif ends is None:
            node.value = self.table(owner) if isinstance(owner, ast.Dict) else self.items(owner)
        elif type(obj) in (list, tuple) and any(self.value_of(end) is UNKNOWN for end in filter(None, ends)):
            node.value = self.built(list(obj), ast.unparse(owner))
        else:
            node.value = self.value(owner)
        return self.operands(node, done=1)

    def table(self, node: ast.Dict) -> ast.expr:
        """Rewrite a dict literal that is only read. If all of it is constant, it is built at compile time."""
        keys, values = [self.value_of(key) if key else UNKNOWN for key in node.keys], [*map(self.value_of, node.values)]
        if not keys or any(key is UNKNOWN for key in keys):
            return self.value(node)
        if any(value is UNKNOWN for value in values):
            return self._with_constant_keys(node, only_read=True)
        return self.built(dict(zip(keys, values, strict=True)))

    def _filled_dict(self, keys: list[ast.expr | None], values: list[ast.expr]) -> ast.expr:
        """Rewrite a dict literal as an empty dict and its items. A missing key stands for `**other`."""
        table = self.variable(self.code("{}"))
        for key, value in zip(keys, values, strict=True):
            if key:
                first, second = self.hold(self.value(key)), self.value(value)
                self.emit("table[key] = value", table=table, key=first, value=second)
            else:
                with self.for_each(self.generator(self.code("other.items()", other=value))) as pair:
                    self.emit("table[pair[0]] = pair[1]", table=table, pair=pair)
        return table

    def _with_constant_keys(self, node: ast.Dict, only_read: bool) -> ast.expr:
        """Rewrite a dict literal whose keys are constants."""
        keys, values = (
            map(self.value_of, filter(None, node.keys)),
            [self.hold(self.value(operand)) for operand in node.values],
        )
        table = dict(zip(keys, values, strict=True))
        make = self.refer(polyfills.dict_maker(list(table), only_read))
        return self.call_of(make, self.built(list(table)), self.tuple_of(table.values()))

    def operands(self, node: N, done: int = 0, hold: bool = False) -> N:
        """Rewrite the operands of a node after the first `done`. With `hold`, the node can be evaluated twice."""
        if isinstance(node, ast.Subscript) and type(index := self.value_of(node.slice)) is list:
            node.slice = self.as_global(np.array(index))  # as a tuple, it would give one index for each axis
        slots = list(_slots(node))
        for position, slot in enumerate(slots[done:], done):
            with self.block() as ahead:
                _put(slot, self.value(_get(slot)))
            if ahead:
                changed = bound_in(*ahead)
                for earlier in slots[:position]:
                    if not isinstance(part := _get(earlier), ast.Name) or part.id in changed:
                        _put(earlier, self.hold(part))
            self.out += ahead
            if hold:
                _put(slot, self.hold(_get(slot)))
        return node

    def truth(self, node: ast.expr) -> ast.expr:
        match node:
            case ast.Name(name) if name in self.closures:
                return self.code("True")
            case ast.Compare(left, [ast.Is() | ast.IsNot() as sign], [ast.Constant(None)]):
                if self.value_of(left) is not UNKNOWN or getattr(left, "id", None) in self.closures:
                    return self.code(f"{(self.value_of(left) is None) == isinstance(sign, ast.Is)}")
        if (obj := self.value_of(node)) is None or type(obj) in (bool, int):
            return self.code(f"{bool(obj)}")
        return self._short_circuit(node, as_truth=True) if isinstance(node, ast.BoolOp) else self.value(node)

    def _apart(self, node: ast.expr, as_truth: bool = False) -> tuple[list[ast.stmt], ast.expr]:
        """Rewrite an expression, and return the statements that it needs with the result, without emitting them."""
        with self.block() as ahead:
            return ahead, (self.truth if as_truth else self.value)(node)

    def _short_circuit(self, node: ast.BoolOp, as_truth: bool) -> ast.expr:
        parts = [self._apart(part, as_truth) for part in node.values]
        if not any(ahead for ahead, _ in parts[1:]):
            self.out += parts[0][0]
            node.values = [value for _, value in parts]
            return node
        result, goes_on = self.new(), "result" if isinstance(node.op, ast.And) else "not result"
        with self.block(self.out):
            for position, (ahead, value) in enumerate(parts):
                if position:
                    self.out = self.branch(self.code(goes_on, result=result)).body
                self.out += ahead
                value = self.code("True if value else False", value=value) if as_truth else value
                self.emit("result = value", result=result, value=value)
        return result

    def _choice(self, node: ast.IfExp) -> ast.expr:
        node.test = self.truth(node.test)
        if isinstance(node.test, ast.Constant):
            return self.value(node.body if node.test.value else node.orelse)
        values = [self.value_of(node.body), self.value_of(node.orelse)]
        are_tables = all(isinstance(obj, list | tuple | dict) for obj in values)
        if (
            are_tables and self.constants.is_usable(values) and not self.is_one_type(tuple(values))
        ):  # unifies their types
            return self.code("pair[0 if test else 1]", pair=self.built(values), test=node.test)
        (before_yes, node.body), (before_no, node.orelse) = self._apart(node.body), self._apart(node.orelse)
        if not before_yes and not before_no:
            return node
        result, branch = self.new(), self.branch(node.test)
        for block, ahead, value in ((branch.body, before_yes, node.body), (branch.orelse, before_no, node.orelse)):
            with self.block(block):
                self.out += ahead
                self.emit("result = value", result=result, value=value)
        return result

    def _comparison(self, node: ast.Compare) -> ast.expr:
        if len(node.ops) > 1:  # `a < b < c` evaluates `c` only if `a < b`
            left, middle = self.hold(self.value(node.left)), self.hold(self.value(node.comparators[0]))
            first = ast.copy_location(ast.Compare(left, node.ops[:1], [middle]), node)
            rest = ast.copy_location(ast.Compare(middle, node.ops[1:], node.comparators[1:]), node)
            return self.value(ast.copy_location(ast.BoolOp(ast.And(), [first, rest]), node))
        if not isinstance(node.ops[0], ast.In | ast.NotIn):
            if any(type(self.value_of(side)) is list for side in (node.left, *node.comparators)):
                return self._compared_with_a_list(node)
            return self.operands(node)
        (items,), answer = node.comparators, "found" if isinstance(node.ops[0], ast.In) else "not found"
        if self.is_lazy(items):
            wanted, generator = self.hold(self.value(node.left)), self.generator(items)
            found = self.variable(self.code("False"))
            with self.for_each(generator) as item:
                self.emit("if item == wanted: found = True; break", item=item, wanted=wanted, found=found)
            return self.code(answer, found=found)
        if isinstance(items, ast.Set | ast.List | ast.Tuple) and items.elts and not has_star(items.elts):
            wanted, *held = (self.hold(self.value(operand)) for operand in (node.left, *items.elts))
            tests = [self.code("wanted == item", wanted=wanted, item=item) for item in held]
            return self.code(answer, found=self.placed(ast.BoolOp(ast.Or(), [*tests, self.code("False")])))
        return self.operands(node)

    def _compared_with_a_list(self, node: ast.Compare) -> ast.expr:
        """Rewrite a comparison with a global list, which is compiled as a tuple and so would equal no list."""
        node.left, *node.comparators = (
            self.code("list(items)", items=side) if type(self.value_of(side)) is list else side
            for side in (node.left, *node.comparators)
        )
        return self.operands(node)

    def _spliced(self, items: list[ast.expr]) -> ast.expr:
        """Rewrite a list with starred items, such as `[*these, that]`."""
        result = self.variable(self.code("[]"))
        for node in items:
            if isinstance(node, ast.Starred):
                with self.for_each(self.generator(node.value)) as item:
                    self.emit("items.append(item)", items=result, item=item)
            else:
                self.emit("items.append(item)", items=result, item=self.value(node))
        return result


def _has_a_format(part: ast.expr) -> bool:
    return isinstance(part, ast.FormattedValue) and (part.format_spec is not None or part.conversion != -1)


def _slots(node: ast.AST) -> Iterator[Slot]:
    """Yield the slots that hold a node's operands, in the order in which Python evaluates them."""
    slots: list[Slot] = []
    if isinstance(node, ast.Dict):
        slots = [(parts, position) for position in range(len(node.keys)) for parts in (node.keys, node.values)]
    else:
        for field, held in ast.iter_fields(node):
            slots += [(held, position) for position in range(len(held))] if isinstance(held, list) else [(node, field)]
    for slot in slots:
        part = _get(slot)
        is_index = isinstance(node, ast.Subscript) and isinstance(part, ast.Tuple) and part is node.slice
        if is_index or isinstance(part, ast.Starred | ast.Slice | ast.keyword | ast.FormattedValue):
            yield from _slots(part)
        elif isinstance(part, ast.expr) and not isinstance(getattr(part, "ctx", None), ast.Store):
            yield slot


def _get(slot: Slot) -> Any:
    return slot[0][slot[1]] if isinstance(slot[0], list) else getattr(*slot)


def _put(slot: Slot, node: ast.expr) -> None:
    if isinstance(slot[0], list):
        slot[0][slot[1]] = node
    else:
        setattr(*slot, node)
