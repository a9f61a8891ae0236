"""Rewrites a game's or a rule's calls of `table.ask`, `table.measure` and `table.say` into forms that compile.

Names become numbers, and keyword facts become a tuple. A run tells no story, so `say` is dropped, provided that working
out its text changes nothing. `clones.py` applies this to each function before the rest of the desugaring.
"""

import ast
import collections
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from types import FunctionType
from typing import Any

from bluffsim.sim.compiler.desugar.functions import Problem
from bluffsim.sim.compiler.desugar.source import definition
from bluffsim.sim.compiler.desugar.usage import COMPREHENSIONS, has_star

_PURE_METHODS = """capitalize count format get index items join keys left_of lower replace right_of strip title upper
    values among answer card hand lives loss lost nth of starting_lives was_right without"""
_PURE_BUILTINS = """abs all any bool divmod enumerate float format int len list max min range repr reversed round set
    sorted str sum tuple zip"""
_IMPURE = "a run skips say(), so its text must change nothing. Work this out on a line of its own"
_PARAMETERS = {"ask": ["seat", "name", "options"], "measure": ["name", "value"]}
_WRITE_IT_OUT = {
    "ask": "write each argument out, with no * or **, in this order: table.ask(seat, 'bid', options, fact=value)",
    "measure": "write each argument out, with no * or **, in this order: table.measure('lies', value, seat)",
}


def names_code(facts: Iterable[str]) -> int:
    """Return a number that stands for the names of a decision's facts, in any order."""
    return zlib.crc32(" ".join(sorted(facts)).encode())


def table_call(node: ast.AST) -> tuple[str, str | None] | None:
    """If a node calls `ask` or `measure`, return which, and the name that it gives if that is written out."""
    if not (isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)):
        return None
    if node.func.attr not in _PARAMETERS:
        return None
    name = given.value if isinstance(given := name_argument(node), ast.Constant) else None
    return node.func.attr, name if isinstance(name, str) else None


def name_argument(call: Any) -> ast.expr | None:
    """Return the expression that a call of `ask` or `measure` gives as the name."""
    place = _PARAMETERS[call.func.attr].index("name")
    given = [*call.args[place : place + 1], *(keyword.value for keyword in call.keywords if keyword.arg == "name")]
    return given[0] if given else None


@dataclass(frozen=True)
class TableCalls:
    """The rewriting for one game or rule file."""

    choices: Sequence[str]
    measures: Sequence[str]
    ends_with_result: object = None  # the function whose `return` gives the outcome of a game

    def rewrite(self, function: FunctionType, tree: ast.FunctionDef) -> list[Problem]:
        """Change a function's tree in place, and return whatever in it cannot be compiled."""
        rewriter = _Rewriter(self, function)
        rewriter.generic_visit(tree)
        if function is self.ends_with_result:
            _report_returns(tree, [*tree.args.posonlyargs, *tree.args.args][0].arg)
        ast.fix_missing_locations(tree)
        return [(cause, function.__code__.co_filename, line) for cause, line in rewriter.problems]


class _Rewriter(ast.NodeTransformer):
    def __init__(self, calls: TableCalls, function: FunctionType) -> None:
        self._calls, self._function = calls, function
        self.problems: list[tuple[str, int]] = []

    def visit_Expr(self, node: ast.Expr) -> Any:
        call: Any = node.value
        if not (isinstance(call, ast.Call) and getattr(call.func, "attr", "") == "say"):
            return self.generic_visit(node)
        parts = [*call.args, *call.keywords]
        lookups = [each for part in parts for each in _lookups(part)] if _may_insert(self._function) else []
        if not all(_is_pure(part, self._function, set(), lookups) for part in parts):
            self.problems.append((_IMPURE, node.lineno))
        return [ast.copy_location(kept, node) for kept in (ast.Pass(), *map(ast.Expr, map(self.visit, lookups)))]

    def visit_Call(self, node: Any) -> Any:
        self.generic_visit(node)
        if (found := table_call(node)) is None:
            return node
        method, name = found
        parameters = _PARAMETERS[method]
        while node.keywords and parameters[len(node.args) :][:1] == [node.keywords[0].arg]:
            node.args.append(node.keywords.pop(0).value)
        keywords = [keyword.arg for keyword in node.keywords]
        if len(node.args) < len(parameters) or has_star([*node.args, *node.keywords]):
            self.problems.append((_WRITE_IT_OUT[method], node.lineno))
            return ast.copy_location(ast.Constant(0), node)
        for taken in (keyword for keyword in keywords if keyword in parameters):
            self.problems.append((f"{method}() has its own argument '{taken}'. Use another name", node.lineno))
        if method == "ask":
            seat, given, *options = node.args
            slots = [ast.Constant(sorted(keywords).index(keyword)) for keyword in keywords]
            facts = [ast.Tuple([slot, each.value], ast.Load()) for slot, each in zip(slots, node.keywords, strict=True)]
            numbers = [_number_of(given, name, self._calls.choices), ast.Constant(names_code(keywords))]
            node.args, node.keywords = [seat, *numbers, *options, ast.Tuple(list(facts), ast.Load())], []
        else:
            node.args[0] = _number_of(node.args[0], name, self._calls.measures)
        node.func.attr = f"_{method}"
        return node


def _number_of(given: ast.expr, name: str | None, names: Sequence[str]) -> ast.expr:
    """Return an expression for a name's position in `names`. One that is not written out is looked up in play."""
    if name is not None:
        return ast.copy_location(ast.Constant(names.index(name)), given)
    known = ast.Tuple([ast.Constant(each) for each in names], ast.Load())
    return ast.copy_location(ast.Call(ast.Attribute(known, "index", ast.Load()), [given], []), given)


def _report_returns(node: Any, table: str) -> None:
    """Turn `return outcome` into `table._end(outcome)`, since one path may give a seat and another a list."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Return) and child.value:
            method = ast.Attribute(ast.Name(table, ast.Load()), "_end", ast.Load())
            child.value = _on_each_branch(method, child.value)
        elif not isinstance(child, ast.FunctionDef | ast.Lambda):
            _report_returns(child, table)


def _on_each_branch(method: ast.expr, outcome: ast.expr) -> ast.expr:
    if isinstance(outcome, ast.IfExp):
        outcome.body, outcome.orelse = _on_each_branch(method, outcome.body), _on_each_branch(method, outcome.orelse)
        return outcome
    return ast.copy_location(ast.Call(method, [outcome], []), outcome)


def _may_insert(function: FunctionType) -> bool:
    """Whether a function's file can make a `defaultdict`, to which even a look-up adds a key."""
    return any(each is collections or each is collections.defaultdict for each in function.__globals__.values())


def _lookups(node: ast.AST) -> list[ast.Subscript]:
    """Return the look-ups in an expression that happen exactly once, in their order."""
    if isinstance(node, ast.Subscript):
        return [node]
    is_conditional = isinstance(node, (ast.IfExp, ast.BoolOp, ast.Compare, ast.Lambda, *COMPREHENSIONS))
    return [] if is_conditional else [each for child in ast.iter_child_nodes(node) for each in _lookups(child)]


def _is_pure(tree: ast.AST, function: FunctionType, seen: set[object], kept: Sequence[ast.AST] = ()) -> bool:
    """Whether running some code surely changes nothing outside it. It may call the author's functions that are pure."""
    still_run = {node for each in kept for node in ast.walk(each)}
    for node in ast.walk(tree):
        if isinstance(node, ast.NamedExpr | ast.Global | ast.Nonlocal | ast.AugAssign):
            return False
        if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
            return False
        if isinstance(node, ast.Subscript) and node not in still_run and _may_insert(function):
            return False
        if isinstance(node, ast.Call) and not _calls_pure(node.func, function, seen):
            return False
    return True


def _calls_pure(callee: ast.expr, function: FunctionType, seen: set[object]) -> bool:
    if isinstance(callee, ast.Attribute):
        return callee.attr in _PURE_METHODS.split()
    if not isinstance(callee, ast.Name):
        return False
    if (helper := function.__globals__.get(callee.id)) is None:
        return callee.id in _PURE_BUILTINS.split()
    if isinstance(helper, type) or helper in seen:  # such as an enum, which gives a number its name
        return hasattr(helper, "__members__") or helper in seen
    tree = definition(helper.__code__) if isinstance(helper, FunctionType) else None
    return tree is not None and _is_pure(tree, helper, seen | {helper})
