"""The last layer of the rewriter, which rewrites statements. `functions.rewrite` makes one for each function."""

import ast
from collections.abc import Sequence
from typing import Any

from bluffsim.sim.compiler.desugar.expressions import ExpressionRewriter
from bluffsim.sim.compiler.desugar.names import UNKNOWN
from bluffsim.sim.compiler.desugar.runtime import polyfills
from bluffsim.sim.compiler.desugar.usage import Usage, bound_in, has_star

CHANGES_A_GLOBAL = "compiled code cannot change a global; keep what changes in {memory}"
IMPORTS = "imports must be at the top of the file"
_REFUSED: dict[type, str] = {
    ast.Import: IMPORTS,
    ast.ImportFrom: IMPORTS,
    ast.ClassDef: "a class must be at the top of the file",
    ast.With: "compiled code has no 'with': open files at the top of the file, and test for zero before dividing",
}
_SET_READERS = (len, list, max, min, sorted, sum)


class StatementRewriter(ExpressionRewriter):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self._usage: Usage | None = None
        self._maybe_none: set[str] = set()

    def write_body(self, statements: Sequence[ast.stmt], usage: Usage) -> None:
        outer, self._usage = self._usage, usage
        self._write(statements)
        self._usage = outer

    def _refuse(self, cause: str, node: ast.stmt) -> None:
        """Record a problem in place of a statement. Its names are still bound, so that later lines add no errors."""
        self.emit("refused", refused=(refused := self.refuse(cause)))
        for name in sorted(bound_in(node)):
            self.emit("name = refused", name=self.name(name), refused=refused)

    def _block(self, statements: Sequence[ast.stmt]) -> list[ast.stmt]:
        with self.block() as written:
            self.emit("pass")
            self._write(statements)
        return written

    def _write(self, statements: Sequence[ast.stmt]) -> None:
        outer = self.at
        for node in statements:
            self.at = node
            self._statement(node)
        self.at = outer

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Assign([ast.Name(name) as target], value) if not self._is_global(target):
                self._bind(name, value)
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if _are_paired(targets, values):
                for target, held in zip(targets, [self.hold(self.value(part)) for part in values], strict=True):
                    self.assign(target, held)
            case ast.Assign([ast.Tuple(targets)], ast.Call(function, [ast.Starred(rows)], [])) if self.value_of(
                function
            ) is zip and not has_star(targets):
                self._columns(targets, self.listed(rows))
            case ast.Assign(targets, value):
                unpacks = isinstance(targets[0], ast.Tuple | ast.List) and self.is_lazy(value)
                held = self.hold(self.listed(value) if unpacks else self.value(value))
                for target in targets:
                    self.assign(target, held)
            case ast.AnnAssign(target, _, ast.expr() as value):
                self._statement(self.placed(ast.Assign([target], value)))
            case ast.AnnAssign() | ast.Global() | ast.Nonlocal():
                pass
            case ast.AugAssign():
                self._augmented_assign(node)
            case ast.If(test, body, otherwise):
                body, otherwise = self._narrowing(test, True) + body, self._narrowing(test, False) + otherwise
                self._branch(self.truth(test), body, otherwise)
            case ast.While():
                self._while(node)
            case ast.For(target, items, body, otherwise):
                with self.for_each(self.generator(items)) as item:
                    self.assign(target, item)
                    self._write(body)
                    outermost = self.loops[0]
                outermost.orelse = self._block(otherwise) if otherwise else []
            case ast.Match():
                self._match(self.hold(self.value(node.subject)), node.cases)
            case ast.FunctionDef(name):
                self._bind(name, node)
            case ast.Assert(test):
                if __debug__:
                    self.emit("if not test: raise AssertionError", test=self.truth(test))
            case ast.Raise(ast.expr()):  # the message is not needed: the call is repeated in Python to report it
                self.emit("raise ValueError")
            case ast.Try() if any(part.type and self.value_of(part.type) is not Exception for part in node.handlers):
                self._refuse("compiled code cannot tell one error from another: test for it with an 'if' first", node)
            case ast.Try():
                node.body = self._block(node.body)
                for handler in node.handlers:
                    handler.type, handler.body = handler.type and self.value(handler.type), self._block(handler.body)
                node.orelse, node.finalbody = (part and self._block(part) for part in (node.orelse, node.finalbody))
                self.out.append(node)
            case ast.Delete(targets):
                node.targets = [part if isinstance(part, ast.Name) else self.operands(part) for part in targets]
                self.out.append(node)
            case _ if type(node) in _REFUSED:
                self._refuse(_REFUSED[type(node)], node)
            case _:
                self.operands(node)
                self.out.append(node)

    def _bind(self, name: str, node: Any) -> None:
        """Bind a variable. A generator or a closure is only remembered, to be inlined where the variable is used."""
        assert self._usage
        readers = self._usage.readers(name)
        if _may_give_none(node):
            self._maybe_none.add(name)
        if isinstance(node, ast.Tuple) and readers is not None and not has_star(node.elts):
            self.sizes[name] = len(node.elts)
        if self.is_lazy(node) and self._usage.is_read_once(name):
            self.generators[name] = self.generator(node)
            return
        if closure := self.closure(node):
            if readers is not None:
                self.closures[name] = closure
                return
            value = self.as_value(closure)
        elif self.is_set(node) and readers and self._can_be_a_list(readers):
            value = self.items(node)
        elif isinstance(node, ast.Dict) and node.keys and readers and all(map(_reads_a_dict, readers)):
            value = self.table(node)
        else:
            value = self.value(node)
        self.emit("name = value", name=self.name(name), value=value)

    def _can_be_a_list(self, readers: list[tuple[Any, str]]) -> bool:
        """Return whether a list would do for every use of a set, and at least one use depends on the set's order."""
        needs_order = False
        for node, field in readers:
            if isinstance(node, ast.Call) and field == "args" and len(node.args) == 1:
                if not any(self.value_of(node.func) is function for function in _SET_READERS):
                    return False
                needs_order |= bool(node.keywords) or self.value_of(node.func) is list
            elif not (field in ("iter", "test") or _is_searched(node, field) or isinstance(node, ast.UnaryOp)):
                return False
            needs_order |= field == "iter"
        return needs_order

    def assign(self, target: ast.expr, value: ast.expr) -> None:
        if isinstance(target, ast.Tuple | ast.List):
            return self._unpack(target.elts, value)
        if self._is_global(target):
            return self.emit("refused", refused=self.refuse(CHANGES_A_GLOBAL))
        if not isinstance(target, ast.Name):
            value = self.hold(value)
            self.operands(target)
        self.emit("target = value", target=target, value=value)

    def _is_global(self, target: ast.expr) -> bool:
        if isinstance(target, ast.Name):
            return target.id not in self.locals and not self.is_fresh(target.id)
        return isinstance(target, ast.Subscript | ast.Attribute) and self.value_of(target.value) is not UNKNOWN

    def _unpack(self, targets: list[ast.expr], value: ast.expr) -> None:
        parts = {f"part{position}": self.new() for position in range(len(targets))}
        star = next((position for position, target in enumerate(targets) if isinstance(target, ast.Starred)), None)
        if star is None:
            self.emit(f"[{', '.join(parts)}] = value", **parts, value=value)
        else:
            items = self.variable(self.code("listed(value)", listed=polyfills.listed, value=value))
            self.emit(f"if len(items) < {len(targets) - 1}: raise ValueError", items=items)
            after = len(targets) - star - 1
            indexes = [*range(star), f"{star} : len(items) - {after}", *range(-after, 0)]
            for index, part in zip(indexes, parts.values(), strict=True):
                self.emit(f"part = items[{index}]", part=part, items=items)
        for target, part in zip(targets, parts.values(), strict=True):
            self.assign(target.value if isinstance(target, ast.Starred) else target, part)

    def _columns(self, targets: list[ast.expr], rows: ast.expr) -> None:
        """Emit the code for `these, those = zip(*pairs)`."""
        row = self.new()
        self.emit("if not rows: raise ValueError", rows=rows)
        self.emit(f"for row in rows:\n if len(row) != {len(targets)}: raise ValueError", row=row, rows=rows)
        for position, target in enumerate(targets):
            column = self.variable(self.code("[]"))
            self.emit(f"for row in rows: column.append(row[{position}])", row=row, rows=rows, column=column)
            self.assign(target, self.code("frozen(column)", frozen=polyfills.frozen, column=column))

    def _augmented_assign(self, node: ast.AugAssign) -> None:
        """Rewrite an augmented assignment. Python reads the target before it evaluates the right side."""
        if self._is_global(target := node.target):
            return self.emit("refused", refused=self.refuse(CHANGES_A_GLOBAL))
        if not isinstance(target, ast.Name):
            self.operands(target, hold=True)
        target.ctx = ast.Load()
        result = self.variable(target)
        other = self.listed(node.value) if self.is_lazy(node.value) else self.value(self.as_list(node.value))
        self.out.append(self.placed(ast.AugAssign(self.placed(ast.Name(result.id, ast.Store())), node.op, other)))
        self.emit("target = result", target=target, result=result)

    def _narrowing(self, test: ast.expr, outcome: bool) -> list[ast.stmt]:
        """Return statements that unwrap the variables which cannot be None when `test` has this outcome.

        numba allows few operations on a value that may be None.
        """
        match test:
            case ast.BoolOp(op, tests) if isinstance(op, ast.And) == outcome:
                return [statement for part in tests for statement in self._narrowing(part, outcome)]
            case ast.UnaryOp(ast.Not(), inner):
                return self._narrowing(inner, not outcome)
            case ast.Compare(ast.Name(name), [ast.Is() | ast.IsNot() as sign], [ast.Constant(None)]):
                is_not_none = isinstance(sign, ast.IsNot) == outcome
            case ast.Name(name):
                is_not_none = outcome and name in self._maybe_none
            case _:
                return []
        with self.block() as statements:
            # numba drops a branch by the type of a parameter, unless that is given another value.
            if is_not_none and self._usage and self._usage.is_assigned(name) and name not in self.closures:
                self.emit("name = there(name)", name=self.name(name), there=polyfills.unwrap_optional)
        return statements

    def _branch(self, test: ast.expr, body: Sequence[ast.stmt], otherwise: Sequence[ast.stmt]) -> None:
        if isinstance(test, ast.Constant):  # such as `if DEBUG:`
            return self._write(body if test.value else otherwise)
        branch = self.branch(test)
        branch.body, branch.orelse = self._block(body), self._block(otherwise) if otherwise else []

    def _while(self, node: ast.While) -> None:
        with self.block() as ahead:
            node.test = self.truth(node.test)
        node.body, otherwise = self._block(node.body), self._block(node.orelse) if node.orelse else []
        if not ahead:
            node.orelse = otherwise
            return self.out.append(node)
        ended = self.variable(self.code("False"))
        with self.block(ahead):
            self.emit("if not test: ended = True; break", test=node.test, ended=ended)
        self.out.append(self.placed(ast.While(self.code("True"), ahead + node.body, [])))
        self.branch(ended).body += otherwise

    def _match(self, subject: ast.expr, cases: list[ast.match_case]) -> None:
        """Rewrite a `match` as a chain of `if` statements."""
        chain: list[ast.stmt] = []
        for case in reversed(cases):
            test = self._joined(ast.And(), [self._pattern_test(case.pattern, subject), case.guard])
            chain = [ast.copy_location(ast.If(test, case.body, chain), case.pattern)]
        self._write(chain)

    def _pattern_test(self, pattern: ast.pattern, subject: ast.expr) -> ast.expr:
        """Return an expression that tests whether `subject` matches a pattern, and binds the pattern's names."""
        self.at = pattern
        match pattern:
            case ast.MatchValue(value):
                return self.code("subject == value", subject=subject, value=value)
            case ast.MatchSingleton(value):
                return self.code(f"subject is {value}", subject=subject)
            case ast.MatchOr(patterns):
                return self._joined(ast.Or(), [self._pattern_test(part, subject) for part in patterns])
            case ast.MatchAs(inner, name):
                bind = name and self.code("len((target := subject,)) > 0", target=self.name(name), subject=subject)
                return self._joined(ast.And(), [inner and self._pattern_test(inner, subject), bind])
            case ast.MatchSequence(patterns) if not any(isinstance(part, ast.MatchStar) for part in patterns):
                parts = [self.code(f"subject[{position}]", subject=subject) for position in range(len(patterns))]
                fits = self.code(f"len(subject) == {len(patterns)}", subject=subject)
                return self._joined(ast.And(), [fits, *map(self._pattern_test, patterns, parts)])
        return self.refuse("a compiled 'case' takes values, names and tuples of them: write this one as an 'if'")

    def _joined(self, op: ast.boolop, parts: list[Any]) -> ast.expr:
        tests = [part for part in parts if part] or [self.code("True")]
        return self.placed(ast.BoolOp(op, tests)) if len(tests) > 1 else tests[0]


def _may_give_none(node: ast.AST) -> bool:
    """Return whether an expression may be None, as far as its own text shows."""
    match node:
        case ast.Call(function, args, kwargs):
            is_get = getattr(function, "attr", "") == "get" and len(args) == 1
            return is_get or any(
                map(_may_give_none, [*args[1:], *(keyword.value for keyword in kwargs if keyword.arg == "default")])
            )
        case ast.IfExp(_, yes, no):
            return _may_give_none(yes) or _may_give_none(no)
    return isinstance(node, ast.Constant) and node.value is None


def _are_paired(targets: list[ast.expr], values: list[ast.expr]) -> bool:
    return len(targets) == len(values) and not has_star(targets + values)


def _is_searched(node: Any, field: str) -> bool:
    return field == "comparators" and all(isinstance(sign, ast.In | ast.NotIn) for sign in node.ops)


def _reads_a_dict(reader: tuple[Any, str]) -> bool:
    node, field = reader
    if isinstance(node, ast.Subscript):
        return field == "value" and isinstance(node.ctx, ast.Load)
    is_a_reading_method = getattr(node, "attr", "") in ("get", "items", "keys", "values")
    return is_a_reading_method or field == "iter" or _is_searched(node, field)
