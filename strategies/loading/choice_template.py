"""Makes a strategy for a game file from that game's own decisions, for `bluffsim new`."""

from bluffsim.sim.compiler.sequences import LIST
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.choices.signature import Field, Signature
from bluffsim.sim.engine.pilot import pilot_signatures
from bluffsim.sim.errors import InputError
from bluffsim.sim.util.text import printable
from bluffsim.strategies.loading.reading import function_name

_MOST_NAMED = 12  # options
_NOUNS = {int: "whole number", float: "number", bool: "flag"}
_STRATEGY = '''\
"""Picks evenly at every decision."""

from bluffsim.game import View

# Each function is one decision, and returns one of view.options. Delete one, and that choice is made evenly.
# A view also has seat, luck, dice and memory. To learn more: help(View), or docs/reference/game-files.md.
# An argument with a default is a parameter, which you can set or tune, as in my_bot.py:nerve=0.4.
'''


def strategy_for_game_file(ruleset: Ruleset) -> str:
    """Return a strategy with a function for each decision, whose comments say what some trial games gave it."""
    if not ruleset.rules.choices:
        raise InputError(f"{ruleset.game.title} never calls table.ask, so a strategy would have nothing to do.")
    signatures, parts = pilot_signatures(ruleset), [_STRATEGY]
    for name in ruleset.rules.choices:
        fields = _describe_fields(signatures[name]) if name in signatures else {}
        comments = [f"view.{key}: {text}" for key, text in fields.items()] or ["No trial game came to this decision."]
        pick = "0" if "luck" in fields else "int(view.luck * len(view.options))"
        lines = [*(f"# {printable(comment)}" for comment in comments), f"return view.options[{pick}]"]
        body = "".join(f"    {line}\n" for line in lines)
        parts.append(f"def {function_name(name)}(view: View) -> int:\n{body}")
    return "\n\n".join(parts)


def _describe_fields(signature: Signature) -> dict[str, str]:
    """Return a phrase for each fact, and last for the options."""
    labels, options = sorted(signature.labels.items()), _describe(signature.options)
    if signature.options.kind is int and any(text != str(number) for number, text in labels):
        options = ", ".join(f"{number} ({text})" for number, text in labels[:_MOST_NAMED])
        options = f"some of {options}{', …' * (len(labels) > _MOST_NAMED)}"
    return {name: _describe(fact) for name, fact in signature.facts.items()} | {"options": options}


def _describe(field: Field) -> str:
    noun = f"a list of {_NOUNS[field.kind]}s" if field.shape == LIST else f"a {_NOUNS[field.kind]}"
    if field.kind is bool:
        return f"{noun}, True or False"
    if field.low >= field.high:
        return f"{noun}, such as {field.low:g}" if field.low == field.high else "a list"
    return f"{noun}, such as {field.low:g} to {field.high:g}"
