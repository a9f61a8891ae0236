"""The base of the rewriter, which builds new statements. Each gets the line number of the user's code it replaces."""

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
        self._fresh_names: set[str] = set()

    def fresh(self, name: str = "") -> str:
        """Return a unique name. Error messages leave out its numeric suffix."""
        self._fresh_names.add(name := f"{name}__{len(self._fresh_names)}")
        return name

    def is_fresh(self, name: str) -> bool:
        return name in self._fresh_names

    def new(self) -> ast.Name:
        """Return the node of a new temporary variable."""
        return self.name(self.fresh())

    def name(self, name: str) -> ast.Name:
        return self.placed(ast.Name(name, ast.Load()))

    def refer(self, obj: object, name: str = "") -> ast.Name:
        """Add `obj` to the globals of the new function, and return the node of its name."""
        self.globals[name := self.fresh(name)] = obj
        return self.name(name)

    def placed(self, node: N) -> N:
        """Give a node the line number of the code that is being rewritten, and return it."""
        vars(node).update(lineno=self.at.lineno, end_lineno=self.at.lineno, col_offset=0, end_col_offset=0)
        return node

    def tuple_of(self, items: Iterable[ast.expr]) -> ast.Tuple:
        return self.placed(ast.Tuple(list(items), ast.Load()))

    def call_of(self, function: ast.expr, /, *args: ast.expr, **kwargs: ast.expr) -> ast.Call:
        return self.placed(ast.Call(function, list(args), [self.placed(ast.keyword(*pair)) for pair in kwargs.items()]))

    def code(self, template: str, /, **parts: Any) -> ast.expr:
        """Return the expression that a template gives.

        Each name in the template is a built-in or a key of `parts`, whose values are nodes or Python objects.
        """
        (statement,) = self._filled(template, parts)
        assert isinstance(statement, ast.Expr)
        return statement.value

    def emit(self, template: str, /, **parts: Any) -> None:
        """Append the statements that a template gives, filled in as by `code`."""
        self.out += self._filled(template, parts)

    def _filled(self, template: str, parts: dict[str, Any]) -> list[ast.stmt]:
        emitter = self

        class Filler(ast.NodeTransformer):
            def visit_Name(self, node: ast.Name) -> Any:
                part = parts[node.id] if node.id in parts else getattr(builtins, node.id)
                if not isinstance(part, ast.AST):
                    return emitter.refer(part, node.id)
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
        """Emit an assignment of `value` to a new variable, and return that variable."""
        self.emit("name = value", name=(name := self.new()), value=value)
        return name

    def hold(self, value: ast.expr) -> ast.expr:
        """Evaluate `value` now, and return an expression that reads the result without evaluating it again."""
        fixed = isinstance(value, ast.Constant) or (isinstance(value, ast.Name) and value.id in self.globals)
        return value if fixed else self.variable(value)

    @contextmanager
    def block(self, statements: list[ast.stmt] | None = None) -> Iterator[list[ast.stmt]]:
        """Send the statements that are emitted inside the `with` to this list, or to a new one."""
        outer, self.out = self.out, [] if statements is None else statements
        try:
            yield self.out
        finally:
            self.out = outer

    def branch(self, test: ast.expr) -> ast.If:
        """Emit an empty `if` statement, and return it to be filled in."""
        self.out.append(branch := self.placed(ast.If(test, [self.placed(ast.Pass())], [])))
        return branch

    def refuse(self, cause: str) -> ast.expr:
        """Record a problem at the current line, and return an expression that fails to compile."""
        self.refusals.append((cause, self.at.lineno))
        return self.code("refused()", refused=polyfills.refused)
