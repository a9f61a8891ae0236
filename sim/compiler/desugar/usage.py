"""How a function uses its variables, read from its tree before that is rewritten."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from copy import deepcopy
from typing import Any, TypeVar

N = TypeVar("N", bound=ast.AST)

COMPREHENSIONS = (ast.GeneratorExp, ast.ListComp, ast.SetComp, ast.DictComp)
_BOUND_IN = {ast.Name: "id", ast.arg: "arg", ast.FunctionDef: "name", ast.ClassDef: "name", ast.MatchAs: "name"}


def renamed(tree: N, names: Mapping[str, str]) -> N:
    """A copy. What binds a name is renamed with what reads it, so an inner scope keeps its meaning."""
    tree = deepcopy(tree)
    for node in ast.walk(tree):
        if (field := _BOUND_IN.get(type(node))) and getattr(node, field) in names:
            setattr(node, field, names[getattr(node, field)])
        elif isinstance(node, ast.Global | ast.Nonlocal):
            node.names = [names.get(name, name) for name in node.names]
    return tree


def has_star(nodes: Iterable[ast.AST]) -> bool:
    """Such as `*items` or `**settings`."""
    return any(isinstance(node, ast.Starred) or (isinstance(node, ast.keyword) and not node.arg) for node in nodes)


def bound_in(*trees: ast.AST) -> set[str]:
    """The variables that these give to the scope that they are in."""
    found: set[str] = set()
    for node in trees:
        if isinstance(node, ast.alias):
            found.add(node.asname or node.name.partition(".")[0])
        elif type(node) in _BOUND_IN and not isinstance(getattr(node, "ctx", None), ast.Load):
            found.add(getattr(node, _BOUND_IN[type(node)]) or "")
        if isinstance(node, ast.comprehension):
            found |= bound_in(node.iter, *node.ifs)
        elif not isinstance(node, ast.FunctionDef | ast.Lambda | ast.ClassDef):
            found |= bound_in(*ast.iter_child_nodes(node))
    return found


def declared_in(*trees: ast.AST) -> set[str]:
    """Those that are said to be `global` or `nonlocal`."""
    found: set[str] = set()
    for node in trees:
        if isinstance(node, ast.Global | ast.Nonlocal):
            found.update(node.names)
        elif not isinstance(node, ast.FunctionDef):
            found |= declared_in(*ast.iter_child_nodes(node))
    return found


class Usage:
    def __init__(self, function: ast.FunctionDef) -> None:
        self._places: dict[ast.AST, tuple[ast.AST, str]] = {}  # each node's parent, and which field of that it is in
        self._stores: dict[str, list[ast.AST]] = defaultdict(list)
        self._loads: dict[str, list[ast.AST]] = defaultdict(list)
        for parent in ast.walk(function):
            for field, held in ast.iter_fields(parent):
                nodes = held if isinstance(held, list) else [held]
                self._places |= {node: (parent, field) for node in nodes if isinstance(node, ast.AST)}
            if name := getattr(parent, _BOUND_IN.get(type(parent), "nothing"), None):
                is_read = isinstance(getattr(parent, "ctx", None), ast.Load)
                (self._loads if is_read else self._stores)[name].append(parent)

    def readers(self, name: str) -> list[tuple[Any, str]] | None:
        """Each node that reads a variable, and by which field. None unless it is given a value in just one place."""
        return [self._places[node] for node in self._loads[name]] if len(self._stores[name]) == 1 else None

    def is_assigned(self, name: str) -> bool:
        """By the function, and not by its caller."""
        return bool(self._stores[name]) and not any(isinstance(node, ast.arg) for node in self._stores[name])

    def is_read_once(self, name: str) -> bool:
        """At most once for each time that it is given a value, as a generator must be to be written out in place."""
        if len(self._stores[name]) != 1 or len(self._loads[name]) != 1:
            return False
        (store,), (load,) = self._stores[name], self._loads[name]
        parent, field = self._places[self._places[store][0]]
        for node, at in self._above(load):
            if node is parent:
                return at == field or isinstance(store, ast.arg)
            if self._repeats(node, at, load):
                return False
        return False

    def _above(self, node: ast.AST) -> Iterator[tuple[ast.AST, str]]:
        while node in self._places:
            yield self._places[node]
            node = self._places[node][0]

    def _repeats(self, node: ast.AST, field: str, inner: ast.AST) -> bool:
        if isinstance(node, COMPREHENSIONS):
            return (node.generators[0], "iter") not in self._above(inner)
        return isinstance(node, ast.For | ast.While | ast.FunctionDef | ast.Lambda) and field != "iter"
