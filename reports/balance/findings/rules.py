"""What a variant's own rules change, and whether they came into play at all."""

from bluffsim.analyses.balance.evidence.assertions import Assertion, TableCell
from bluffsim.reports.balance.findings.wording import FEW, Finding, Sentence, SentenceFormatter
from bluffsim.sim.util.text import join_words

_SELDOM_WON = ("mostly unfinished", "mostly drawn")


def rule_files(formatter: SentenceFormatter) -> Finding | None:
    """How often each changed anything. One that never did is `untested`."""
    rates, told = formatter.report_data.figures("uses", "rate"), []
    for candidate in formatter.section.candidates:
        for rule in candidate.focus.ruleset.rules.house_rules:
            if not (own := rates.where(variant=candidate.name, setting=rule.name)):
                continue
            games, turns = (Assertion.of([each]) for each in own)
            if games.over(0) and turns.measured:
                told.append((games, turns))
    if not told:
        return None
    wording = "In {x:name}, {x:setting} changed something in {x} of games and {turns} of turns."
    return Finding.of(
        "Your rules",
        formatter.say("How often each rule file changes the game")
        if told[1:]
        else formatter.say("The rule {x:setting} changes {x:round} of games", x=told[0][0]),
        *(formatter.say(wording, x=games, turns=turns) for games, turns in told),
    )


def untested(formatter: SentenceFormatter) -> Finding | None:
    """A rule that altered games is tested, even if what is counted of it never happened."""
    altered = formatter.report_data.figures("changes", "games_altered")
    unaltered = altered.where(untested=True).equal(0)
    uses = formatter.report_data.figures("uses", "untested")
    alone = altered.over(0).keep(lambda figure: len(uses.at([figure])) == 1)
    unused = uses.equal(True).not_at(alone)
    if not (variants := Assertion.of([*unused, *unaltered.not_at(unused)])):
        return None
    clauses = [formatter.say("in {x:name} there were no {x:what}", x=unused.keep(figure.__eq__)) for figure in unused]
    clauses += filter(None, [formatter.say_if(unaltered.not_at(unused), "the rule of {x:names} altered no game")])
    return Finding.of(
        "Untested",
        formatter.say("A rule of {x:names} is untested: it never counted among {bots}", x=variants),
        formatter.joined("{With}", clauses),
        formatter.say("That is no evidence that it has no effect."),
    )


def changes(formatter: SentenceFormatter) -> Finding | None:
    altered = formatter.report_data.figures("changes", "games_altered")
    if not altered or len(formatter.section.candidates) > FEW:
        return None
    headline = formatter.say("Against {x:against}, on the same deals", x=altered)
    if len(altered) == 1 and altered.over(0):
        lead, turns = altered.beside("seat_lead"), altered.beside("turns_mean")
        effects = {
            "narrows the seat lead": lead.shown_under() if not _unwon(formatter, altered.first) else None,
            "widens the seat lead": lead.shown_over() if not _unwon(formatter, altered.first) else None,
            "makes games shorter": turns.shown_under(),
            "makes games longer": turns.shown_over(),
        }
        shown = {
            effect.split()[0 if "lead" in effect else -1]: (effect, claim) for effect, claim in effects.items() if claim
        }
        told = join_words(
            [effect for effect, _ in shown.values()] or ["shows no clear change in the seats or the length"]
        )
        headline = formatter.say(
            f"Against {{x:against}}, {{x:name}} {told}",
            x=altered,
            **{name: claim for name, (_, claim) in shown.items()},
        )
    return Finding.of("What changes", headline, *(_change(formatter, figure) for figure in altered))


def _unwon(formatter: SentenceFormatter, change: TableCell) -> str | None:
    """The column that says more than the lead does, if games are seldom won on either side."""
    sides = formatter.report_data.score("verdict").keep(
        lambda each: each.variant in (change.variant, change.row["against"])
    )
    return next((verdict.split()[1] for verdict in _SELDOM_WON if sides.equal(verdict)), None)


def _change(formatter: SentenceFormatter, figure: TableCell) -> Sentence:
    altered = Assertion.of([figure])
    if same := altered.equal(0):
        return formatter.say("In {x:name}, no game went another way.", x=same)
    column = _unwon(formatter, figure)
    return formatter.say(
        f"In {{x:name}}, the {f'{column} share' if column else 'seat lead'} changes by {{x:signed}}, "
        f"and the mean length by {{turns:signed}}.",
        x=altered.beside(column or "seat_lead"),
        turns=altered.beside("turns_mean"),
    )
