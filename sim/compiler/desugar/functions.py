"""Desugars one of a user's functions into a new Python function that numba can compile. `clones` calls it."""

import ast
import builtins
import warnings
from collections.abc import Callable
from types import CodeType, FunctionType, MethodType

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
    register: Callable[[FunctionType], None],
) -> list[Problem]:
    """Desugar `function`, whose syntax tree is `tree`, and return the problems that prevent compiling it.

    `method` is the object through which the function was found, which may be a static or a class method. `register` is
    called with the new function while its body is still empty, since that body may refer back to it.
    """
    file, known = function.__code__.co_filename, vars(builtins) | referenced_values(function)
    rewriter, arguments, defaults = StatementRewriter(file, tree, known, constants), tree.args, defaults_of(function)
    rewriter.globals |= constants.globals_for_checks
    arguments.args = [*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs]
    arguments.posonlyargs, arguments.kwonlyargs, arguments.defaults, arguments.kw_defaults = [], [], [], []
    for parameter in filter(None, [*arguments.args, arguments.vararg]):
        parameter.annotation = None
    if isinstance(method, MethodType):
        known[arguments.args.pop(0).arg] = method.__self__
    if isinstance(method, MethodType | staticmethod):  # numba passes every method its object
        arguments.args.insert(0, rewriter.placed(ast.arg(rewriter.fresh())))
    if arguments.kwarg:
        rewriter.emit(
            "refused", refused=rewriter.refuse(f"compiled code has no **{arguments.kwarg.arg}: name each parameter")
        )
        known[arguments.kwarg.arg], arguments.kwarg = (), None
    built_defaults = {name: default for name, default in defaults.items() if rewriter.needs_building(default)}
    copied_defaults = tuple(
        ... if name in built_defaults else constants.copy(default) for name, default in defaults.items()
    )
    register(
        clone := FunctionType(
            _code(tree, [rewriter.placed(ast.Pass())], file), rewriter.globals, function.__name__, copied_defaults
        )
    )
    for name, default in built_defaults.items():
        parts = {"argument": rewriter.name(name), "default": rewriter.constant(default, name)}
        rewriter.emit("argument = fill(argument, default)", fill=polyfills.value_or_default, **parts)
    rewriter.locals = bound_in(arguments, *tree.body) - declared_in(*tree.body)
    rewriter.parameters = {name for name, default in defaults.items() if default is None}
    rewriter.emit("pass")
    rewriter.write_body(tree.body, Usage(tree))
    unroll(rewriter.out)
    clone.__code__ = _code(tree, rewriter.out, file)
    return [(cause, file, line) for cause, line in rewriter.refusals]


def _code(tree: ast.FunctionDef, body: list[ast.stmt], file: str) -> CodeType:
    """Return the code object of a function that has the name and the parameters of `tree`, and this body."""
    (function,) = (module := ast.parse(f"def {tree.name}(): pass")).body
    assert isinstance(function, ast.FunctionDef)
    ast.copy_location(function, tree)
    function.args, function.body = tree.args, body
    with warnings.catch_warnings(action="ignore"):
        constants = compile(ast.fix_missing_locations(module), file, "exec", dont_inherit=True).co_consts
    return [code for code in constants if isinstance(code, CodeType) and code.co_name == tree.name][-1]
