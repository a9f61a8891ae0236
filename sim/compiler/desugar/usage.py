"""Works out from a syntax tree where a function binds and reads its variables. The rewriter's classes call it."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from copy import deepcopy
from typing import Any, TypeVar

N = TypeVar("N", bound=ast.AST)

COMPREHENSIONS = (ast.GeneratorExp, ast.ListComp, ast.SetComp, ast.DictComp)
_BOUND_IN = {ast.Name: "id", ast.arg: "arg", ast.FunctionDef: "name", ast.ClassDef: "name", ast.MatchAs: "name"}


def renamed(tree: N, names: Mapping[str, str]) -> N:
    """Return a copy of a tree with names replaced. Bindings are renamed too, so inner scopes keep their meaning."""
    tree = deepcopy(tree)
    for node in ast.walk(tree):
        if (field := _BOUND_IN.get(type(node))) and getattr(node, field) in names:
            setattr(node, field, names[getattr(node, field)])
        elif isinstance(node, ast.Global | ast.Nonlocal):
            node.names = [names.get(name, name) for name in node.names]
    return tree


def has_star(nodes: Iterable[ast.AST]) -> bool:
    """Return whether any of the nodes unpacks something, as `*items` and `**settings` do."""
    return any(isinstance(node, ast.Starred) or (isinstance(node, ast.keyword) and not node.arg) for node in nodes)


def bound_in(*trees: ast.AST) -> set[str]:
    """Return the names that these trees bind in the scope that contains them."""
    names: set[str] = set()
    for node in trees:
        if isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif type(node) in _BOUND_IN and not isinstance(getattr(node, "ctx", None), ast.Load):
            names.add(getattr(node, _BOUND_IN[type(node)]) or "")
        if isinstance(node, ast.comprehension):
            names |= bound_in(node.iter, *node.ifs)
        elif not isinstance(node, ast.FunctionDef | ast.Lambda | ast.ClassDef):
            names |= bound_in(*ast.iter_child_nodes(node))
    return names


def declared_in(*trees: ast.AST) -> set[str]:
    """Return the names that these trees declare `global` or `nonlocal`."""
    names: set[str] = set()
    for node in trees:
        if isinstance(node, ast.Global | ast.Nonlocal):
            names.update(node.names)
        elif not isinstance(node, ast.FunctionDef):
            names |= declared_in(*ast.iter_child_nodes(node))
    return names


class Usage:
    """Records where each variable of one function is bound and read."""

    def __init__(self, function: ast.FunctionDef) -> None:
        self._parents: dict[ast.AST, tuple[ast.AST, str]] = {}  # each node's parent, and which field of that it is in
        self._stores: dict[str, list[ast.AST]] = defaultdict(list)
        self._loads: dict[str, list[ast.AST]] = defaultdict(list)
        for parent in ast.walk(function):
            for field, children in ast.iter_fields(parent):
                nodes = children if isinstance(children, list) else [children]
                self._parents |= {node: (parent, field) for node in nodes if isinstance(node, ast.AST)}
            if name := getattr(parent, _BOUND_IN.get(type(parent), "nothing"), None):
                is_read = isinstance(getattr(parent, "ctx", None), ast.Load)
                (self._loads if is_read else self._stores)[name].append(parent)

    def readers(self, name: str) -> list[tuple[Any, str]] | None:
        """Return the parent and the field of each read of a variable, or None unless it is bound in just one place."""
        return [self._parents[node] for node in self._loads[name]] if len(self._stores[name]) == 1 else None

    def is_assigned(self, name: str) -> bool:
        """Return whether a variable is bound in the function's body and is not a parameter."""
        return bool(self._stores[name]) and not any(isinstance(node, ast.arg) for node in self._stores[name])

    def is_read_once(self, name: str) -> bool:
        """Return whether a variable is read at most once for each binding, as an inlined generator must be."""
        if len(self._stores[name]) != 1 or len(self._loads[name]) != 1:
            return False
        (store,), (load,) = self._stores[name], self._loads[name]
        parent, field = self._parents[self._parents[store][0]]
        for node, node_field in self._ancestors(load):
            if node is parent:
                return node_field == field or isinstance(store, ast.arg)
            if self._repeats(node, node_field, load):
                return False
        return False

    def _ancestors(self, node: ast.AST) -> Iterator[tuple[ast.AST, str]]:
        while node in self._parents:
            yield self._parents[node]
            node = self._parents[node][0]

    def _repeats(self, node: ast.AST, field: str, inner: ast.AST) -> bool:
        """Return whether `inner`, which is under this field of `node`, may be evaluated many times by that node."""
        if isinstance(node, COMPREHENSIONS):
            return (node.generators[0], "iter") not in self._ancestors(inner)
        return isinstance(node, ast.For | ast.While | ast.FunctionDef | ast.Lambda) and field != "iter"
