"""Rejects a user's code whose choices depend on the clock or on system randomness, which no seed can repeat.

This is a taint analysis by name, through assignments and conditions, so code that only prints or records a time is
accepted. `functions.py` calls it for every strategy and rule file.
"""

import ast
import linecache
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from bluffsim.sim.compiler.desugar.source import definition
from bluffsim.sim.compiler.inspection.origins import is_bluffsims
from bluffsim.sim.compiler.program import Program
from bluffsim.sim.errors import InputError
from bluffsim.sim.util.roles import Role

_CLOCKS = ("time", "monotonic", "perf_counter", "process_time", "thread_time")
_SOURCES = {
    *(f"time.{clock}{unit}" for clock in _CLOCKS for unit in ("", "_ns")),
    *(f"datetime.{name}" for name in ("date.today", "datetime.now", "datetime.today", "datetime.utcnow")),
    *(f"secrets.{name}" for name in ("choice", "randbelow", "randbits", "token_bytes", "token_hex", "SystemRandom")),
    *("os.getpid", "os.urandom", "random.SystemRandom", "timeit.default_timer", "uuid.uuid1", "uuid.uuid4"),
}
_SOURCES_IF_BARE = {"random.seed", "time.gmtime", "time.localtime"}
_LAST_NAMES = {source.rpartition(".")[2] for source in _SOURCES | _SOURCES_IF_BARE}


def check_repeatable(programs: Mapping[str, Program], author: str, role: Role) -> None:
    """Raise `InputError` if any of these functions could behave differently in two runs of one seed."""
    scopes, tainted, size = list(_scopes(programs.values())), dict[object, str](), None
    while size != (size := len(tainted)):
        for scope in scopes:
            scope.propagate(tainted)
    for key, program in programs.items():
        if source := tainted.get(key) or tainted.get(program.function.__name__):
            raise InputError(
                f"{author} depends on {source}, so a seed would not repeat its games. For random numbers use "
                f"{role.dice}, and limit a search by a count of steps."
            )


def _scopes(programs: Iterable[Program]) -> Iterator["_Scope"]:
    """Yield a scope for each function reached, and for all the code of any file that bluffsim itself ran."""
    helpers = dict.fromkeys(obj for program in programs for obj in program.own.helpers if not is_bluffsims(obj))
    trees: dict[object, tuple[ast.AST | None, Any]] = {}
    for helper in helpers:
        file = helper.__code__.co_filename
        if file != helper.__globals__.get("__file__") or _is_imported(helper.__globals__):
            trees[helper] = definition(helper.__code__), helper
        else:
            trees.setdefault(file, (ast.parse("".join(linecache.getlines(file))), helper))
    modules = (obj for helper in helpers for obj in helper.__globals__.values() if isinstance(obj, ModuleType))
    sources = [(tree, helper.__code__.co_filename, helper.__globals__) for tree, helper in trees.values() if tree]
    for module in dict.fromkeys(modules):  # a neighbour may hold only data
        if (file := vars(module).get("__file__") or "") and file not in trees and not _is_imported(vars(module)):
            sources.append((ast.parse("".join(linecache.getlines(file))), file, vars(module)))
    for tree, file, variables in sources:
        imports = _imports(tree, variables)
        for node in ast.walk(tree):
            if node is tree or isinstance(node, ast.FunctionDef):
                yield _Scope(node, file, imports)


def _is_main(node: ast.AST) -> bool:
    return isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'"


def _is_imported(variables: Mapping[str, Any]) -> bool:
    """Return whether these globals are an imported module's. It ran earlier, so its values are the caller's affair."""
    return variables.get("__name__") in sys.modules


def _imports(tree: ast.AST, variables: Mapping[str, Any]) -> dict[str, str]:
    """Return the full name of whatever each short name was imported as."""
    full_names = {}
    for name, value in variables.items():
        if isinstance(value, ModuleType):
            full_names[name] = value.__name__
        elif isinstance(value, type) or (callable(value) and getattr(value, "__name__", "") in _LAST_NAMES):
            full_names[name] = f"{getattr(value, '__module__', '')}.{value.__name__}".replace("posix.", "os.")
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            package = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            full_names |= {alias.asname or alias.name: package + alias.name for alias in node.names}
    return full_names


class _Scope:
    """The statements of one function, or of the top of a file and its classes."""

    def __init__(self, tree: Any, file: str, imports: Mapping[str, str]) -> None:
        self._file, self._imports, self._name = Path(file).name, imports, getattr(tree, "name", None)
        self._nodes, self._locals = [node for node in ast.iter_child_nodes(tree) if not _is_main(node)], set[str]()
        for node in self._nodes:
            self._nodes += [] if isinstance(node, ast.FunctionDef) else ast.iter_child_nodes(node)
        if self._name:
            outer = {name for node in self._nodes if isinstance(node, ast.Global | ast.Nonlocal) for name in node.names}
            stored = {node.id for node in self._nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
            self._locals = (stored | {node.arg for node in self._nodes if isinstance(node, ast.arg)}) - outer

    def propagate(self, tainted: dict[object, str]) -> None:
        """Taint each name whose value comes from a source or from a tainted name, and record that source."""
        for node in self._nodes:
            cause: Any = getattr(node, "test", None) or getattr(node, "iter", None)
            if isinstance(node, ast.arguments):
                cause, effects = node, [self._name]
            elif isinstance(node, ast.If | ast.While | ast.For):
                effects = [key for inner in ast.walk(node) for key in self._changed_by(inner)]
            else:
                cause, effects = node, self._changed_by(node)
            if effects and (source := self._source(cause, tainted)):
                for key in effects:
                    tainted.setdefault(key, source)

    def _changed_by(self, node: ast.AST) -> list[Any]:
        """Return the names that a statement changes. A function's name stands for what it returns."""
        if isinstance(node, ast.Return | ast.Yield | ast.Break | ast.Continue):
            return [self._name]
        if isinstance(node, ast.Expr) and isinstance(call := node.value, ast.Call):
            if self._full_name(call.func).endswith("random.seed"):
                return ["random", *(name for name, full in self._imports.items() if "random." in full)]
            receiver = call.func.value if isinstance(call.func, ast.Attribute) else None
            # As in `times.append(now)`. A call on a module or on `self` is taken to record the value somewhere else.
            is_data = receiver and getattr(receiver, "id", "") not in ("self", *self._imports)
            return self._keys(receiver) if receiver and is_data else []
        if isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.NamedExpr | ast.For):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            return [key for target in targets for key in self._keys(target)]
        return []

    def _keys(self, node: ast.AST) -> list[object]:
        if isinstance(node, ast.Name):
            return [(self, node.id) if node.id in self._locals else node.id]
        if isinstance(node, ast.Attribute):
            return [node.attr]
        if isinstance(node, ast.Subscript | ast.Starred):
            return self._keys(node.value)
        return [key for item in getattr(node, "elts", ()) for key in self._keys(item)]

    def _source(self, tree: ast.AST, tainted: Mapping[object, str]) -> str | None:
        for node in ast.walk(tree):
            if isinstance(node, ast.Call):
                name = self._full_name(node.func)
                if name in _SOURCES or (name in _SOURCES_IF_BARE and not node.args):
                    return f"{name}() ({self._file}, line {node.lineno})"
            elif isinstance(node, ast.Name | ast.Attribute) and (source := tainted.get(self._keys(node)[0])):
                return source
        return None

    def _full_name(self, node: ast.AST) -> str:
        if isinstance(node, ast.Attribute):
            return f"{self._full_name(node.value)}.{node.attr}"
        return self._imports.get(node.id, node.id) if isinstance(node, ast.Name) else ""
