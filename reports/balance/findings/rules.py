"""What a variant's own rules change, and whether they came into play at all."""

from bluffsim.analyses.balance.claims import Claim, Figure
from bluffsim.reports.balance.findings.wording import FEW, Finding, Sentence, Writer
from bluffsim.sim.text import listing

_SELDOM_WON = ("mostly unfinished", "mostly drawn")


def rule_files(writer: Writer) -> Finding | None:
    """How often each changed anything. One that never did is `untested`."""
    rates, told = writer.ledger.figures("uses", "rate"), []
    for candidate in writer.section.candidates:
        for rule in candidate.focus.ruleset.rules.house_rules:
            if not (own := rates.where(variant=candidate.name, setting=rule.name)):
                continue
            games, turns = (Claim.of([each]) for each in own)
            if games.over(0) and turns.measured:
                told.append((games, turns))
    if not told:
        return None
    wording = "In {x:name}, {x:setting} changed something in {x} of games and {turns} of turns."
    return Finding.of(
        "Your rules",
        writer.say("How often each rule file changes the game")
        if told[1:]
        else writer.say("The rule {x:setting} changes {x:round} of games", x=told[0][0]),
        *(writer.say(wording, x=games, turns=turns) for games, turns in told),
    )


def untested(writer: Writer) -> Finding | None:
    """A rule that altered games is tested, even if what is counted of it never happened."""
    altered = writer.ledger.figures("changes", "games_altered")
    unaltered = altered.where(untested=True).equal(0)
    uses = writer.ledger.figures("uses", "untested")
    alone = altered.over(0).keep(lambda figure: len(uses.at([figure])) == 1)
    unused = uses.equal(True).not_at(alone)
    if not (variants := Claim.of([*unused, *unaltered.not_at(unused)])):
        return None
    clauses = [writer.say("in {x:name} there were no {x:what}", x=unused.keep(figure.__eq__)) for figure in unused]
    clauses += filter(None, [writer.say_if(unaltered.not_at(unused), "the rule of {x:names} altered no game")])
    return Finding.of(
        "Untested",
        writer.say("A rule of {x:names} is untested: it never counted among {bots}", x=variants),
        writer.joined("{With}", clauses),
        writer.say("That is no evidence that it has no effect."),
    )


def changes(writer: Writer) -> Finding | None:
    altered = writer.ledger.figures("changes", "games_altered")
    if not altered or len(writer.section.candidates) > FEW:
        return None
    headline = writer.say("Against {x:against}, on the same deals", x=altered)
    if len(altered) == 1 and altered.over(0):
        lead, turns = altered.beside("seat_lead"), altered.beside("turns_mean")
        effects = {
            "narrows the seat lead": lead.shown_under() if not _unwon(writer, altered.first) else None,
            "widens the seat lead": lead.shown_over() if not _unwon(writer, altered.first) else None,
            "makes games shorter": turns.shown_under(),
            "makes games longer": turns.shown_over(),
        }
        shown = {
            effect.split()[0 if "lead" in effect else -1]: (effect, claim) for effect, claim in effects.items() if claim
        }
        told = listing([effect for effect, _ in shown.values()] or ["shows no clear change in the seats or the length"])
        headline = writer.say(
            f"Against {{x:against}}, {{x:name}} {told}",
            x=altered,
            **{name: claim for name, (_, claim) in shown.items()},
        )
    return Finding.of("What changes", headline, *(_change(writer, figure) for figure in altered))


def _unwon(writer: Writer, change: Figure) -> str | None:
    """The column that says more than the lead does, if games are seldom won on either side."""
    sides = writer.ledger.score("verdict").keep(lambda each: each.variant in (change.variant, change.row["against"]))
    return next((verdict.split()[1] for verdict in _SELDOM_WON if sides.equal(verdict)), None)


def _change(writer: Writer, figure: Figure) -> Sentence:
    altered = Claim.of([figure])
    if same := altered.equal(0):
        return writer.say("In {x:name}, no game went another way.", x=same)
    column = _unwon(writer, figure)
    return writer.say(
        f"In {{x:name}}, the {f'{column} share' if column else 'seat lead'} changes by {{x:signed}}, "
        f"and the mean length by {{turns:signed}}.",
        x=altered.beside(column or "seat_lead"),
        turns=altered.beside("turns_mean"),
    )
