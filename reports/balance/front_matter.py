"""What makes a report's page fit to send: its title and note, the rules in words, and the files that it rests on."""

import re
from dataclasses import dataclass, field

from bluffsim.analyses.balance.candidate import Section
from bluffsim.reports.balance.inputs import Inputs
from bluffsim.reports.common import phrases


@dataclass(frozen=True)
class FrontMatter:
    title: str | None = None
    note: str | None = None
    inputs: Inputs = field(default_factory=Inputs)


def rules_in_words(section: Section) -> dict[str, str]:
    """The first variant's in full, and of each other what differs."""
    first, *others = section.candidates
    usual = first.focus.ruleset.rules
    told = {first.name: " ".join([f"{', '.join(phrases.clauses(usual))}.", *usual.house_clauses()])}
    for candidate in others:
        own = candidate.focus.ruleset.rules
        added, dropped = _unshared(phrases.clauses(own), phrases.clauses(usual))
        added, dropped = ([re.sub("^cut off", "games cut off", each) for each in side] for side in (added, dropped))
        changes = [f"with {', '.join(added)}"] if added else []
        changes += [f"{'in place of' if added else 'without'} {', '.join(dropped)}"] if dropped else []
        joined, left_out = _unshared(own.house_clauses(), usual.house_clauses())
        files = [*(f"with this rule: {rule}" for rule in joined), *(f"without this rule: {rule}" for rule in left_out)]
        differences = [*([f"{', '.join(changes)}."] if changes else []), *files]
        told[candidate.name] = f"The same, but {' And '.join(differences)}" if differences else "The same."
    return told


def _unshared(one: list[str], other: list[str]) -> tuple[list[str], list[str]]:
    return [each for each in one if each not in other], [each for each in other if each not in one]


def decks(section: Section) -> list[tuple[list[str], list[str]]]:
    """The variants that use each deck, and its cards."""
    users: dict[tuple[str, ...], list[str]] = {}
    for candidate in section.candidates:
        if cards := candidate.focus.ruleset.rules.deck_in_words():
            users.setdefault(tuple(cards), []).append(candidate.name)
    return [(names, list(cards)) for cards, names in users.items()]
