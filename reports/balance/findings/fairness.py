"""Writes the findings on seat advantage among the reported players.

They cover the focus, the places after the first, the other table sizes, and other readings of the rules.
"""

from bluffsim.analyses.balance.evidence.assertions import Assertion, TableCell
from bluffsim.reports.balance.findings.audience import by_verdict, verdict
from bluffsim.reports.balance.findings.wording import FEW, Finding, Sentence, SentenceFormatter
from bluffsim.reports.balance.names import DRAWBACKS
from bluffsim.reports.common import phrases


def seats(formatter: SentenceFormatter) -> Finding:
    report_data = formatter.report_data
    verdicts, teams = report_data.score("verdict"), report_data.figures("seats", "team").measured
    first, *others = by_verdict(verdicts)
    gap = report_data.won(verdicts).shown_over().most().alone
    wins = report_data.figures("seats", "win_rate").at(gap)
    if gap and gap.first.column == "last_lead":
        ends = formatter.say_if(gap, "One seat{x:in} comes last {x} more often than another.")
    else:
        template = "{x:side} wins {x} of games{x:in}, and {worst:side} wins {worst}."
        ends = formatter.say_if(wins.most().alone, template, worst=wins.least().alone)
    return Finding.of(
        "Fairness",
        verdict(formatter, first, "{With}", ""),
        ends,
        *(verdict(formatter, group) for group in others),
        *(
            formatter.say("Seats {team} always won together{x:in}, as a team.", x=teams.equal(team), team=team)
            for team in dict.fromkeys(cell.value for cell in teams)
        ),
        formatter.say("The first turn goes round, so nobody keeps a seat's advantage.")
        if formatter.section.first.rotate_dealer
        else None,
    )


def last_place(formatter: SentenceFormatter) -> Finding | None:
    """Say which seat is last most often, or which player if they differ."""
    mixed = formatter.section.mixed
    lasts = formatter.report_data.figures("places", "last").where(
        reported=True, **{"seat" if mixed else "strategy": None}
    )
    if not lasts:
        return None
    tables = [lasts.where(variant=variant) for variant in lasts.variants]
    table = max(tables, key=lambda table: (len(table.most()) == 1, table.most().first.value))
    most, least = ("{x:strategy}", "{least:strategy}") if mixed else ("seat {x:seat}", "seat {least:seat}")
    if len(table.most()) == 1:
        headline = formatter.say(f"{{reported}}, {most} is last most often{{x:in}}", x=table.most())
    else:
        headline = formatter.say(
            f"{{reported}}, no one {'player' if mixed else 'seat'} is clearly last most often", x=lasts
        )
    template = f"{{With}}last place goes to {most} in {{x}} of games{{x:in}}, and to {least} in {{least}}."
    return Finding.of(
        "Last place",
        headline,
        formatter.say(template, x=table.most().alone, least=table.least().alone),
        formatter.say_if(
            formatter.report_data.score("last_lead").measured, "Last place counts towards the verdict{x:in}."
        ),
    )


def table_sizes(formatter: SentenceFormatter) -> Finding | None:
    """Say which numbers of players are fair among the reported players, and where stronger ones disagree."""
    report_data, counts = formatter.report_data, formatter.section.counts
    if len(counts) < 2:
        return None
    verdicts = report_data.everywhere("scorecard", "verdict")
    fair = verdicts.equal("fair")
    most = max(len(fair.where(players=count)) for count in counts)
    best = fair.keep(lambda cell: len(fair.where(players=cell.players)) == most)
    rest = verdicts.keep(lambda cell: not best.where(players=cell.players))
    if not fair:
        headline = formatter.say("{reported}, no number of players was shown to be fair")
    elif formatter.several and len({cell.players for cell in best}) == len(counts):
        headline = formatter.say("{reported}, as many variants are fair with one number of players as with another")
    elif formatter.several and len(counts) > 2 and len({cell.players for cell in rest}) == 1 and len(rest) >= most:
        headline = formatter.say("{reported}, {x:sizes} players is the least fair number", x=rest)
    elif formatter.several:
        headline = formatter.say("{reported}, the most variants are fair with {x:sizes} players", x=best)
    else:
        headline = formatter.say("{reported}, {x:name} is fair with {x:sizes} players", x=fair)
    refuted = report_data.top("verdict").equal("unfair").at(best)
    return Finding.of(
        "How many players?",
        headline,
        formatter.say_if(
            report_data.won(verdicts).shown_over().most().alone, "The widest seat advantage is {x}{x:in}."
        ),
        formatter.say_if(refuted.alone, "{x:among}, {x:name} is unfair with {x:sizes} players."),
        _drawback(formatter, verdicts),
    )


def _drawback(formatter: SentenceFormatter, verdicts: Assertion) -> Sentence | None:
    """Name the worst drawback of a fair variant, with every number of players at which that variant has it."""
    for worst, claim in formatter.report_data.drawbacks(verdicts.equal("fair")):
        alike = _alike(formatter, verdicts.where(variant=claim.first.variant), worst)
        return formatter.say(f"With {{x:sizes}} players, {{x:name}} has a drawback: {DRAWBACKS[worst]}.", x=alike)
    return None


def readings(formatter: SentenceFormatter) -> Finding | None:
    """Say whether another reading of the printed rules changes a verdict."""
    reported = formatter.report_data.score("verdict")
    if not (checks := formatter.report_data.figures("checks", "verdict").where(kind="reading")):
        return None
    differing = checks.keep(lambda cell: cell.value not in ("undecided", reported.at([cell]).first.value))
    flips = differing.where(flips=True)
    groups = [flips.where(check=label).equal(value) for label, value in {(c.row["check"], c.value): 0 for c in flips}]
    outcome = (
        "another reading of the printed rules changes a verdict"
        if flips
        else "no other reading of the printed rules was seen to change a verdict"
    )
    return Finding.of(
        "Does it hold?",
        formatter.say("{reported}, " + outcome, x=flips or checks),
        *(
            formatter.say(
                "The reading {reading} makes {x:names} {x}.", x=group, reading=reading(formatter, group.first, "check")
            )
            for group in sorted(groups, key=len, reverse=True)[:FEW]
        ),
        _flawed_cure(formatter, flips.equal("fair")),
        formatter.say_if(
            differing.not_at(flips).equal("unfair"),
            "Though undecided as we read them, {x:names} {x:are} unfair under some reading.",
        ),
    )


def _flawed_cure(formatter: SentenceFormatter, cures: Assertion) -> Sentence | None:
    """Say why a reading that makes variants fair is not advised, given the worst drawback of any such reading."""
    for kind, claim in formatter.report_data.drawbacks(cures):
        flawed = _alike(formatter, cures.where(check=claim.first.row["check"]), kind)
        template = f"But {{reading}} brings {DRAWBACKS[kind]} to {{x:names}}."
        return formatter.say(template, x=flawed, reading=reading(formatter, claim.first, "check"))
    return None


def _alike(formatter: SentenceFormatter, rows: Assertion, kind: str) -> Assertion:
    """Return the cells of these rows that show a drawback with the same label as this kind."""
    drawbacks = formatter.report_data.drawbacks(rows)
    return Assertion.of(cell for other, cells in drawbacks if DRAWBACKS[other] == DRAWBACKS[kind] for cell in cells)


def reading(formatter: SentenceFormatter, cell: TableCell, column: str) -> str:
    """Quote the reading that a cell's row names in `column`, in the words of the rules."""
    case = next(candidate.focus for candidate in formatter.section.candidates if candidate.name == cell.variant)
    return f"“{phrases.reading(case, cell.row[column])}”"
