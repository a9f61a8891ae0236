"""The seats among the players that were reported on: at the focus, at each table size, and under other readings."""

from typing import get_args

from bluffsim.analyses.balance.claims import Claim, Figure
from bluffsim.analyses.stats.verdicts import Verdict
from bluffsim.reports.balance import phrases
from bluffsim.reports.balance.findings.choice import DRAWBACKS
from bluffsim.reports.balance.findings.wording import FEW, Finding, Sentence, Writer
from bluffsim.sim.text import listing

_ORDER = sorted(get_args(Verdict), key=lambda verdict: verdict == "undecided")


def seats(writer: Writer) -> Finding:
    verdicts = writer.ledger.score("verdict")
    first, *others = filter(None, map(verdicts.equal, _ORDER))
    leads = verdicts.equal("fair", "unfair", "undecided").beside("seat_lead")
    ends = dict.fromkeys([*leads.least().alone, *leads.most().alone]) if leads.least().stands_out else {}
    told = verdicts if len(verdicts) <= FEW else verdicts.at(ends)
    return Finding.of(
        "Fairness",
        writer.say("{With}{x:names} {x:are} {x} among {bots}", x=first),
        *(writer.say("{x:names} {x:are} {x}.", x=group) for group in others),
        *(_seats_of(writer, figure) for figure in told),
        writer.say_if(verdicts.equal("undecided"), "More games may decide: see --games."),
        writer.say("The first turn goes round, so nobody keeps a seat's edge.")
        if writer.section.first.rotate_dealer
        else None,
    )


def _seats_of(writer: Writer, verdict: Figure) -> Sentence:
    row = Claim.of([verdict])
    if row.equal("mostly unfinished"):
        return writer.say("In {x:name}, {x} of games never finish.", x=row.beside("unfinished"))
    if row.equal("mostly drawn"):
        return writer.say("In {x:name}, {x} of games are drawn.", x=row.beside("drawn"))
    if not (lead := row.beside("seat_lead").shown_over()):
        return writer.say("In {x:name} no seat is clearly ahead: the best leads by {x}.", x=row.beside("seat_lead"))
    wins = writer.ledger.figures("seats", "win_rate").at(row)
    return writer.say(
        "In {lead:name}, seat {best:seat} wins {best:round} of games and seat {worst:seat} wins {worst:round}, "
        "a lead of {lead}.",
        lead=lead,
        best=wins.most().alone,
        worst=wins.least().alone,
    )


def table_sizes(writer: Writer) -> Finding | None:
    """A table that better players make unfair does not count as fair."""
    if len(writer.section.counts) < 2:
        return None
    ledger = writer.ledger
    verdicts = ledger.everywhere("scorecard", "verdict")
    refuted = ledger.top("verdict").equal("unfair").at(verdicts.equal("fair"))
    fair = verdicts.equal("fair").not_at(refuted)
    by_size = [found for count in writer.section.counts if (found := fair.where(players=count))]
    most = max(map(len, by_size), default=0)
    best = fair.keep(lambda figure: len(fair.where(players=figure.players)) == most)
    if not fair:
        headline = writer.say("No number of players was shown to " + ("stay fair" if refuted else "be fair"))
    elif not writer.several:
        headline = writer.say("{x:variants} is fair with {x:sizes} players, among {bots}", x=fair)
    elif len(fair) == len(writer.section.headline):
        headline = writer.say("Among {bots}, every variant is fair at every table size", x=fair)
    else:
        headline = writer.say("Among {bots}, tables of {x:sizes} have the most fair variants", x=best)
    alike: dict[tuple[str, ...], list[Figure]] = {}
    for found in by_size:
        alike.setdefault(tuple(found.variants), []).extend(found)
    if writer.several and fair:
        clauses = [writer.say("with {x:sizes}, {x:variants}", x=fair.at(group)) for group in alike.values()]
        detail = writer.joined("Fair ", clauses)
    else:
        leads = verdicts.equal("fair", "unfair", "undecided").beside("seat_lead")
        detail = writer.say("The best seat's lead is {x:span}.", x=leads) if leads else writer.say("Few games are won.")
    counts = sorted({figure.players for figure in refuted})
    unfair = [writer.say("with {x:sizes}, {x:variants} {x:among}", x=refuted.where(players=count)) for count in counts]
    untried = fair.keep(lambda figure: not ledger.top("verdict").where(players=figure.players))
    return Finding.of(
        "How many players?",
        headline,
        detail,
        writer.joined("Not counted, as unfair in the best hands: ", unfair) if unfair else None,
        writer.say_if(untried, "No other level of skill was tried with {x:sizes}: see --focus."),
        _drawbacks(writer, fair),
    )


def _drawbacks(writer: Writer, fair: Claim) -> Sentence | None:
    """Each variant's worst kind, at the table where it is worst."""
    clauses = []
    for variant in fair.variants:
        tables = fair.where(variant=variant)
        for kind, claim in writer.ledger.drawbacks(tables)[:1]:
            worst, poor = claim.least() if kind == "short" else claim.most(), tables.not_at(writer.ledger.sound(tables))
            why = ("with {x:players} " if len(poor) > 1 else "") + DRAWBACKS[kind].replace("{x:each}", "{x}")
            wording = "{x:variants} has a drawback with {poor:sizes}, as " + why
            clauses.append(writer.say(wording, x=worst.alone, poor=poor))
    return writer.joined("But, for example, " if clauses[FEW:] else "But ", clauses[:FEW]) if clauses else None


def readings(writer: Writer) -> Finding | None:
    topic, reported = "Does it hold?", writer.ledger.score("verdict")
    checks = writer.ledger.figures("checks", "verdict").where(kind="reading")
    if not checks:
        return None
    differing = checks.keep(lambda figure: figure.value not in ("undecided", reported.at([figure]).first.value))
    turned = differing.where(flips=True)
    unsure = writer.say_if(
        differing.not_at(turned).equal("unfair"),
        "Though undecided as reported, {x:names} {x:are} unfair under some reading.",
    )
    if not turned:
        unplayed = any(candidate.unchecked for candidate in writer.section.candidates)
        return Finding.of(
            topic,
            writer.say("No other reading of the rules was seen to change a verdict", x=checks),
            writer.say("We tried each of what the printed rules leave open, among {bots}."),
            writer.say("Some could not be played.") if unplayed else None,
            writer.say_if(checks.equal("undecided"), "Some stayed undecided."),
            unsure,
        )
    groups = [
        turned.where(check=label).equal(verdict)
        for label, verdict in dict.fromkeys((each.row["check"], each.value) for each in turned)
    ]
    groups.sort(key=lambda group: -len(group))
    alike: dict[tuple[object, ...], list[Claim]] = {}  # readings that do the same to the same variants
    for group in groups:
        alike.setdefault((group.first.value, *group.variants), []).append(group)
    first, *others = alike.values()
    headline = _turns(writer, first, "Among {bots}, ", "")
    rest = [_turns(writer, group, "", ".") for group in others[:FEW]]
    more = writer.say("The evidence has more.") if others[FEW:] else None
    usual = writer.say(
        "As we read the rules, {x:names} {x:are} {x}.", x=(found := reported.at(first[0])).equal(found.first.value)
    )
    return Finding.of(topic, headline, usual, *rest, more, unsure)


def _turns(writer: Writer, groups: list[Claim], start: str, end: str) -> Sentence:
    quoted = listing((f"“{reading(writer, group.first, 'check')}”" for group in groups), "or")
    together = Claim.of(figure for group in groups for figure in group).equal(groups[0].first.value)
    return writer.say(f"{start}the reading {{reading}} makes {{x:names}} {{x}}{end}", x=together, reading=quoted)


def reading(writer: Writer, figure: Figure, column: str) -> str:
    """The one that a row names, in the rules' own words."""
    case = next(each.focus for each in writer.section.candidates if each.name == figure.variant)
    return phrases.reading(case, figure.row[column])
