"""The layer of the rewriter that inlines lambdas and inner functions, so they can read and assign any variable."""

import ast
import builtins
import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from inspect import Parameter
from types import FunctionType
from typing import Any

from bluffsim.sim.compiler.desugar import source
from bluffsim.sim.compiler.desugar.generators import GeneratorInliner, InlineFunction, InlineGenerator
from bluffsim.sim.compiler.desugar.usage import Usage, bound_in, declared_in, has_star, renamed
from bluffsim.sim.compiler.inspection.dependencies import defaults_of, referenced_values

NOT_CALLED = "a lambda or an inner function cannot be kept in a variable that changes, or in a list: use if and else"
_MAX_DEPTH = 3


@dataclass(eq=False)
class Closure:
    tree: ast.FunctionDef
    defaults: dict[str, ast.expr]  # as they were evaluated when it was defined


class ClosureInliner(GeneratorInliner):
    def __init__(self, file: str, *args: Any) -> None:
        super().__init__(*args)
        self.file = file
        self.closures: dict[str, Closure] = {}  # the variables that hold one
        self.parameters: set[str] = set()  # of the outermost function, whose default is None
        self._inlining: list[object] = []  # the closures and helpers that are being inlined

    def write_body(self, statements: Sequence[ast.stmt], usage: Usage) -> None:
        raise NotImplementedError

    def closure(self, node: ast.expr | ast.FunctionDef) -> Closure | None:
        """Return the closure that this node names or defines, or None."""
        if isinstance(node, ast.Call) and isinstance(self.returned_by(node), ast.Lambda | ast.Name):
            return self._inline_factory(node, self.closure)  # type: ignore[no-any-return]
        if not isinstance(node, ast.Lambda | ast.FunctionDef):
            return self.closures.get(node.id) if isinstance(node, ast.Name) else None
        tree = source.as_function(node, "a_lambda") if isinstance(node, ast.Lambda) else node
        arguments, positional = tree.args, [*tree.args.posonlyargs, *tree.args.args]
        parameters = [*positional[len(positional) - len(arguments.defaults) :], *arguments.kwonlyargs]
        pairs = zip(parameters, [*arguments.defaults, *arguments.kw_defaults], strict=True)
        return Closure(tree, {parameter.arg: self.hold(self.value(default)) for parameter, default in pairs if default})

    def cannot_be_passed(self, node: ast.expr) -> bool:
        """Return whether an argument is a generator or a closure, neither of which numba can pass to a function."""
        is_closure = isinstance(node, ast.Lambda) or (isinstance(node, ast.Name) and node.id in self.closures)
        return is_closure or self.returned_by(node) is not None or self.is_lazy(node)

    def is_lazy(self, node: ast.expr) -> bool:
        return isinstance(self.returned_by(node), ast.GeneratorExp) or super().is_lazy(node)

    def generator(self, node: ast.expr) -> InlineGenerator:
        if isinstance(node, ast.Call) and isinstance(self.returned_by(node), ast.GeneratorExp):
            return self._inline_factory(node, self.generator)  # type: ignore[no-any-return]
        return super().generator(node)

    def function(self, node: ast.expr | None) -> InlineFunction:
        if isinstance(node, ast.Lambda | ast.Call) and (closure := self.closure(node)):
            return lambda *args: self.inline_call(closure, list(args), {})
        if isinstance(node, ast.Name) and node.id in self.parameters:  # numba prunes the branch by the argument's type
            either = "item if key is None else key(item)"
            return lambda item, *more: self.value(
                self.call_of(node, item, *more) if more else self.code(either, item=item, key=node)
            )
        return super().function(node)

    def returned_by(self, node: ast.expr) -> ast.expr | None:
        """Return the generator or function that a called helper returns in its only `return`, or else None."""
        if not isinstance(node, ast.Call) or has_star(node.args):
            return None
        tree = self._tree(self.value_of(node.func)) if all(child.arg for child in node.keywords) else None
        if tree is None or not isinstance(last := tree.body[-1], ast.Return) or any(map(_returns_from, tree.body[:-1])):
            return None
        inner = {child.name for child in tree.body if isinstance(child, ast.FunctionDef)}
        is_made = isinstance(last.value, ast.GeneratorExp | ast.Lambda) or getattr(last.value, "id", None) in inner
        return last.value if is_made else None

    def _inline_factory(self, node: ast.Call, on_return: Callable[[ast.expr], Any]) -> Any:
        kwargs = {child.arg or "": child.value for child in node.keywords}
        return self.inline_helper(self.value_of(node.func), node.args, kwargs, on_return)

    def _tree(self, helper: Any) -> ast.FunctionDef | None:
        """Return the syntax tree of a helper that can be inlined, or None."""
        if not isinstance(helper, FunctionType) or helper not in self.constants.frozen.helpers:
            return None
        if self._inlining.count(helper) == _MAX_DEPTH:  # it may call itself by way of another
            return None
        calls_itself = any(used is helper for used in referenced_values(helper).values())
        return None if calls_itself or inspect.isgeneratorfunction(helper) else source.definition(helper.__code__)

    def inline_helper(
        self, helper: FunctionType, args: list[ast.expr], kwargs: dict[str, ast.expr], on_return: Any = None
    ) -> Any:
        """Inline a call of a top-level helper that takes or returns a generator or a closure, or return None."""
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
        self._inlining.append(helper)
        result = self.inline_call(Closure(tree, defaults), args, kwargs, on_return)
        self._inlining.pop()
        return result

    def inline_call(
        self, closure: Closure, args: list[ast.expr], kwargs: dict[str, ast.expr], on_return: Any = None
    ) -> Any:
        """Inline a call of a closure, and return its result.

        If `on_return` is given, it is called with the expression of the final `return`, which is then not evaluated.
        """
        tree = closure.tree
        if closure in self._inlining:
            return self.refuse("an inner function cannot call itself: move it to the top of the file")
        yields = any(isinstance(child, ast.Yield | ast.YieldFrom) for child in ast.walk(tree))
        if yields or tree.decorator_list or tree.args.kwarg:
            return self.refuse("an inner function cannot yield, take ** or be decorated: move it to the top level")
        try:
            arguments = _signature(closure).bind(*args, **kwargs).arguments
        except TypeError as error:
            refused = self.refuse(f"a call is wrong: {error}")
            return on_return(refused) if on_return else refused
        if rest := tree.args.vararg:
            arguments[rest.arg] = self.tuple_of(list(arguments.get(rest.arg, ())))
        names = {name: self.fresh(name) for name in sorted(_own_variables(tree))}
        usage, order = Usage(tree := renamed(tree, names)), [*args, *kwargs.values(), *arguments.values()]
        for name in sorted(arguments, key=lambda name: order.index(arguments[name])):
            self._pass(names[name], arguments[name], usage)
        for name in (name for name in closure.defaults if name not in arguments):
            self._pass(names[name], closure.defaults[name], usage)
        self._inlining.append(closure)
        if on_return and isinstance(last := tree.body[-1], ast.Return):
            self.write_body(tree.body[:-1], usage)
            result = on_return(last.value)
        else:
            result = self._inline_body(tree.body, usage)
        self._inlining.pop()
        return result

    def _pass(self, name: str, argument: ast.expr, usage: Usage) -> None:
        if self.is_lazy(argument) and usage.is_read_once(name):
            self.generators[name] = self.generator(argument)
        elif usage.readers(name) is not None and (closure := self.closure(argument)):
            self.closures[name] = closure
        elif usage.readers(name) is not None and self.value_of(argument) is None:  # such as `key=None`
            self.known[name] = None
        else:
            self.emit("name = argument", name=self.name(name), argument=self.value(argument))

    def _inline_body(self, body: list[ast.stmt], usage: Usage) -> ast.expr:
        """Inline a body as a loop that runs once, in which each `return` is a `break`, and return the result."""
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
        """Emit a closure as a real inner function, which numba can pass on if it reads no outer variable."""
        tree = renamed(closure.tree, {name: self.fresh(name) for name in sorted(_own_variables(closure.tree))})
        if closure in self._inlining or closure.defaults or tree.decorator_list or declared_in(*tree.body):
            return self.refuse(NOT_CALLED)
        usage, tree.name, tree.returns = Usage(tree), self.fresh(tree.name), None
        for parameter in ast.walk(tree.args):
            vars(parameter)["annotation"] = None
        self._inlining.append(closure)
        with self.block() as body:
            self.emit("pass")
            self.write_body(tree.body, usage)
        self._inlining.pop()
        tree.body = body
        self.out.append(tree)
        return self.name(tree.name)


def _own_variables(tree: ast.FunctionDef) -> set[str]:
    return bound_in(tree.args, *tree.body) - declared_in(*tree.body)


def _returns_from(node: ast.AST) -> bool:
    inner = () if isinstance(node, ast.FunctionDef) else ast.iter_child_nodes(node)
    return isinstance(node, ast.Return) or any(map(_returns_from, inner))


def _signature(closure: Closure) -> inspect.Signature:
    arguments = closure.tree.args
    groups = {
        Parameter.POSITIONAL_ONLY: arguments.posonlyargs,
        Parameter.POSITIONAL_OR_KEYWORD: arguments.args,
        Parameter.VAR_POSITIONAL: [arguments.vararg] if arguments.vararg else [],
        Parameter.KEYWORD_ONLY: arguments.kwonlyargs,
    }
    pairs = [(parameter.arg, group_kind) for group_kind, group in groups.items() for parameter in group]
    return inspect.Signature(
        [Parameter(name, group_kind, default=closure.defaults.get(name, Parameter.empty)) for name, group_kind in pairs]
    )
