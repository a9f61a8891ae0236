"""Writes the statements of a rewritten function. Each has the line of the author's code that it stands for."""

import ast
import builtins
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from typing import Any

from bluffsim.sim.compiler.desugar.runtime import polyfills
from bluffsim.sim.compiler.desugar.usage import N


class Emitter:
    def __init__(self, at: ast.stmt) -> None:
        self.at: ast.stmt | ast.expr | ast.pattern = at  # the node that is being rewritten
        self.out: list[ast.stmt] = []
        self.globals: dict[str, Any] = {"__name__": "bluffsim.sim.compiler.clones", "__builtins__": vars(builtins)}
        self.refusals: list[tuple[str, int]] = []  # each cause, and its line
        self._made: set[str] = set()

    def fresh(self, name: str = "") -> str:
        """A name that nothing else has. Messages leave out its number."""
        self._made.add(name := f"{name}__{len(self._made)}")
        return name

    def is_fresh(self, name: str) -> bool:
        return name in self._made

    def new(self) -> ast.Name:
        return self.name(self.fresh())

    def name(self, name: str) -> ast.Name:
        return self.placed(ast.Name(name, ast.Load()))

    def refer(self, thing: object, name: str = "") -> ast.Name:
        self.globals[name := self.fresh(name)] = thing
        return self.name(name)

    def placed(self, node: N) -> N:
        vars(node).update(lineno=self.at.lineno, end_lineno=self.at.lineno, col_offset=0, end_col_offset=0)
        return node

    def tuple_of(self, items: Iterable[ast.expr]) -> ast.Tuple:
        return self.placed(ast.Tuple(list(items), ast.Load()))

    def call_of(self, function: ast.expr, /, *given: ast.expr, **named: ast.expr) -> ast.Call:
        return self.placed(ast.Call(function, list(given), [self.placed(ast.keyword(*pair)) for pair in named.items()]))

    def code(self, template: str, /, **parts: Any) -> ast.expr:
        """An expression. A name in it is one of `parts`, which are nodes or other things, or else is built in."""
        (statement,) = self._filled(template, parts)
        assert isinstance(statement, ast.Expr)
        return statement.value

    def emit(self, template: str, /, **parts: Any) -> None:
        """The same for statements, which are written out."""
        self.out += self._filled(template, parts)

    def _filled(self, template: str, parts: dict[str, Any]) -> list[ast.stmt]:
        writer = self

        class Filler(ast.NodeTransformer):
            def visit_Name(self, node: ast.Name) -> Any:
                part = parts[node.id] if node.id in parts else getattr(builtins, node.id)
                if not isinstance(part, ast.AST):
                    return writer.refer(part, node.id)
                part = deepcopy(part)
                if isinstance(node.ctx, ast.Store):
                    vars(part)["ctx"] = node.ctx
                return part

        tree = ast.parse(template)
        for node in ast.walk(tree):
            self.placed(node)
        statements: list[ast.stmt] = Filler().visit(tree).body
        return statements

    def variable(self, value: ast.expr) -> ast.Name:
        self.emit("name = value", name=(name := self.new()), value=value)
        return name

    def hold(self, value: ast.expr) -> ast.expr:
        """Work it out now, and once."""
        fixed = isinstance(value, ast.Constant) or (isinstance(value, ast.Name) and value.id in self.globals)
        return value if fixed else self.variable(value)

    @contextmanager
    def block(self, statements: list[ast.stmt] | None = None) -> Iterator[list[ast.stmt]]:
        """What is written within goes into this list."""
        outer, self.out = self.out, [] if statements is None else statements
        try:
            yield self.out
        finally:
            self.out = outer

    def branch(self, test: ast.expr) -> ast.If:
        self.out.append(branch := self.placed(ast.If(test, [self.placed(ast.Pass())], [])))
        return branch

    def refuse(self, cause: str) -> ast.expr:
        self.refusals.append((cause, self.at.lineno))
        return self.code("refused()", refused=polyfills.refused)
