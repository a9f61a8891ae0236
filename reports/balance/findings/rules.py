"""Writes the findings on whether a variant's own rules came into play, and how often."""

from bluffsim.analyses.balance.evidence.assertions import Assertion
from bluffsim.reports.balance.findings.wording import Finding, SentenceFormatter


def rule_files(formatter: SentenceFormatter) -> Finding | None:
    """Say how often each rule file changed the game. One that never did is left to `untested`."""
    rates, used = formatter.report_data.figures("uses", "rate"), []
    for candidate in formatter.section.candidates:
        for rule in candidate.focus.ruleset.rules.house_rules:
            games = rates.where(variant=candidate.name, setting=rule.name).alone.over(0)
            template = "In {x:name}, the rule “{rule}” changed something in {x} of games."
            used.append(formatter.say_if(games, template, rule=rule.name.removesuffix(".py")))
    if not any(used):
        return None
    return Finding.of("Your rules", formatter.say("{reported}, the house rules come into play"), *used)


def untested(formatter: SentenceFormatter) -> Finding | None:
    """Name the rules that never came into play.

    A rule that altered any game is tested, even if its counter stayed 0.
    """
    altered = formatter.report_data.figures("changes", "games_altered")
    unaltered = altered.where(untested=True).equal(0)
    uses = formatter.report_data.figures("uses", "untested")
    alone = altered.over(0).keep(lambda cell: len(uses.at([cell])) == 1)
    unused = uses.equal(True).not_at(alone)
    if not (variants := Assertion.of([*unused, *unaltered.not_at(unused)])):
        return None
    return Finding.of(
        "Untested",
        formatter.say("A rule of {x:names} is untested: it never came into play {reported}", x=variants),
        formatter.say("It may still matter to other players."),
    )
