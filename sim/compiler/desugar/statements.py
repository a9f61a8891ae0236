"""Rewrites the statements of a function, and of the functions inside it."""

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
_READ_A_SET = (len, list, max, min, sorted, sum)


class StatementRewriter(ExpressionRewriter):
    def __init__(self, *given: Any) -> None:
        super().__init__(*given)
        self._usage: Usage | None = None
        self._maybe_none: set[str] = set()

    def write_body(self, statements: Sequence[ast.stmt], usage: Usage) -> None:
        outer, self._usage = self._usage, usage
        self._write(statements)
        self._usage = outer

    def _refuse(self, cause: str, node: ast.stmt) -> None:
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
                self._name(name, value)
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if _pair_off(targets, values):
                for target, held in zip(targets, [self.hold(self.value(each)) for each in values], strict=True):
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
                self._update(node)
            case ast.If(test, body, otherwise):
                body, otherwise = self._narrowing(test, True) + body, self._narrowing(test, False) + otherwise
                self._branch(self.truth(test), body, otherwise)
            case ast.While():
                self._while(node)
            case ast.For(target, items, body, otherwise):
                with self.each(self.stream(items)) as item:
                    self.assign(target, item)
                    self._write(body)
                    outermost = self.loops[0]
                outermost.orelse = self._block(otherwise) if otherwise else []
            case ast.Match():
                self._match(self.hold(self.value(node.subject)), node.cases)
            case ast.FunctionDef(name):
                self._name(name, node)
            case ast.Assert(test):
                if __debug__:
                    self.emit("if not test: raise AssertionError", test=self.truth(test))
            case ast.Raise(ast.expr()):  # its message is never seen: plain Python is asked, to say what went wrong
                self.emit("raise ValueError")
            case ast.Try() if any(each.type and self.value_of(each.type) is not Exception for each in node.handlers):
                self._refuse("compiled code cannot tell one error from another: test for it with an 'if' first", node)
            case ast.Try():
                node.body = self._block(node.body)
                for handler in node.handlers:
                    handler.type, handler.body = handler.type and self.value(handler.type), self._block(handler.body)
                node.orelse, node.finalbody = (each and self._block(each) for each in (node.orelse, node.finalbody))
                self.out.append(node)
            case ast.Delete(targets):
                node.targets = [each if isinstance(each, ast.Name) else self.operands(each) for each in targets]
                self.out.append(node)
            case _ if type(node) in _REFUSED:
                self._refuse(_REFUSED[type(node)], node)
            case _:
                self.operands(node)
                self.out.append(node)

    def _name(self, name: str, node: Any) -> None:
        assert self._usage
        readers = self._usage.readers(name)
        if _may_give_none(node):
            self._maybe_none.add(name)
        if isinstance(node, ast.Tuple) and readers is not None and not has_star(node.elts):
            self.sizes[name] = len(node.elts)
        if self.is_lazy(node) and self._usage.is_read_once(name):
            self.waiting[name] = self.stream(node)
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
            is_call = isinstance(node, ast.Call) and self.value_of(node.func) is dict and not node.args + node.keywords
            self.dicts |= {name} if is_call or (isinstance(node, ast.Dict) and not node.keys) else set()
            value = self.value(node)
        self.emit("name = value", name=self.name(name), value=value)

    def _can_be_a_list(self, readers: list[tuple[Any, str]]) -> bool:
        """Whether a set is read only in ways that a list does as well for, and one of them needs its order."""
        needs_order = False
        for node, field in readers:
            if isinstance(node, ast.Call) and field == "args" and len(node.args) == 1:
                if not any(self.value_of(node.func) is function for function in _READ_A_SET):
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
        parts = {f"part{place}": self.new() for place in range(len(targets))}
        star = next((place for place, each in enumerate(targets) if isinstance(each, ast.Starred)), None)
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
        """`these, those = zip(*pairs)`."""
        row = self.new()
        self.emit("if not rows: raise ValueError", rows=rows)
        self.emit(f"for row in rows:\n if len(row) != {len(targets)}: raise ValueError", row=row, rows=rows)
        for place, target in enumerate(targets):
            column = self.variable(self.code("[]"))
            self.emit(f"for row in rows: column.append(row[{place}])", row=row, rows=rows, column=column)
            self.assign(target, self.code("frozen(column)", frozen=polyfills.frozen, column=column))

    def _update(self, node: ast.AugAssign) -> None:
        """Python reads the target before it works out the other side."""
        if self._is_global(target := node.target):
            return self.emit("refused", refused=self.refuse(CHANGES_A_GLOBAL))
        if not isinstance(target, ast.Name):
            self.operands(target, hold=True)
        target.ctx = ast.Load()
        result = self.variable(target)
        other = self.listed(node.value) if self.is_lazy(node.value) else self.value(node.value)
        self.out.append(self.placed(ast.AugAssign(self.placed(ast.Name(result.id, ast.Store())), node.op, other)))
        self.emit("target = result", target=target, result=result)

    def _narrowing(self, test: ast.expr, outcome: bool) -> list[ast.stmt]:
        """Tells numba which variables are not None where a test has come out so, since it takes few that may be."""
        match test:
            case ast.BoolOp(how, tests) if isinstance(how, ast.And) == outcome:
                return [each for part in tests for each in self._narrowing(part, outcome)]
            case ast.UnaryOp(ast.Not(), inner):
                return self._narrowing(inner, not outcome)
            case ast.Compare(ast.Name(name), [ast.Is() | ast.IsNot() as sign], [ast.Constant(None)]):
                is_there = isinstance(sign, ast.IsNot) == outcome
            case ast.Name(name):
                is_there = outcome and name in self._maybe_none
            case _:
                return []
        with self.block() as statements:
            # numba drops a branch by the type of a parameter, unless that is given another value.
            if is_there and self._usage and self._usage.is_assigned(name) and name not in self.closures:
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
        """As a chain of `if`s."""
        chain: list[ast.stmt] = []
        for case in reversed(cases):
            test = self._joined(ast.And(), [self._test(case.pattern, subject), case.guard])
            chain = [ast.copy_location(ast.If(test, case.body, chain), case.pattern)]
        self._write(chain)

    def _test(self, pattern: ast.pattern, subject: ast.expr) -> ast.expr:
        self.at = pattern
        match pattern:
            case ast.MatchValue(value):
                return self.code("subject == value", subject=subject, value=value)
            case ast.MatchSingleton(value):
                return self.code(f"subject is {value}", subject=subject)
            case ast.MatchOr(patterns):
                return self._joined(ast.Or(), [self._test(each, subject) for each in patterns])
            case ast.MatchAs(inner, name):
                bind = name and self.code("len((target := subject,)) > 0", target=self.name(name), subject=subject)
                return self._joined(ast.And(), [inner and self._test(inner, subject), bind])
            case ast.MatchSequence(patterns) if not any(isinstance(each, ast.MatchStar) for each in patterns):
                parts = [self.code(f"subject[{place}]", subject=subject) for place in range(len(patterns))]
                fits = self.code(f"len(subject) == {len(patterns)}", subject=subject)
                return self._joined(ast.And(), [fits, *map(self._test, patterns, parts)])
        return self.refuse("a compiled 'case' takes values, names and tuples of them: write this one as an 'if'")

    def _joined(self, how: ast.boolop, parts: list[Any]) -> ast.expr:
        tests = [part for part in parts if part] or [self.code("True")]
        return self.placed(ast.BoolOp(how, tests)) if len(tests) > 1 else tests[0]


def _may_give_none(node: ast.AST) -> bool:
    """As far as one line shows."""
    match node:
        case ast.Call(function, given, named):
            is_get = getattr(function, "attr", "") == "get" and len(given) == 1
            return is_get or any(
                map(_may_give_none, [*given[1:], *(each.value for each in named if each.arg == "default")])
            )
        case ast.IfExp(_, yes, no):
            return _may_give_none(yes) or _may_give_none(no)
    return isinstance(node, ast.Constant) and node.value is None


def _pair_off(targets: list[ast.expr], values: list[ast.expr]) -> bool:
    return len(targets) == len(values) and not has_star(targets + values)


def _is_searched(node: Any, field: str) -> bool:
    return field == "comparators" and all(isinstance(sign, ast.In | ast.NotIn) for sign in node.ops)


def _reads_a_dict(reader: tuple[Any, str]) -> bool:
    node, field = reader
    if isinstance(node, ast.Subscript):
        return field == "value" and isinstance(node.ctx, ast.Load)
    is_a_reading_method = getattr(node, "attr", "") in ("get", "items", "keys", "values")
    return is_a_reading_method or field == "iter" or _is_searched(node, field)
