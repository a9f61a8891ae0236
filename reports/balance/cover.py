"""What makes a report's page fit to send: its title and note, the rules in words, and the files that it rests on."""

from dataclasses import dataclass, field

from bluffsim.analyses.balance.candidate import Section
from bluffsim.reports.balance import phrases
from bluffsim.reports.balance.inputs import Inputs
from bluffsim.sim.rules.settings import Rules


@dataclass(frozen=True)
class Cover:
    title: str | None = None
    note: str | None = None
    inputs: Inputs = field(default_factory=Inputs)


def rules_in_words(section: Section) -> dict[str, str]:
    """The first variant's in full, and of each other what differs."""
    first, *others = section.candidates
    usual = _clauses(first.focus.ruleset.rules)
    told = {first.name: f"{', '.join(usual)}."}
    for candidate in others:
        own = _clauses(candidate.focus.ruleset.rules)
        added, dropped = ([each for each in one if each not in other] for one, other in ((own, usual), (usual, own)))
        changes = [f"with {', '.join(added)}"] if added else []
        changes += [f"{'in place of' if added else 'without'} {', '.join(dropped)}"] if dropped else []
        told[candidate.name] = f"The same, but {', '.join(changes)}." if changes else "The same."
    return told


def _clauses(rules: Rules) -> list[str]:
    return [*phrases.clauses(rules), *(clause.rstrip(".") for clause in rules.house_clauses())]


def decks(section: Section) -> list[tuple[list[str], list[str]]]:
    """The variants that use each deck, and its cards."""
    users: dict[tuple[str, ...], list[str]] = {}
    for candidate in section.candidates:
        if cards := candidate.focus.ruleset.rules.deck_in_words():
            users.setdefault(tuple(cards), []).append(candidate.name)
    return [(names, list(cards)) for cards, names in users.items()]
