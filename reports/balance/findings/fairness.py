"""Writes the findings on seat advantage among the reported players.

They cover the focus, the places after the first, the other table sizes, and other readings of the rules.
"""

from typing import get_args

from bluffsim.analyses.balance.evidence.assertions import Assertion, TableCell
from bluffsim.analyses.stats.verdicts import Verdict
from bluffsim.reports.balance.findings.recommendation import DRAWBACKS
from bluffsim.reports.balance.findings.wording import FEW, Finding, Sentence, SentenceFormatter
from bluffsim.reports.common import phrases
from bluffsim.sim.util.text import join_words

_ORDER = sorted(get_args(Verdict), key=lambda verdict: verdict == "undecided")


def seats(formatter: SentenceFormatter) -> Finding:
    verdicts = formatter.report_data.score("verdict")
    first, *others = filter(None, map(verdicts.equal, _ORDER))
    advantages = verdicts.equal("fair", "unfair", "undecided").leads()
    ends = dict.fromkeys([*advantages.least().alone, *advantages.most().alone]) if advantages.least().stands_out else {}
    detailed = verdicts if len(verdicts) <= FEW else verdicts.at(ends)
    return Finding.of(
        "Fairness",
        formatter.say("{With}{x:names} {x:are} {x} among {bots}", x=first),
        *(formatter.say("{x:names} {x:are} {x}.", x=group) for group in others),
        *(_seats_of(formatter, cell) for cell in detailed),
        *_teams(formatter),
        formatter.say_if(verdicts.equal("undecided"), "More games may decide: see --games."),
        formatter.say("The first turn goes round, so nobody keeps a seat's edge.")
        if formatter.section.first.rotate_dealer
        else None,
    )


def _seats_of(formatter: SentenceFormatter, verdict: TableCell) -> Sentence:
    row = Assertion.of([verdict])
    if row.equal("mostly unfinished"):
        return formatter.say("In {x:name}, {x} of games never finish.", x=row.beside("unfinished"))
    if row.equal("mostly drawn"):
        return formatter.say("In {x:name}, {x} of games are drawn.", x=row.beside("drawn"))
    if not (advantage := row.leads().shown_over()):
        return formatter.say("In {x:name} no seat is clearly ahead: the best leads by {x}.", x=row.leads())
    if advantage.first.column == "last_lead":
        lasts = _places(formatter, "last").at(row).where(strategy=None)
        return formatter.say(
            "In {lead:name}, seat {best:seat} is last in {best:round} of games and seat {worst:seat} in {worst:round}, "
            "a lead of {lead}.",
            lead=advantage,
            best=lasts.least().alone,
            worst=lasts.most().alone,
        )
    wins = formatter.report_data.figures("seats", "win_rate").at(row)
    return formatter.say(
        "In {lead:name}, {best:side} wins {best:round} of games and {worst:side} wins {worst:round}, a lead of {lead}.",
        lead=advantage,
        best=wins.most().alone,
        worst=wins.least().alone,
    )


def _teams(formatter: SentenceFormatter) -> list[Sentence]:
    teams = formatter.report_data.figures("seats", "team").measured
    return [
        formatter.say("Seats {x} always won together{x:in}, as a team.", x=teams.equal(team))
        for team in dict.fromkeys(cell.value for cell in teams)
    ]


def _places(formatter: SentenceFormatter, column: str) -> Assertion:
    return formatter.report_data.figures("places", column).where(reported=True)


def last_place(formatter: SentenceFormatter) -> Finding | None:
    """Say which seat is last most often, or which player if they differ."""
    mixed = formatter.section.mixed
    if not (lasts := _places(formatter, "last").where(**{"seat" if mixed else "strategy": None})):
        return None
    most, least = ("{x:strategy}", "{least:strategy}") if mixed else ("seat {x:seat}", "seat {least:seat}")
    tables = [lasts.where(variant=variant) for variant in lasts.variants]
    if clear := [table.most() for table in tables if len(table.most()) == 1]:
        worst = max(clear, key=lambda table: table.first.value)
        headline = formatter.say(f"Among {{bots}}, {most} is last most often{{x:in}}", x=worst)
    else:
        whom = "player" if mixed else "seat"
        headline = formatter.say(f"Among {{bots}}, no one {whom} is clearly last most often", x=lasts)
    template = (
        f"In {{x:name}}, {most} is last in {{x}} of games, with a mean place of {{place}}, and {least} in {{least}}, "
        "with {least_place}."
    )
    ends = [(table.most().alone, table.least().alone) for table in tables]
    detail = [
        formatter.say(template, x=x, least=y, place=x.beside("mean_place"), least_place=y.beside("mean_place"))
        for x, y in sorted(ends, key=lambda pair: -pair[0].first.value)[:FEW]
    ]
    judged = formatter.report_data.score("last_lead").measured
    counts = formatter.say_if(judged, "Last place counts towards the verdict{x:in}, as first place does.")
    return Finding.of("Last place", headline, *detail, counts)


def table_sizes(formatter: SentenceFormatter) -> Finding | None:
    """Say which numbers of players are fair. A size that stronger players make unfair does not count."""
    if len(formatter.section.counts) < 2:
        return None
    report_data = formatter.report_data
    verdicts = report_data.everywhere("scorecard", "verdict")
    refuted = report_data.top("verdict").equal("unfair").at(verdicts.equal("fair"))
    fair = verdicts.equal("fair").not_at(refuted)
    by_size = [at_size for count in formatter.section.counts if (at_size := fair.where(players=count))]
    most = max(map(len, by_size), default=0)
    best = fair.keep(lambda cell: len(fair.where(players=cell.players)) == most)
    if not fair:
        headline = formatter.say(
            "No number of players was shown to " + ("stay fair" if refuted else "be fair among {bots}")
        )
    elif not formatter.several:
        headline = formatter.say("{x:variants} is fair with {x:sizes} players, among {bots}", x=fair)
    elif len(fair) == len(formatter.section.headline):
        headline = formatter.say("Among {bots}, every variant is fair at every table size", x=fair)
    else:
        headline = formatter.say("Among {bots}, tables of {x:sizes} have the most fair variants", x=best)
    by_variants: dict[tuple[str, ...], list[TableCell]] = {}
    for at_size in by_size:
        by_variants.setdefault(tuple(at_size.variants), []).extend(at_size)
    if formatter.several and fair:
        clauses = [formatter.say("with {x:sizes}, {x:variants}", x=fair.at(group)) for group in by_variants.values()]
        detail = formatter.joined("Fair ", clauses)
    else:
        advantages = verdicts.equal("fair", "unfair", "undecided").leads()
        detail = (
            formatter.say("The best seat's lead is {x:span}.", x=advantages)
            if advantages
            else formatter.say("Few games are won.")
        )
    counts = sorted({cell.players for cell in refuted})
    unfair = [
        formatter.say("with {x:sizes}, {x:variants} {x:among}", x=refuted.where(players=count)) for count in counts
    ]
    option = "--learn." if formatter.section.practises else "--focus."
    untried = fair.keep(lambda cell: not report_data.top("verdict").where(players=cell.players))
    return Finding.of(
        "How many players?",
        headline,
        detail,
        formatter.joined("Not counted, as unfair in the best hands: ", unfair) if unfair else None,
        formatter.say_if(untried, "No other level of skill was tried with {x:sizes}: see " + option),
        _drawbacks(formatter, fair),
    )


def _drawbacks(formatter: SentenceFormatter, fair: Assertion) -> Sentence | None:
    """Return a sentence with each fair variant's worst drawback, at the table size where it is worst."""
    clauses = []
    for variant in fair.variants:
        tables = fair.where(variant=variant)
        for kind, assertion in formatter.report_data.drawbacks(tables)[:1]:
            worst, poor = (
                assertion.least() if kind == "short" else assertion.most(),
                tables.not_at(formatter.report_data.sound(tables)),
            )
            why = ("with {x:players} " if len(poor) > 1 else "") + DRAWBACKS[kind].replace("{x:each}", "{x}")
            template = "{x:variants} has a drawback with {poor:sizes}, as " + why
            clauses.append(formatter.say(template, x=worst.alone, poor=poor))
    return formatter.joined("But, for example, " if clauses[FEW:] else "But ", clauses[:FEW]) if clauses else None


def readings(formatter: SentenceFormatter) -> Finding | None:
    """Say whether another reading of the printed rules changes a verdict."""
    topic, reported = "Does it hold?", formatter.report_data.score("verdict")
    checks = formatter.report_data.figures("checks", "verdict").where(kind="reading")
    if not checks:
        return None
    differing = checks.keep(lambda cell: cell.value not in ("undecided", reported.at([cell]).first.value))
    reversed_ = differing.where(flips=True)
    unsure = formatter.say_if(
        differing.not_at(reversed_).equal("unfair"),
        "Though undecided as reported, {x:names} {x:are} unfair under some reading.",
    )
    if not reversed_:
        unplayed = any(candidate.unchecked for candidate in formatter.section.candidates)
        return Finding.of(
            topic,
            formatter.say("No other reading of the rules was seen to change a verdict", x=checks),
            formatter.say("We tried each of what the printed rules leave open, among {bots}."),
            formatter.say("Some could not be played.") if unplayed else None,
            formatter.say_if(checks.equal("undecided"), "Some stayed undecided."),
            unsure,
        )
    groups = [
        reversed_.where(check=label).equal(verdict)
        for label, verdict in dict.fromkeys((cell.row["check"], cell.value) for cell in reversed_)
    ]
    groups.sort(key=lambda group: -len(group))
    by_effect: dict[tuple[object, ...], list[Assertion]] = {}  # readings that do the same to the same variants
    for group in groups:
        by_effect.setdefault((group.first.value, *group.variants), []).append(group)
    first, *others = by_effect.values()
    headline = _reversal(formatter, first, "Among {bots}, ", "")
    rest = [_reversal(formatter, group, "", ".") for group in others[:FEW]]
    more = formatter.say("The evidence has more.") if others[FEW:] else None
    as_reported = formatter.say(
        "As we read the rules, {x:names} {x:are} {x}.",
        x=(original := reported.at(first[0])).equal(original.first.value),
    )
    return Finding.of(topic, headline, as_reported, *rest, more, unsure)


def _reversal(formatter: SentenceFormatter, groups: list[Assertion], start: str, end: str) -> Sentence:
    quoted = join_words((f"“{reading(formatter, group.first, 'check')}”" for group in groups), "or")
    together = Assertion.of(cell for group in groups for cell in group).equal(groups[0].first.value)
    return formatter.say(f"{start}the reading {{reading}} makes {{x:names}} {{x}}{end}", x=together, reading=quoted)


def reading(formatter: SentenceFormatter, cell: TableCell, column: str) -> str:
    """Return the reading that a cell's row names in `column`, in the words of the rules."""
    case = next(candidate.focus for candidate in formatter.section.candidates if candidate.name == cell.variant)
    return phrases.reading(case, cell.row[column])
