"""Provides what a reader needs before a report's findings: its title and note, the rules in words, and the decks."""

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
    """Return each variant's rules as text: the first one's in full, and for each other one only what differs."""
    first, *others = section.candidates
    baseline = first.focus.ruleset.rules
    texts = {first.name: " ".join([f"{', '.join(phrases.clauses(baseline))}.", *baseline.house_clauses()])}
    for candidate in others:
        rules = candidate.focus.ruleset.rules
        added, dropped = _unshared(phrases.clauses(rules), phrases.clauses(baseline))
        added, dropped = ([re.sub("^cut off", "games cut off", clause) for clause in side] for side in (added, dropped))
        changes = [f"with {', '.join(added)}"] if added else []
        changes += [f"{'in place of' if added else 'without'} {', '.join(dropped)}"] if dropped else []
        joined, left_out = _unshared(rules.house_clauses(), baseline.house_clauses())
        files = [*(f"with this rule: {rule}" for rule in joined), *(f"without this rule: {rule}" for rule in left_out)]
        differences = [*([f"{', '.join(changes)}."] if changes else []), *files]
        texts[candidate.name] = f"The same, but {' And '.join(differences)}" if differences else "The same."
    return texts


def _unshared(one: list[str], other: list[str]) -> tuple[list[str], list[str]]:
    return [clause for clause in one if clause not in other], [clause for clause in other if clause not in one]


def decks(section: Section) -> list[tuple[list[str], list[str]]]:
    """Return, for each distinct deck, the variants that use it and a description of its cards."""
    users: dict[tuple[str, ...], list[str]] = {}
    for candidate in section.candidates:
        if cards := candidate.focus.ruleset.rules.deck_in_words():
            users.setdefault(tuple(cards), []).append(candidate.name)
    return [(names, list(cards)) for cards, names in users.items()]
