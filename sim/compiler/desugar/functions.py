"""One function of an author's, rewritten and compiled to Python's own code again."""

import ast
import builtins
import warnings
from collections.abc import Callable
from types import CodeType, FunctionType, MethodType

from bluffsim.sim.compiler.checks.operations import NO_NUMPY
from bluffsim.sim.compiler.desugar.runtime import polyfills
from bluffsim.sim.compiler.desugar.runtime.constants import Constants
from bluffsim.sim.compiler.desugar.statements import StatementRewriter
from bluffsim.sim.compiler.desugar.unrolling import unroll
from bluffsim.sim.compiler.desugar.usage import Usage, bound_in, declared_in
from bluffsim.sim.compiler.inspection.dependencies import defaults_of, referenced_values

Problem = tuple[str, str, int]  # a cause, a file and a line


def rewrite(
    function: FunctionType,
    tree: ast.FunctionDef,
    method: object,
    constants: Constants,
    keep: Callable[[FunctionType], None],
) -> list[Problem]:
    """`method` is what it was reached as: a static or a class method, maybe.

    `keep` gets the new function while that is still empty, since its body may lead back to it.
    """
    file, known = function.__code__.co_filename, vars(builtins) | referenced_values(function)
    w, arguments, defaults = StatementRewriter(file, tree, known, constants), tree.args, defaults_of(function)
    w.globals[NO_NUMPY] = not constants.meets_numpy
    arguments.args = [*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs]
    arguments.posonlyargs, arguments.kwonlyargs, arguments.defaults, arguments.kw_defaults = [], [], [], []
    for parameter in filter(None, [*arguments.args, arguments.vararg]):
        parameter.annotation = None
    if isinstance(method, MethodType):
        known[arguments.args.pop(0).arg] = method.__self__
    if isinstance(method, MethodType | staticmethod):  # numba passes every method its object
        arguments.args.insert(0, w.placed(ast.arg(w.fresh())))
    if arguments.kwarg:
        w.emit("refused", refused=w.refuse(f"compiled code has no **{arguments.kwarg.arg}: name each parameter"))
        known[arguments.kwarg.arg], arguments.kwarg = (), None
    built = {name: default for name, default in defaults.items() if w.needs_building(default)}
    kept = tuple(... if name in built else constants.copy(default) for name, default in defaults.items())
    keep(copy := FunctionType(_code(tree, [w.placed(ast.Pass())], file), w.globals, function.__name__, kept))
    for name, default in built.items():
        parts = {"given": w.name(name), "default": w.constant(default, name)}
        w.emit("given = given_or(given, default)", given_or=polyfills.value_or_default, **parts)
    w.locals = bound_in(arguments, *tree.body) - declared_in(*tree.body)
    w.parameters = {name for name, default in defaults.items() if default is None}
    w.emit("pass")
    w.write_body(tree.body, Usage(tree))
    unroll(w.out)
    copy.__code__ = _code(tree, w.out, file)
    return [(cause, file, line) for cause, line in w.refusals]


def _code(tree: ast.FunctionDef, body: list[ast.stmt], file: str) -> CodeType:
    (function,) = (module := ast.parse(f"def {tree.name}(): pass")).body
    assert isinstance(function, ast.FunctionDef)
    ast.copy_location(function, tree)
    function.args, function.body = tree.args, body
    with warnings.catch_warnings(action="ignore"):
        constants = compile(ast.fix_missing_locations(module), file, "exec", dont_inherit=True).co_consts
    return [each for each in constants if isinstance(each, CodeType) and each.co_name == tree.name][-1]
