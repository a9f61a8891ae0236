"""Finds the functions in a user's file, and their parameters, for the loaders of strategies and rule files.

A keyword argument with a default is a parameter, and its annotation may give a range.
"""

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import replace
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Annotated, Any, get_args, get_origin, get_type_hints

import numpy as np

from bluffsim.sim.compiler.inspection.dependencies import undecorated
from bluffsim.sim.compiler.program import Program, arguments_of
from bluffsim.sim.core.parameter import Between, Parameter
from bluffsim.sim.engine.batch.block import PARAMETERS
from bluffsim.sim.engine.bot import DecisionFn
from bluffsim.sim.engine.fallback import UserCode
from bluffsim.sim.errors import InputError
from bluffsim.sim.user_code.entropy import check_repeatable
from bluffsim.sim.util.text import join_words, quoted


def with_user_code(fns: Mapping[str, DecisionFn], name: str) -> dict[str, DecisionFn]:
    """Return the functions with one `UserCode` attached to all that a user wrote.

    Raise `InputError` if a seed could not repeat them.
    """
    own = {key: fn for key, fn in fns.items() if not fn.program.is_bluffsims}
    if not own:
        return dict(fns)
    role = next(iter(own.values())).role
    user = UserCode(f"The {role.noun} {quoted(name)}", [fn.program.function for fn in own.values()])
    check_repeatable({key: fn.program for key, fn in own.items()}, user.author, role)
    return {key: replace(fn, user=user) if key in own else fn for key, fn in fns.items()}


def defined_functions(module: ModuleType) -> dict[str, FunctionType]:
    """Return the functions that a module defines, by name, leaving out those that it imports."""
    values = {key: undecorated(value) for key, value in vars(module).items()}
    functions = {key: value for key, value in values.items() if isinstance(value, FunctionType)}
    return {key: function for key, function in functions.items() if function.__module__ == module.__name__}


def names_used(functions: Mapping[str, FunctionType]) -> set[str]:
    """Return the names that these functions use. A function's use of its own name does not count."""
    return {used for key, function in functions.items() for used in Program(function).own.names - {key}}


def parameters_of(function: FunctionType, owner: str, first: Sequence[str] = ("the view",)) -> tuple[Parameter, ...]:
    """Return a function's parameters, or raise `InputError`. `first` describes the arguments before them."""
    where = f"In {quoted(owner)}, {function.__name__}()"
    arguments = arguments_of(function)
    if len(arguments) < len(first) or any(
        argument.kind in (argument.VAR_POSITIONAL, argument.VAR_KEYWORD) for argument in arguments
    ):
        raise InputError(f"{where} must take {join_words(first)}, and then only parameters with defaults.")
    if len(arguments) > PARAMETERS + len(first):
        raise InputError(f"{where} has over {PARAMETERS} parameters. Keep the rest in a module-level array.")
    for argument in arguments[len(first) :]:
        if default_of(argument) is None:
            raise InputError(f"{where} needs a number, True or False as the default of '{argument.name}'.")
    return tuple(parameter_of(argument, function, owner) for argument in arguments[len(first) :])


def default_of(argument: inspect.Parameter) -> Any:
    """Return an argument's default if it is a number or a bool, and otherwise None."""
    default = argument.default.item() if isinstance(argument.default, np.generic) else argument.default
    return default if type(default) in (int, float, bool) else None


def parameter_of(argument: inspect.Parameter, function: FunctionType, owner: str) -> Parameter:
    default, (kind, span) = default_of(argument), _annotated(argument.annotation, function)
    parameter = Parameter(argument.name, kind or type(default), default, *((span.low, span.high) if span else ()))
    return parameter.set_to(default, quoted(owner))


def _annotated(annotation: Any, function: FunctionType) -> tuple[Any, Between | None]:
    """Return the type (int, float or bool) and the range that an annotation gives. Either may be None."""
    annotation = getattr(annotation, "__forward_arg__", annotation)
    if isinstance(annotation, str):  # under `from __future__ import annotations`
        holder = SimpleNamespace(__annotations__={"parameter": annotation})
        try:
            annotation = get_type_hints(holder, function.__globals__, include_extras=True)["parameter"]
        except (NameError, SyntaxError) as error:
            raise InputError(f"In {function.__name__}(), the annotation {quoted(annotation)} fails: {error}.") from None
    kind, *extras = get_args(annotation) if get_origin(annotation) is Annotated else (annotation,)
    span = next((extra for extra in extras if isinstance(extra, Between)), None)
    return kind if kind in (int, float, bool) else None, span
