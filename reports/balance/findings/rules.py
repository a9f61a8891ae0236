"""Writes the findings on what a variant's own rules change, and on whether they came into play at all."""

from bluffsim.analyses.balance.evidence.assertions import Assertion, TableCell
from bluffsim.reports.balance.findings.wording import FEW, Finding, Sentence, SentenceFormatter
from bluffsim.sim.util.text import join_words

_SELDOM_WON = ("mostly unfinished", "mostly drawn")


def rule_files(formatter: SentenceFormatter) -> Finding | None:
    """Say how often each rule file changed the game. One that never did is left to `untested`."""
    rates, used = formatter.report_data.figures("uses", "rate"), []
    for candidate in formatter.section.candidates:
        for rule in candidate.focus.ruleset.rules.house_rules:
            if not (rule_rates := rates.where(variant=candidate.name, setting=rule.name)):
                continue
            games, turns = (Assertion.of([cell]) for cell in rule_rates)
            if games.over(0) and turns.measured:
                used.append((games, turns))
    if not used:
        return None
    template = "In {x:name}, {x:setting} changed something in {x} of games and {turns} of turns."
    return Finding.of(
        "Your rules",
        formatter.say("How often each rule file changes the game")
        if used[1:]
        else formatter.say("The rule {x:setting} changes {x:round} of games", x=used[0][0]),
        *(formatter.say(template, x=games, turns=turns) for games, turns in used),
    )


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
    clauses = [formatter.say("in {x:name} there were no {x:what}", x=unused.keep(cell.__eq__)) for cell in unused]
    clauses += filter(None, [formatter.say_if(unaltered.not_at(unused), "the rule of {x:names} altered no game")])
    return Finding.of(
        "Untested",
        formatter.say("A rule of {x:names} is untested: it never counted among {bots}", x=variants),
        formatter.joined("{With}", clauses),
        formatter.say("That is no evidence that it has no effect."),
    )


def changes(formatter: SentenceFormatter) -> Finding | None:
    """Say how each variant differs from the first, if there are only a few."""
    altered = formatter.report_data.figures("changes", "games_altered")
    if not altered or len(formatter.section.candidates) > FEW:
        return None
    headline = formatter.say("Against {x:against}, on the same deals", x=altered)
    if len(altered) == 1 and altered.over(0):
        advantage, turns = altered.beside("seat_lead"), altered.beside("turns_mean")
        effects = {
            "narrows the seat lead": advantage.shown_under() if not _unwon(formatter, altered.first) else None,
            "widens the seat lead": advantage.shown_over() if not _unwon(formatter, altered.first) else None,
            "makes games shorter": turns.shown_under(),
            "makes games longer": turns.shown_over(),
        }
        shown = {
            effect.split()[0 if "lead" in effect else -1]: (effect, assertion)
            for effect, assertion in effects.items()
            if assertion
        }
        summary = join_words(
            [effect for effect, _ in shown.values()] or ["shows no clear change in the seats or the length"]
        )
        headline = formatter.say(
            f"Against {{x:against}}, {{x:name}} {summary}",
            x=altered,
            **{name: assertion for name, (_, assertion) in shown.items()},
        )
    detail = [_change(formatter, cell) for cell in altered]
    return Finding.of("What changes", headline, *detail, formatter.say("That is among {bots}."))


def _unwon(formatter: SentenceFormatter, change: TableCell) -> str | None:
    """Return "unfinished" or "drawn" if most games end so in either variant, as that then matters more than seats."""
    sides = formatter.report_data.score("verdict").keep(
        lambda cell: cell.variant in (change.variant, change.row["against"])
    )
    return next((verdict.split()[1] for verdict in _SELDOM_WON if sides.equal(verdict)), None)


def _change(formatter: SentenceFormatter, cell: TableCell) -> Sentence:
    altered = Assertion.of([cell])
    if same := altered.equal(0):
        return formatter.say("In {x:name}, no game went another way.", x=same)
    column = _unwon(formatter, cell)
    return formatter.say(
        f"In {{x:name}}, the {f'{column} share' if column else 'seat lead'} changes by {{x:signed}}, "
        f"and the mean length by {{turns:signed}}.",
        x=altered.beside(column or "seat_lead"),
        turns=altered.beside("turns_mean"),
    )
