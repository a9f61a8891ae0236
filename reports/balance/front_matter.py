"""Provides what a reader needs before a report's findings: its title and note, the rules in words, and the decks."""

import re
from dataclasses import dataclass, field

from bluffsim.analyses.balance.candidate import Candidate, Section
from bluffsim.reports.balance.inputs import Inputs
from bluffsim.reports.common import phrases
from bluffsim.sim.core.settings import BaseRules


@dataclass(frozen=True)
class FrontMatter:
    title: str | None = None
    note: str | None = None
    inputs: Inputs = field(default_factory=Inputs)


def rules_in_words(section: Section) -> dict[str, str]:
    """Return each variant's rules as text: the first one's in full, and for each other one only what differs."""
    first, *others = section.candidates
    rules = first.focus.ruleset.rules
    texts = {first.name: " ".join([f"{', '.join(_clauses(rules))}.", *(f"{rule}." for rule in _files(rules))])}
    for candidate in others:
        added, dropped = differences(section, candidate)
        changes = [f"with: {'; '.join(added)}"] if added else []
        changes += [f"{'In place of' if added else 'without'}: {'; '.join(dropped)}"] if dropped else []
        texts[candidate.name] = f"The same, but {'. '.join(changes)}." if changes else "The same."
    return texts


def differences(section: Section, candidate: Candidate) -> tuple[list[str], list[str]]:
    """Return the rules that a variant has and the first one lacks, and those that only the first has."""
    own, first = (
        [*_clauses(rules), *_files(rules)] for rules in (candidate.focus.ruleset.rules, section.first.ruleset.rules)
    )
    return [rule for rule in own if rule not in first], [rule for rule in first if rule not in own]


def settings(rules: BaseRules) -> str:
    """Return a game file's settings in words, as in `dice: 2, wild sixes: yes`."""
    return ", ".join(clause for clause in _clauses(rules)[1:] if ": " in clause)


def _clauses(rules: BaseRules) -> list[str]:
    """Return the rules' clauses, with a file's settings in words, as in `wild sixes: yes`."""

    def in_words(setting: re.Match[str]) -> str:
        return f"{setting[1].replace('_', ' ')}: { {'true': 'yes', 'false': 'no'}.get(setting[2], setting[2]) }"

    clauses = (re.sub(r"(\w+)=(\w+)", in_words, phrases.in_full(clause)) for clause in phrases.clauses(rules))
    return [re.sub("^cut off", "games cut off", clause) for clause in clauses]


def _files(rules: BaseRules) -> list[str]:
    """Describe each rule file, or the game file, without its name."""
    return [re.sub(r"( \([^()]*\.py\))?\.$", "", sentence) for sentence in rules.house_clauses()]


def decks(section: Section) -> list[tuple[list[str], list[str]]]:
    """Return, for each distinct deck, the variants that use it and a description of its cards."""
    users: dict[tuple[str, ...], list[str]] = {}
    for candidate in section.candidates:
        if cards := candidate.focus.ruleset.rules.deck_in_words():
            users.setdefault(tuple(cards), []).append(candidate.name)
    return [(names, list(cards)) for cards, names in users.items()]
