"""The layer of the rewriter that unrolls a loop over items of several types, such as a tuple of functions."""

import ast
from copy import deepcopy
from typing import Any

from bluffsim.sim.compiler.desugar.names import UNKNOWN, NameResolver
from bluffsim.sim.compiler.desugar.usage import has_star
from bluffsim.sim.compiler.inspection.objects import is_mapping

_MAX_COPIES = 64


class LoopUnroller(NameResolver):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.sizes: dict[str, int] = {}  # the length of each variable that is bound once, to a tuple literal

    def unrolled_items(self, node: ast.expr) -> list[ast.expr] | None:
        """Return a node for each item of `node` if a loop over it must be unrolled, or else None."""
        parts = self._item_nodes(node)
        if not parts or len(parts) > _MAX_COPIES:
            return None
        if any(map(self._has_a_function, parts)):
            return parts
        values = [self.value_of(part) for part in parts]
        if any(obj is UNKNOWN for obj in values):
            return parts if self.constants.unrolls else None
        return None if self.constants.is_usable(values) else parts

    def _has_a_function(self, node: ast.expr) -> bool:
        if isinstance(node, ast.Tuple):
            return any(map(self._has_a_function, node.elts))
        return callable(obj := self.value_of(node)) and not self.needs_building(obj)

    def _item_nodes(self, node: ast.expr) -> list[ast.expr] | None:
        """Return a node for each item of a sequence whose length is known at compile time, or else None."""
        match node:
            case ast.Tuple(items) | ast.List(items) if not has_star(items):
                return items
            case ast.Name(name) if name in self.sizes:
                return [self.code(f"items[{position}]", items=node) for position in range(self.sizes[name])]
            case ast.Call(function, args, []) if self.value_of(function) is zip:
                columns = [self._item_nodes(argument) or [] for argument in args]
                is_even = len({len(column) for column in columns}) == 1
                return [self.tuple_of(row) for row in zip(*columns, strict=True)] if is_even else None
            case ast.Call(ast.Attribute(owner, "items" | "values" as method), [], []) if is_mapping(
                self.value_of(owner)
            ):
                values = list(getattr(self.value_of(owner), method)())
            case _:
                values = self.value_of(node)
        is_short = type(values) in (list, tuple) and len(values) <= _MAX_COPIES
        return [self._node_for(obj) for obj in values] if is_short else None

    def _node_for(self, obj: Any) -> ast.expr:
        return self.tuple_of(map(self._node_for, obj)) if type(obj) is tuple else self.as_global(obj)


def unroll(statements: list[ast.stmt]) -> None:
    """Copy the body of each loop that was marked for unrolling, once for each item.

    The copies are branches inside the loop, so `break`, `continue` and `else` keep their meaning.
    """
    loops = [node for statement in statements for node in ast.walk(statement) if isinstance(node, ast.For)]
    for loop in reversed(loops):  # the inner ones first
        if parts := vars(loop).pop("parts", None):
            chain: list[ast.stmt] = []
            for test, assignment in reversed(parts):
                body = [assignment, *deepcopy(loop.body)]
                chain = [ast.copy_location(ast.If(test, body, chain), loop)] if chain else body
            loop.body = chain
