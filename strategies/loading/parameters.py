"""A decision's keyword defaults are its parameters, and an annotation may give their range."""

from types import FunctionType, SimpleNamespace
from typing import Annotated, Any, get_args, get_origin, get_type_hints

import numpy as np

from bluffsim.sim.engine.block import PARAMETERS
from bluffsim.sim.engine.bot import Between, Parameter
from bluffsim.sim.errors import InputError
from bluffsim.sim.jit.program import arguments_of
from bluffsim.sim.text import quoted


def parameters_of(function: FunctionType, owner: str) -> tuple[Parameter, ...]:
    where = f"In {quoted(owner)}, {function.__name__}()"
    given = arguments_of(function)
    if not given or any(argument.kind in (argument.VAR_POSITIONAL, argument.VAR_KEYWORD) for argument in given):
        raise InputError(f"{where} must take the view, and then only parameters with defaults.")
    if len(given) > PARAMETERS + 1:
        raise InputError(f"{where} has over {PARAMETERS} parameters. Keep the rest in a module-level array.")
    found = []
    for argument in given[1:]:
        default = argument.default.item() if isinstance(argument.default, np.generic) else argument.default
        if type(default) not in (int, float, bool):
            raise InputError(f"{where} needs a number, True or False as the default of '{argument.name}'.")
        kind, span = _annotated(argument.annotation, function)
        parameter = Parameter(argument.name, kind or type(default), default, *((span.low, span.high) if span else ()))
        found.append(parameter.set_to(default, quoted(owner)))
    return tuple(found)


def _annotated(annotation: Any, function: FunctionType) -> tuple[Any, Between | None]:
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
