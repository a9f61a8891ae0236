"""A strategy that is a class: a method for each decision, and a new object for each seat in each game."""

import inspect
from collections.abc import Callable, Collection, Mapping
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
    """With those that it inherits."""
    members = {name: _plain(member) for base in reversed(cls.__mro__) for name, member in vars(base).items()}
    return {name: member for name, member in members.items() if isinstance(member, FunctionType)}


def _plain(member: Any) -> Any:
    return member.__func__ if isinstance(member, staticmethod | classmethod) else member


def class_in(found: Mapping[str, Any], decisions: Collection[str], owner: str) -> type | None:
    """The class that a file plays, given the variables that running it left. One with decision functions has none."""
    if found.keys() & decisions:
        return None
    classes = {thing for thing in found.values() if isinstance(thing, type) and methods_of(thing).keys() & decisions}
    own = {cls for cls in classes if cls.__module__ == found["__name__"]}
    classes = own or {cls for cls in classes if not origins.is_library(*origins.origin(cls) or ("", ""))}
    if "STRATEGY" in found and found["STRATEGY"] in list(classes):
        named: type = found["STRATEGY"]
        return named
    if (kind := type(found.get("STRATEGY"))) in classes:
        raise InputError(
            f"In {quoted(owner)}, write STRATEGY = {kind.__name__}, with no brackets: each seat gets a new object in "
            "each game."
        )
    last = [cls for cls in classes if not any(cls in other.__mro__[1:] for other in classes)]
    if len(last) > 1:
        names = sorted(cls.__name__ for cls in last)
        raise InputError(
            f"In {quoted(owner)}, the classes {join_words(names)} each make decisions. Say which plays, as in "
            f"STRATEGY = {names[0]}."
        )
    return last[0] if last else None


def as_function(cls: type, decision: str, owner: str) -> tuple[Callable[..., Any], tuple[Parameter, ...]]:
    """A function of the view and of the objects that its seat has made in this game; and the parameters of that."""
    is_static = isinstance(inspect.getattr_static(cls, decision), staticmethod)
    own = parameters_of(methods_of(cls)[decision], owner, ["the view"] if is_static else ["self", "the view"])
    first = _first_parameters(cls, owner)
    if both := sorted({each.name for each in own} & {each.name for each in first}):
        raise InputError(f"In {quoted(owner)}, both __init__() and {decision}() take '{both[0]}'. Keep it in one.")

    def ask(view: Any, objects: dict[type, Any], /, **parameters: Any) -> Any:
        given = {each.name: parameters.pop(each.name) for each in first}
        if cls not in objects:
            objects[cls] = cls(**given)
        return getattr(objects[cls], decision)(view, **parameters)

    ask.__name__, ask.__module__ = decision, cls.__module__
    vars(ask)["made_of"] = cls, _members(cls)  # for `Dependencies`, which would miss private members and bases
    return ask, (*first, *own)


def _first_parameters(cls: type, owner: str) -> list[Parameter]:
    """Those of `__init__`. Any other argument keeps its default."""
    if (init := methods_of(cls).get("__init__")) is None:
        return []
    named = [each for each in arguments_of(init)[1:] if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    for each in named:
        if each.default is each.empty:
            raise InputError(f"In {quoted(owner)}, {cls.__name__}() needs a default for '{each.name}'.")
    return [parameter_of(each, init, owner) for each in named if default_of(each) is not None]


def _members(cls: type) -> list[object]:
    """The name and the value of each of its members, with those that it inherits from the author's classes."""
    return [
        (name, member.func if isinstance(member, cached_property) else _plain(member))
        for base in cls.__mro__
        if base is cls or not origins.is_library(*origins.origin(base) or ("", ""))
        for name, member in vars(base).items()
        if not name.startswith("__") or isinstance(member, FunctionType)
    ]
