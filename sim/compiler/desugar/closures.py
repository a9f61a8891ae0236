"""Writes a lambda or an inner function out wherever it is called, so that it can read and change any variable."""

import ast
import builtins
import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import FunctionType
from typing import Any

from bluffsim.sim.compiler.desugar import source
from bluffsim.sim.compiler.desugar.generators import GeneratorInliner, InlineFunction, Stream
from bluffsim.sim.compiler.desugar.usage import Usage, bound_in, declared_in, has_star, renamed
from bluffsim.sim.compiler.inspection.dependencies import defaults_of, referenced_values

NOT_CALLED = "a lambda or an inner function cannot be kept in a variable that changes, or in a list: use if and else"
_DEEPEST = 3


@dataclass(eq=False)
class Closure:
    tree: ast.FunctionDef
    defaults: dict[str, ast.expr]  # as they were worked out when it was defined


class ClosureInliner(GeneratorInliner):
    def __init__(self, file: str, *given: Any) -> None:
        super().__init__(*given)
        self.file = file
        self.closures: dict[str, Closure] = {}  # the variables that hold one
        self.parameters: set[str] = set()  # of the outermost function, whose default is None
        self._open: list[object] = []  # the closures and helpers that are being written out

    def write_body(self, statements: Sequence[ast.stmt], usage: Usage) -> None:
        raise NotImplementedError

    def closure(self, node: ast.expr | ast.FunctionDef) -> Closure | None:
        """The one that this names or defines."""
        if isinstance(node, ast.Call) and isinstance(self.returned_by(node), ast.Lambda | ast.Name):
            return self._write_maker(node, self.closure)  # type: ignore[no-any-return]
        if not isinstance(node, ast.Lambda | ast.FunctionDef):
            return self.closures.get(node.id) if isinstance(node, ast.Name) else None
        tree = source.as_function(node, "a_lambda") if isinstance(node, ast.Lambda) else node
        given, by_place = tree.args, [*tree.args.posonlyargs, *tree.args.args]
        parameters = [*by_place[len(by_place) - len(given.defaults) :], *given.kwonlyargs]
        pairs = zip(parameters, [*given.defaults, *given.kw_defaults], strict=True)
        return Closure(tree, {each.arg: self.hold(self.value(default)) for each, default in pairs if default})

    def cannot_be_passed(self, node: ast.expr) -> bool:
        """numba passes no generator and no closure to a function."""
        is_closure = isinstance(node, ast.Lambda) or (isinstance(node, ast.Name) and node.id in self.closures)
        return is_closure or self.returned_by(node) is not None or self.is_lazy(node)

    def is_lazy(self, node: ast.expr) -> bool:
        return isinstance(self.returned_by(node), ast.GeneratorExp) or super().is_lazy(node)

    def stream(self, node: ast.expr) -> Stream:
        if isinstance(node, ast.Call) and isinstance(self.returned_by(node), ast.GeneratorExp):
            return self._write_maker(node, self.stream)  # type: ignore[no-any-return]
        return super().stream(node)

    def function(self, node: ast.expr | None) -> InlineFunction:
        if isinstance(node, ast.Lambda | ast.Call) and (closure := self.closure(node)):
            return lambda *given: self.write_call(closure, list(given), {})
        if isinstance(node, ast.Name) and node.id in self.parameters:  # numba drops the side that is not for its type
            either = "item if key is None else key(item)"
            return lambda item, *more: self.value(
                self.call_of(node, item, *more) if more else self.code(either, item=item, key=node)
            )
        return super().function(node)

    def returned_by(self, node: ast.expr) -> ast.expr | None:
        """For a call of a helper that ends by making a generator or a function, and has no other `return`: that."""
        if not isinstance(node, ast.Call) or has_star(node.args):
            return None
        tree = self._tree(self.value_of(node.func)) if all(each.arg for each in node.keywords) else None
        if tree is None or not isinstance(last := tree.body[-1], ast.Return) or any(map(_returns_from, tree.body[:-1])):
            return None
        inner = {each.name for each in tree.body if isinstance(each, ast.FunctionDef)}
        is_made = isinstance(last.value, ast.GeneratorExp | ast.Lambda) or getattr(last.value, "id", None) in inner
        return last.value if is_made else None

    def _write_maker(self, node: ast.Call, take: Callable[[ast.expr], Any]) -> Any:
        named = {each.arg or "": each.value for each in node.keywords}
        return self.write_helper(self.value_of(node.func), node.args, named, take)

    def _tree(self, helper: Any) -> ast.FunctionDef | None:
        """Of a helper that can be written out."""
        if not isinstance(helper, FunctionType) or helper not in self.constants.frozen.helpers:
            return None
        if self._open.count(helper) == _DEEPEST:  # it may call itself by way of another
            return None
        calls_itself = any(each is helper for each in referenced_values(helper).values())
        return None if calls_itself or inspect.isgeneratorfunction(helper) else source.definition(helper.__code__)

    def write_helper(
        self, helper: FunctionType, given: list[ast.expr], named: dict[str, ast.expr], take: Any = None
    ) -> Any:
        """As if it had been defined inside its caller, for one that takes or gives what cannot travel."""
        if (tree := self._tree(helper)) is None:
            return None
        tree.decorator_list = []
        read = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
        names = {name: self.fresh(name) for name in sorted(read - _own_variables(tree))}
        known = vars(builtins) | referenced_values(helper)
        self.known |= {names[name]: known[name] for name in names.keys() & known.keys()}
        tree = renamed(tree, names)
        if helper.__code__.co_filename != self.file:  # its lines would be looked up in this file
            for node in ast.walk(tree):
                self.placed(node)
        defaults = {name: self.constant(default, name) for name, default in defaults_of(helper).items()}
        self._open.append(helper)
        result = self.write_call(Closure(tree, defaults), given, named, take)
        self._open.pop()
        return result

    def write_call(self, closure: Closure, given: list[ast.expr], named: dict[str, ast.expr], take: Any = None) -> Any:
        """`take` gets the node that its last line returns, in place of that being worked out."""
        tree = closure.tree
        if closure in self._open:
            return self.refuse("an inner function cannot call itself: move it to the top of the file")
        yields = any(isinstance(each, ast.Yield | ast.YieldFrom) for each in ast.walk(tree))
        if yields or tree.decorator_list or tree.args.kwarg:
            return self.refuse("an inner function cannot yield, take ** or be decorated: move it to the top level")
        try:
            arguments = _signature(closure).bind(*given, **named).arguments
        except TypeError as error:
            refused = self.refuse(f"a call is wrong: {error}")
            return take(refused) if take else refused
        if rest := tree.args.vararg:
            arguments[rest.arg] = self.tuple_of(list(arguments.get(rest.arg, ())))
        names = {name: self.fresh(name) for name in sorted(_own_variables(tree))}
        usage, order = Usage(tree := renamed(tree, names)), [*given, *named.values(), *arguments.values()]
        for name in sorted(arguments, key=lambda name: order.index(arguments[name])):
            self._pass(names[name], arguments[name], usage)
        for name in (name for name in closure.defaults if name not in arguments):
            self._pass(names[name], closure.defaults[name], usage)
        self._open.append(closure)
        if take and isinstance(last := tree.body[-1], ast.Return):
            self.write_body(tree.body[:-1], usage)
            result = take(last.value)
        else:
            result = self._write_returning(tree.body, usage)
        self._open.pop()
        return result

    def _pass(self, name: str, argument: ast.expr, usage: Usage) -> None:
        if self.is_lazy(argument) and usage.is_read_once(name):
            self.waiting[name] = self.stream(argument)
        elif usage.readers(name) is not None and (closure := self.closure(argument)):
            self.closures[name] = closure
        elif usage.readers(name) is not None and self.value_of(argument) is None:  # such as `key=None`
            self.known[name] = None
        else:
            self.emit("name = argument", name=self.name(name), argument=self.value(argument))

    def _write_returning(self, body: list[ast.stmt], usage: Usage) -> ast.expr:
        """Each `return` leaves a loop that runs once."""
        result, returned = self.new(), self.new()

        def lowered(statements: list[ast.stmt]) -> list[ast.stmt]:
            with self.block() as written:
                for node in statements:
                    self.at, leaves = node, _returns_from(node)
                    if isinstance(node, ast.Return):
                        self.emit("result = value", result=result, value=node.value or self.code("None"))
                        self.emit("returned = True; break", returned=returned)
                        continue
                    for holder in [node, *getattr(node, "handlers", ()), *getattr(node, "cases", ())] if leaves else []:
                        for field in {"body", "orelse", "finalbody"} & vars(holder).keys():
                            setattr(holder, field, lowered(getattr(holder, field)))
                    written.append(node)
                    if leaves and isinstance(node, ast.For | ast.While):
                        self.emit("if returned: break", returned=returned)
            return written

        at, statements = self.at, lowered([*body, self.placed(ast.Return(None))])
        self.at = at
        self.emit("returned = False", returned=returned)
        self.write_body([self.placed(ast.While(self.code("True"), statements, []))], usage)
        return result

    def as_value(self, closure: Closure) -> ast.expr:
        """For numba itself, which can pass on one that reads no variable from outside it."""
        tree = renamed(closure.tree, {name: self.fresh(name) for name in sorted(_own_variables(closure.tree))})
        if closure in self._open or closure.defaults or tree.decorator_list or declared_in(*tree.body):
            return self.refuse(NOT_CALLED)
        usage, tree.name, tree.returns = Usage(tree), self.fresh(tree.name), None
        for parameter in ast.walk(tree.args):
            vars(parameter)["annotation"] = None
        self._open.append(closure)
        with self.block() as body:
            self.emit("pass")
            self.write_body(tree.body, usage)
        self._open.pop()
        tree.body = body
        self.out.append(tree)
        return self.name(tree.name)


def _own_variables(tree: ast.FunctionDef) -> set[str]:
    return bound_in(tree.args, *tree.body) - declared_in(*tree.body)


def _returns_from(node: ast.AST) -> bool:
    inner = () if isinstance(node, ast.FunctionDef) else ast.iter_child_nodes(node)
    return isinstance(node, ast.Return) or any(map(_returns_from, inner))


def _signature(closure: Closure) -> inspect.Signature:
    given, kind = closure.tree.args, inspect.Parameter
    groups = {
        kind.POSITIONAL_ONLY: given.posonlyargs,
        kind.POSITIONAL_OR_KEYWORD: given.args,
        kind.VAR_POSITIONAL: [given.vararg] if given.vararg else [],
        kind.KEYWORD_ONLY: given.kwonlyargs,
    }
    pairs = [(each.arg, how) for how, group in groups.items() for each in group]
    return inspect.Signature([kind(name, how, default=closure.defaults.get(name, kind.empty)) for name, how in pairs])
