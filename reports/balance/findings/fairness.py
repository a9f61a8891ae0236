"""The seats among the players that were reported on: at the focus, at each table size, and under other readings."""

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
    leads = verdicts.equal("fair", "unfair", "undecided").beside("seat_lead")
    ends = dict.fromkeys([*leads.least().alone, *leads.most().alone]) if leads.least().stands_out else {}
    told = verdicts if len(verdicts) <= FEW else verdicts.at(ends)
    return Finding.of(
        "Fairness",
        formatter.say("{With}{x:names} {x:are} {x} among {bots}", x=first),
        *(formatter.say("{x:names} {x:are} {x}.", x=group) for group in others),
        *(_seats_of(formatter, figure) for figure in told),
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
    if not (lead := row.beside("seat_lead").shown_over()):
        return formatter.say("In {x:name} no seat is clearly ahead: the best leads by {x}.", x=row.beside("seat_lead"))
    wins = formatter.report_data.figures("seats", "win_rate").at(row)
    return formatter.say(
        "In {lead:name}, seat {best:seat} wins {best:round} of games and seat {worst:seat} wins {worst:round}, "
        "a lead of {lead}.",
        lead=lead,
        best=wins.most().alone,
        worst=wins.least().alone,
    )


def table_sizes(formatter: SentenceFormatter) -> Finding | None:
    """A table that better players make unfair does not count as fair."""
    if len(formatter.section.counts) < 2:
        return None
    report_data = formatter.report_data
    verdicts = report_data.everywhere("scorecard", "verdict")
    refuted = report_data.top("verdict").equal("unfair").at(verdicts.equal("fair"))
    fair = verdicts.equal("fair").not_at(refuted)
    by_size = [found for count in formatter.section.counts if (found := fair.where(players=count))]
    most = max(map(len, by_size), default=0)
    best = fair.keep(lambda figure: len(fair.where(players=figure.players)) == most)
    if not fair:
        headline = formatter.say("No number of players was shown to " + ("stay fair" if refuted else "be fair"))
    elif not formatter.several:
        headline = formatter.say("{x:variants} is fair with {x:sizes} players, among {bots}", x=fair)
    elif len(fair) == len(formatter.section.headline):
        headline = formatter.say("Among {bots}, every variant is fair at every table size", x=fair)
    else:
        headline = formatter.say("Among {bots}, tables of {x:sizes} have the most fair variants", x=best)
    alike: dict[tuple[str, ...], list[TableCell]] = {}
    for found in by_size:
        alike.setdefault(tuple(found.variants), []).extend(found)
    if formatter.several and fair:
        clauses = [formatter.say("with {x:sizes}, {x:variants}", x=fair.at(group)) for group in alike.values()]
        detail = formatter.joined("Fair ", clauses)
    else:
        leads = verdicts.equal("fair", "unfair", "undecided").beside("seat_lead")
        detail = (
            formatter.say("The best seat's lead is {x:span}.", x=leads)
            if leads
            else formatter.say("Few games are won.")
        )
    counts = sorted({figure.players for figure in refuted})
    unfair = [
        formatter.say("with {x:sizes}, {x:variants} {x:among}", x=refuted.where(players=count)) for count in counts
    ]
    untried = fair.keep(lambda figure: not report_data.top("verdict").where(players=figure.players))
    return Finding.of(
        "How many players?",
        headline,
        detail,
        formatter.joined("Not counted, as unfair in the best hands: ", unfair) if unfair else None,
        formatter.say_if(untried, "No other level of skill was tried with {x:sizes}: see --focus."),
        _drawbacks(formatter, fair),
    )


def _drawbacks(formatter: SentenceFormatter, fair: Assertion) -> Sentence | None:
    """Each variant's worst kind, at the table where it is worst."""
    clauses = []
    for variant in fair.variants:
        tables = fair.where(variant=variant)
        for kind, claim in formatter.report_data.drawbacks(tables)[:1]:
            worst, poor = (
                claim.least() if kind == "short" else claim.most(),
                tables.not_at(formatter.report_data.sound(tables)),
            )
            why = ("with {x:players} " if len(poor) > 1 else "") + DRAWBACKS[kind].replace("{x:each}", "{x}")
            wording = "{x:variants} has a drawback with {poor:sizes}, as " + why
            clauses.append(formatter.say(wording, x=worst.alone, poor=poor))
    return formatter.joined("But, for example, " if clauses[FEW:] else "But ", clauses[:FEW]) if clauses else None


def readings(formatter: SentenceFormatter) -> Finding | None:
    topic, reported = "Does it hold?", formatter.report_data.score("verdict")
    checks = formatter.report_data.figures("checks", "verdict").where(kind="reading")
    if not checks:
        return None
    differing = checks.keep(lambda figure: figure.value not in ("undecided", reported.at([figure]).first.value))
    turned = differing.where(flips=True)
    unsure = formatter.say_if(
        differing.not_at(turned).equal("unfair"),
        "Though undecided as reported, {x:names} {x:are} unfair under some reading.",
    )
    if not turned:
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
        turned.where(check=label).equal(verdict)
        for label, verdict in dict.fromkeys((each.row["check"], each.value) for each in turned)
    ]
    groups.sort(key=lambda group: -len(group))
    alike: dict[tuple[object, ...], list[Assertion]] = {}  # readings that do the same to the same variants
    for group in groups:
        alike.setdefault((group.first.value, *group.variants), []).append(group)
    first, *others = alike.values()
    headline = _turns(formatter, first, "Among {bots}, ", "")
    rest = [_turns(formatter, group, "", ".") for group in others[:FEW]]
    more = formatter.say("The evidence has more.") if others[FEW:] else None
    usual = formatter.say(
        "As we read the rules, {x:names} {x:are} {x}.", x=(found := reported.at(first[0])).equal(found.first.value)
    )
    return Finding.of(topic, headline, usual, *rest, more, unsure)


def _turns(formatter: SentenceFormatter, groups: list[Assertion], start: str, end: str) -> Sentence:
    quoted = join_words((f"“{reading(formatter, group.first, 'check')}”" for group in groups), "or")
    together = Assertion.of(figure for group in groups for figure in group).equal(groups[0].first.value)
    return formatter.say(f"{start}the reading {{reading}} makes {{x:names}} {{x}}{end}", x=together, reading=quoted)


def reading(formatter: SentenceFormatter, figure: TableCell, column: str) -> str:
    """The one that a row names, in the rules' own words."""
    case = next(each.focus for each in formatter.section.candidates if each.name == figure.variant)
    return phrases.reading(case, figure.row[column])
