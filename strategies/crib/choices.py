"""Makes the vocabulary for a game file's or a rule file's choice, from its facts and its options."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations, product
from keyword import iskeyword
from math import inf

from bluffsim.sim.compiler.sequences import FLAG, LIST, NUMBER
from bluffsim.sim.engine.choices.signature import Field, Signature
from bluffsim.strategies.crib.rules import EXACTLY, Count, Flag, Move, Vocabulary

Labels = Mapping[str, Mapping[int, str]]  # by fact, the names of its values if they are an enum's members

_MOST_OPTIONS, _MOST_VALUES = 16, 8  # that rules may name, of the options and of a list's items
_MOST_NUMBERS, _MOST_LISTS = 7, 3  # of the facts that are combined with others
_DIFFERENCE_DIFFICULTY = 10  # the difference of two unrelated facts may fit a little better, but it means nothing
_BY_LUCK = "view.luck * ({place} + 2) ** 5 % 1 < {chance}"  # each rule stretches the one number differently


def choice_vocabulary(name: str, signature: Signature, labels: Labels, usual: Sequence[Count]) -> Vocabulary:
    """Return the vocabulary of one choice. `usual` has what can be counted in the game's own view."""
    facts = {key: fact for key, fact in signature.facts.items() if key.isidentifier() and not iskeyword(key)}
    facts = {key: fact for key, fact in facts.items() if not key.startswith("_")}
    numbers = [key for key, fact in facts.items() if fact.shape == NUMBER][:_MOST_NUMBERS]
    lists = [key for key, fact in facts.items() if fact.shape == LIST and fact.kind is int][:_MOST_LISTS]
    wholes = [key for key in numbers if facts[key].kind is int]
    counts = [count for key, fact in facts.items() for count in _counts(key, fact, labels.get(key, {}))]
    counts += [
        Count(
            f"{_said(one)} minus {_said(other)} is {{}}",
            f"view.{one} - view.{other}",
            span=(0, inf),
            difficulty=_DIFFERENCE_DIFFICULTY,
        )
        for one, other in permutations([key for key in numbers if key not in labels], 2)
    ]
    counts += [
        Count(f"{_said(number)} is in {_said(items)} {{}}", f"view.{items}.count(view.{number})", "time")
        for items, number in product(lists, wholes)
        if facts[items].low <= facts[number].high <= facts[items].high
    ]
    counts += [count for count in usual if not facts.keys() & re.findall(r"view\.(\w+)", count.code)]
    counts.append(Count("you have {}", "len(view.options)", "option"))
    heading, moves = f"When you are asked {_said(name)}", [*_moves(signature, wholes, lists)]
    # A fact hides the view's own field of the same name.
    if "luck" not in facts:
        moves.append(Move("choose at random", "view.options[int(view.luck * len(view.options))]", among="view.options"))
    elif "dice" not in facts:
        moves.append(Move("choose at random", "view.options[view.dice.below(len(view.options))]", among="view.options"))
    else:
        return Vocabulary(name, heading, counts, [*moves, Move("take the first option", "view.options[0]")], chance="")
    return Vocabulary(name, heading, counts, moves, chance=_BY_LUCK if "dice" in facts else Vocabulary.chance)


def _said(name: str) -> str:
    return f"“{name.replace('_', ' ')}”"


def _counts(key: str, fact: Field, labels: Mapping[int, str]) -> Iterator[Count]:
    name, code = _said(key), f"view.{key}"
    if fact.shape == FLAG:
        yield Flag(f"{name} is yes", code, opposite=f"{name} is no")
    elif fact.shape == NUMBER:
        yield (
            Count(f"{name} is {{}}", code, comparisons=[EXACTLY], labels=labels)
            if labels
            else Count(f"{name} is {{}}", code)
        )
    else:
        yield Count(f"{name} has {{}}", f"len({code})", "item")
        if fact.kind is not bool and not labels:
            yield Count(f"the last in {name} is {{}}", f"({code}[-1] if {code} else 0)")
            yield Count(f"the highest in {name} is {{}}", f"max({code}, default=0)")
            yield Count(f"the lowest in {name} is {{}}", f"min({code}, default=0)")
            yield Count(f"the total of {name} is {{}}", f"sum({code})")
        if fact.kind is bool:
            yield Count(f"{name} has yes {{}}", f"{code}.count(True)", "time")
        elif fact.kind is int and 0 <= fact.high - fact.low < _MOST_VALUES:
            for value in range(int(fact.low), int(fact.high) + 1):
                label = labels.get(value, str(value)).replace("{", "{{").replace("}", "}}")
                yield Count(f"{name} has {label} {{}}", f"{code}.count({value})", "time")


def _moves(signature: Signature, numbers: Sequence[str], lists: Sequence[str]) -> Iterator[Move]:
    options = signature.options
    named = sorted(signature.labels.items())
    # Among many options, the lowest is often a move of another kind, such as a pass.
    for number, label in named if len(named) <= _MOST_OPTIONS else named[:1]:
        code = repr(options.kind(number))
        yield Move(f"choose {label}" if label == code else f"choose “{label}”", code, f"{code} in view.options")
    if len(signature.labels) <= 2:
        return
    yield Move("take the lowest option", "min(view.options)")
    yield Move("take the second lowest option", "sorted(view.options)[1]", "len(view.options) > 1")
    yield Move("take the middle option", "sorted(view.options)[(len(view.options) - 1) // 2]")
    yield Move("take the highest option", "max(view.options)")
    for key, more in product(numbers, (0, 1)):
        words, code = f"{_said(key)}{' plus 1' * more}", f"view.{key}{' - 1' * more}"
        yield Move(f"take the option nearest to {words}", f"min(view.options, key=lambda option: abs(option - {code}))")
    for key in lists:
        held = f"lambda option: (view.{key}.count(option), {{}}option)"
        words = f"take the option that is in {_said(key)}"
        yield Move(f"{words} most often (the lowest of a tie)", f"max(view.options, key={held.format('-')})")
        yield Move(f"{words} most often (the highest of a tie)", f"max(view.options, key={held.format('')})")
        yield Move(f"{words} least often (the lowest of a tie)", f"min(view.options, key={held.format('')})")
