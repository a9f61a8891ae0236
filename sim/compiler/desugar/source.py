"""Finds the syntax tree of a function from its code object, for desugaring and for other checks of user code."""

import __future__

import ast
import linecache
import sys
import warnings
from contextlib import suppress
from copy import deepcopy
from functools import lru_cache
from types import CodeType

from bluffsim.sim.compiler.inspection.dependencies import nested_codes


def definition(code: CodeType) -> ast.FunctionDef | None:
    """Return a function's syntax tree, or None if its source is missing, as at a bare prompt, or has changed."""
    for _ in range(2):
        if tree := _find(code, _text(code.co_filename)):
            return deepcopy(tree)
        linecache.checkcache(code.co_filename)  # an edited module may have been reloaded
    return None


def as_function(node: ast.Lambda, name: str) -> ast.FunctionDef:
    """Return a `def` statement that is equivalent to a lambda."""
    function = ast.parse(f"def {name}(): pass").body[0]
    assert isinstance(function, ast.FunctionDef)
    function.args, function.body = node.args, [ast.copy_location(ast.Return(node.body), node.body)]
    return ast.copy_location(function, node)


def _text(file: str) -> str:
    if file == "<string>" and "-c" in sys.orig_argv[:-1]:
        return sys.orig_argv[sys.orig_argv.index("-c") + 1]
    return "".join(linecache.getlines(file))


def _find(code: CodeType, text: str) -> ast.FunctionDef | None:
    line, flags = code.co_firstlineno, code.co_flags & __future__.annotations.compiler_flag
    statements = _statements(text)
    around = [statement for statement in statements if _first_line(statement) <= line <= (statement.end_lineno or 0)]
    # A notebook compiles each statement of a cell apart, which can give other instructions.
    if not any(code in _codes(tuple(part), flags) for part in (statements, around)):
        return None
    nodes = [
        node for statement in around for node in ast.walk(statement) if isinstance(node, ast.FunctionDef | ast.Lambda)
    ]
    matches = [node for node in nodes if (getattr(node, "name", "<lambda>"), _first_line(node)) == (code.co_name, line)]
    if len(matches) > 1:  # lambdas on one line: the innermost is the last
        matches = [node for node in matches if isinstance(node.body, ast.expr) and _spans(node.body, code)]
    return next((as_function(node, "key") if isinstance(node, ast.Lambda) else node for node in matches[::-1]), None)


@lru_cache(maxsize=32)
def _statements(text: str) -> list[ast.stmt]:
    with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
        return ast.parse(text).body
    return []


@lru_cache(maxsize=32)
def _codes(statements: tuple[ast.stmt, ...], flags: int) -> list[CodeType]:
    with suppress(SyntaxError), warnings.catch_warnings(action="ignore"):
        return list(nested_codes(compile(ast.Module(list(statements), []), "", "exec", flags, dont_inherit=True)))
    return []


def _first_line(node: ast.stmt | ast.expr) -> int:
    return min(part.lineno for part in [node, *getattr(node, "decorator_list", ())])


def _spans(body: ast.expr, code: CodeType) -> bool:
    """Return whether every instruction of `code` lies within the text of `body`."""
    starts = [(line, column) for line, _, column, end in code.co_positions() if line and column is not None and end]
    first, last = (body.lineno, body.col_offset), (body.end_lineno or 0, body.end_col_offset or 0)
    return bool(starts) and all(first <= start < last for start in starts)
