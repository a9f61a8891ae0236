"""Adapts a strategy that is written as a class, with a method for each decision, to the functions that a bot needs.

Each seat gets a new instance in each game. The first three steps of loading call this module.
"""

import inspect
from collections.abc import Callable, Collection, Mapping, Sequence
from difflib import get_close_matches
from functools import cached_property
from types import FunctionType
from typing import Any

from bluffsim.sim.compiler.inspection import origins
from bluffsim.sim.compiler.program import arguments_of
from bluffsim.sim.core.parameter import Parameter
from bluffsim.sim.errors import InputError
from bluffsim.sim.user_code.functions import default_of, parameter_of, parameters_of
from bluffsim.sim.util.text import join_words, quoted


def methods_of(cls: type) -> dict[str, FunctionType]:
    """Return a class's methods by name, including those that it inherits."""
    members = {name: _unwrapped(member) for base in reversed(cls.__mro__) for name, member in vars(base).items()}
    return {name: member for name, member in members.items() if isinstance(member, FunctionType)}


def _unwrapped(member: Any) -> Any:
    return member.__func__ if isinstance(member, staticmethod | classmethod) else member


def class_in(variables: Mapping[str, Any], decisions: Collection[str], owner: str) -> type | None:
    """Return the class that plays for a file with these globals, or None if it has decision functions or no class.

    Raise `InputError` if it is unclear which class is meant.
    """
    if variables.keys() & decisions:
        return None
    classes = {
        value for value in variables.values() if isinstance(value, type) and methods_of(value).keys() & decisions
    }
    own = {cls for cls in classes if cls.__module__ == variables["__name__"]}
    classes = own or {cls for cls in classes if not origins.is_library(*origins.origin(cls) or ("", ""))}
    if "STRATEGY" in variables and variables["STRATEGY"] in list(classes):
        named: type = variables["STRATEGY"]
        return named
    if (kind := type(variables.get("STRATEGY"))) in classes:
        raise InputError(
            f"In {quoted(owner)}, write STRATEGY = {kind.__name__}, with no brackets: each seat gets a new object in "
            "each game."
        )
    leaves = [cls for cls in classes if not any(cls in other.__mro__[1:] for other in classes)]
    if len(leaves) > 1:
        names = sorted(cls.__name__ for cls in leaves)
        raise InputError(
            f"In {quoted(owner)}, the classes {join_words(names)} each make decisions. Say which plays, as in "
            f"STRATEGY = {names[0]}."
        )
    return leaves[0] if leaves else None


def closest_decision(name: str, decisions: Sequence[str]) -> str | None:
    """Return the decision of which a function's or method's name may be a misspelling, or None."""
    return next(iter(get_close_matches(name.lower(), decisions, n=1, cutoff=0.7)), None)


def as_function(cls: type, decision: str, owner: str) -> tuple[Callable[..., Any], tuple[Parameter, ...]]:
    """Return a function that makes one decision with a class, and its parameters, including those of `__init__`.

    The function takes the view, and a dict in which it keeps the seat's instance for the game.
    """
    is_static = isinstance(inspect.getattr_static(cls, decision), staticmethod)
    own = parameters_of(methods_of(cls)[decision], owner, ["the view"] if is_static else ["self", "the view"])
    from_init = _init_parameters(cls, owner)
    if both := sorted({p.name for p in own} & {p.name for p in from_init}):
        raise InputError(f"In {quoted(owner)}, both __init__() and {decision}() take '{both[0]}'. Keep it in one.")

    def ask(view: Any, objects: dict[type, Any], /, **parameters: Any) -> Any:
        arguments = {p.name: parameters.pop(p.name) for p in from_init}
        if cls not in objects:
            objects[cls] = cls(**arguments)
        return getattr(objects[cls], decision)(view, **parameters)

    ask.__name__, ask.__module__ = decision, cls.__module__
    vars(ask)["made_of"] = cls, _members(cls)  # for `Dependencies`, which would miss private members and bases
    return ask, (*from_init, *own)


def method_place(function: FunctionType) -> tuple[str, int]:
    """Return the file and the line of the method that a function from `as_function` calls."""
    cls, _ = vars(function)["made_of"]
    code = getattr(cls, function.__name__).__code__
    return code.co_filename, code.co_firstlineno


def _init_parameters(cls: type, owner: str) -> list[Parameter]:
    """Return the parameters of `__init__`. An argument whose default is not a number or a bool keeps it."""
    if (init := methods_of(cls).get("__init__")) is None:
        return []
    named = [
        argument
        for argument in arguments_of(init)[1:]
        if argument.kind not in (argument.VAR_POSITIONAL, argument.VAR_KEYWORD)
    ]
    for argument in named:
        if argument.default is argument.empty:
            raise InputError(f"In {quoted(owner)}, {cls.__name__}() needs a default for '{argument.name}'.")
    return [parameter_of(argument, init, owner) for argument in named if default_of(argument) is not None]


def _members(cls: type) -> list[object]:
    """Return the name and value of each member of a class, including those inherited from the user's own classes."""
    return [
        (name, member.func if isinstance(member, cached_property) else _unwrapped(member))
        for base in cls.__mro__
        if base is cls or not origins.is_library(*origins.origin(base) or ("", ""))
        for name, member in vars(base).items()
        if not name.startswith("__") or isinstance(member, FunctionType)
    ]
