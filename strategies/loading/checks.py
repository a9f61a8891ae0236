"""Mistakes in a user's strategy that would otherwise give a wrong figure in silence."""

from collections.abc import Mapping
from difflib import get_close_matches
from types import ModuleType
from typing import Any

from bluffsim.sim.engine.interface import Engine
from bluffsim.sim.errors import InputError
from bluffsim.sim.own.functions import names_used, own_functions
from bluffsim.sim.rules.game import Game
from bluffsim.sim.rules.variants import games
from bluffsim.sim.text import nearest, quoted


def _decisions(game: Game) -> list[str]:
    return [decision.name for decision in Engine.of(game).decisions]


def check_module(module: ModuleType, name: str, decisions: Mapping[str, Any], game: Game) -> None:
    """A misspelt decision would be replaced by the base's in silence, so a near miss that nothing calls is an error."""
    found, who = vars(module), quoted(name)
    for other in games().values():
        if other is not game and not decisions and found.keys() & _decisions(other):
            raise InputError(f"The strategy {who} plays {other.title}, but this variant is {game.title}.")
    own = own_functions(module)
    used = names_used(own)
    missing = [decision for decision in _decisions(game) if decision not in decisions]
    for key in sorted(own.keys() - used - decisions.keys()):
        if close := get_close_matches(key.lower(), missing, n=1, cutoff=0.7):
            raise InputError(f"In {who}, {key}() is no decision, and nothing calls it. Did you mean '{close[0]}'?")
    for key in found.keys() - used - {"BASE"}:
        if key.lower() == "base" and isinstance(found[key], str):
            raise InputError(f"In {who}, '{key}' does nothing. Did you mean 'BASE'?")
    if not decisions and "BASE" not in found:
        rule = " A rule file joins the variant, with +." if "Table" in found else ""
        raise InputError(f"The strategy {who} makes no decision. Define one of: {', '.join(missing)}.{rule}")


def check_decisions(decisions: Mapping[str, Any], game: Game) -> None:
    names = _decisions(game)
    for key in decisions.keys() - names:
        for other in games().values():
            if key in _decisions(other):
                raise InputError(f"{key}() is a decision of {other.title}, but this variant is {game.title}.")
        raise InputError(
            f"{quoted(key)} is no decision of {game.title}. {nearest(key, names)} Name the function after its "
            f"decision, or say which it is: bluffsim.Strategy({names[0]}=function)."
        )
