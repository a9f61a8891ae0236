"""A loop over things of several types, such as functions, gets a copy of its body for each of them."""

import ast
from copy import deepcopy
from typing import Any

from bluffsim.sim.compiler.desugar.names import UNKNOWN, NameResolver
from bluffsim.sim.compiler.desugar.usage import has_star
from bluffsim.sim.compiler.inspection.objects import is_mapping

_MAX_COPIES = 64


class LoopUnroller(NameResolver):
    def __init__(self, *given: Any) -> None:
        super().__init__(*given)
        self.sizes: dict[str, int] = {}  # of the variables that only ever hold one tuple, written out

    def parts(self, node: ast.expr) -> list[ast.expr] | None:
        """A node for each item, if a loop over this is to be unrolled."""
        parts = self._spelt_out(node)
        if not parts or len(parts) > _MAX_COPIES:
            return None
        if any(map(self._has_a_function, parts)):
            return parts
        things = [self.value_of(part) for part in parts]
        if any(thing is UNKNOWN for thing in things):
            return parts if self.constants.unrolls else None
        return None if self.constants.is_usable(things) else parts

    def _has_a_function(self, node: ast.expr) -> bool:
        if isinstance(node, ast.Tuple):
            return any(map(self._has_a_function, node.elts))
        return callable(thing := self.value_of(node)) and not self.needs_building(thing)

    def _spelt_out(self, node: ast.expr) -> list[ast.expr] | None:
        match node:
            case ast.Tuple(items) | ast.List(items) if not has_star(items):
                return items
            case ast.Name(name) if name in self.sizes:
                return [self.code(f"items[{place}]", items=node) for place in range(self.sizes[name])]
            case ast.Call(function, given, []) if self.value_of(function) is zip:
                columns = [self._spelt_out(each) or [] for each in given]
                is_even = len({len(column) for column in columns}) == 1
                return [self.tuple_of(row) for row in zip(*columns, strict=True)] if is_even else None
            case ast.Call(ast.Attribute(owner, "items" | "values" as how), [], []) if is_mapping(self.value_of(owner)):
                things = list(getattr(self.value_of(owner), how)())
            case _:
                things = self.value_of(node)
        is_short = type(things) in (list, tuple) and len(things) <= _MAX_COPIES
        return [self._node_for(thing) for thing in things] if is_short else None

    def _node_for(self, thing: Any) -> ast.expr:
        return self.tuple_of(map(self._node_for, thing)) if type(thing) is tuple else self.as_global(thing)


def unroll(statements: list[ast.stmt]) -> None:
    """Finishes each loop that has `parts`. It stays a loop, so `break`, `continue` and `else` mean what they did."""
    loops = [node for each in statements for node in ast.walk(each) if isinstance(node, ast.For)]
    for loop in reversed(loops):  # the inner ones first
        if parts := vars(loop).pop("parts", None):
            chain: list[ast.stmt] = []
            for test, take in reversed(parts):
                body = [take, *deepcopy(loop.body)]
                chain = [ast.copy_location(ast.If(test, body, chain), loop)] if chain else body
            loop.body = chain
