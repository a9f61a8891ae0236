"""Writes the findings on whom a game is fair for, from the lowest level to the highest, and how sure that is."""

from math import isfinite

from bluffsim.analyses.balance.candidate import NOVICE, STRONG, Section
from bluffsim.analyses.balance.evidence.assertions import Assertion, TableCell
from bluffsim.analyses.balance.perfect_play import PERFECT
from bluffsim.reports.balance.cells import ROUNDS_TO_ZERO
from bluffsim.reports.balance.findings.wording import FEW, Finding, Sentence, SentenceFormatter
from bluffsim.strategies.learned.player import LEARNED
from bluffsim.strategies.loading.strategy_like import LADDER

_NEARLY_ALL = 0.9  # of games
_WORST_FIRST = ["unfair", "mostly unfinished", "mostly drawn", "fair", "undecided"]


def beginners(section: Section) -> str:
    """Return the level that stands for people who are new to the game."""
    return NOVICE if section.practises else LADDER[0]


def is_strong(cell: TableCell) -> bool:
    return cell.row["check"] in STRONG


def by_verdict(verdicts: Assertion) -> list[Assertion]:
    """Split verdicts into groups that are alike, the worst first."""
    return list(filter(None, map(verdicts.equal, _WORST_FIRST)))


def verdict(formatter: SentenceFormatter, group: Assertion, start: str = "", end: str = ".") -> Sentence:
    """Return the sentence that gives the one verdict of these cells."""
    if group.first.value == "undecided":
        return formatter.say(
            start + "it takes more games to tell if {x:names} {x:are} fair {x:among either}" + end, x=group
        )
    template = "{x:names} {x:are} {x} {x:among}" if start else "{x:among}, {x:names} {x:are} {x}"
    return formatter.say(start + template + end, x=group)


def widest(formatter: SentenceFormatter, rows: Assertion) -> Sentence | None:
    """Return a sentence on the widest seat advantage of these rows, if it is shown to be one."""
    if not (gap := formatter.report_data.won(rows).shown_over().most().alone):
        return None
    if gap.first.column == "last_lead":
        return formatter.say("{x:among}{x:in}, one seat comes last {x} more often than another.", x=gap)
    template = "{x:among}{x:in}, seat {x:best_seat} wins {wins} of games, which is {x} more than seat {x:worst_seat}."
    return formatter.say(template, x=gap, wins=gap.beside("best_win_rate"))


def no_verdict(formatter: SentenceFormatter) -> Finding | None:
    """Say that no verdict is given, where the chosen players are learned ones that do not hold."""
    if not (tables := formatter.report_data.untrusted("scorecard")):
        return None
    return Finding.of(
        "No verdict",
        formatter.say("The chosen bots give no verdict on {x:names}", x=tables),
        formatter.say("The learned bot{x:in} {x:shortcoming}.", x=tables.alone),
        formatter.say("Its figures are in the tables, but no advice rests on them."),
    )


def for_whom(formatter: SentenceFormatter) -> Finding:
    """Set the verdict at the lowest level beside that at the highest, for the variants whose verdicts are worst."""
    report_data = formatter.report_data
    levels = report_data.levels("verdict")
    new = levels.where(check=beginners(formatter.section))
    lowest = new if new.variants == levels.variants else levels.where(check=next(iter(formatter.section.ladder)))
    top = report_data.top("verdict").at(levels)
    worst = report_data.won(by_verdict(top)[0]).most().alone or by_verdict(top)[0].alone
    high = levels.where(check=worst.first.row["check"]).equal(worst.first.row["verdict"])
    low = lowest.at(high).equal(lowest.at(worst).first.value)
    high = high.at(low)
    decided, *rest = by_verdict(Assertion.of([*low, *high]))
    undecided = [group for group in rest if group.first.value == "undecided"]
    if rest and not undecided:
        headline = formatter.say("{With}{x:names} {x:are} {low} {low:among}, but {x} {x:among}", low=low, x=high)
    else:
        headline = verdict(formatter, decided, "{With}", "")
    others = [
        levels.where(check=group.first.row["check"]).equal(group.first.value)
        for group in by_verdict(top.keep(lambda cell: cell not in high.figures))[:1]
    ]
    between = levels.equal("unfair").not_at([*lowest.equal("unfair"), *top.equal("unfair")]).alone
    tied = top.equal("fair").beside("best_win_rate").over(_NEARLY_ALL).most().alone
    return Finding.of(
        "Fair for whom?",
        headline,
        widest(formatter, high.equal("unfair") or low.equal("unfair")),
        *(verdict(formatter, group) for group in [*undecided, *others]),
        formatter.say_if(between, "In between, {x:names} is unfair {x:among}."),
        formatter.say_if(tied, "But {x:among}{x:in}, nearly everybody wins together.")
        or formatter.say_if(top.beside("teams").measured.alone, "{x:among}{x:in}, some seats always won together."),
        None if formatter.several else _what_to_do(formatter, levels),
    )


def _what_to_do(formatter: SentenceFormatter, levels: Assertion) -> Sentence | None:
    """Advise on a lone variant, for which there are no other rules to recommend."""
    verdicts = Assertion.of([*levels, *formatter.report_data.score("verdict")])
    if len(verdicts.equal("fair")) == len(verdicts):
        return formatter.say("For fairness, these rules need no change.", x=verdicts.equal("fair"))
    if formatter.section.first.rotate_dealer:
        return None
    return formatter.say_if(verdicts.equal("unfair"), "If you keep these rules, change seats between games.")


def certainty(formatter: SentenceFormatter) -> Finding:
    """Say how far the verdicts can be trusted: their sampling error, and what is known of the strongest play."""
    report_data, section = formatter.report_data, formatter.section
    levels = report_data.levels("verdict")
    gaps = report_data.won(Assertion.of([*levels, *report_data.score("verdict")]))
    mastered = levels.where(check=LEARNED).beside("challenger_gain").measured
    best, unsettled = mastered.most().alone, mastered.beside("unsettled").equal(True)
    gain = "did no better." if best.under(ROUNDS_TO_ZERO) else "gained only {x}."
    unproven = report_data.untrusted("mastery").at(levels).not_at(levels.keep(is_strong))
    skilled = {each.name for each in section.candidates if each.focus.ruleset.rules.decisions()}
    unlearned = levels.not_at([*levels.keep(is_strong), *unproven]).keep(lambda cell: cell.variant in skilled)
    unknown = Assertion.of([*unproven, *unlearned])
    is_rest = mastered and FEW < len(unknown) == len(section.candidates) - len(mastered)
    rest = "the other {x:variants}" if is_rest else "{x:variants}"
    why = ": the one tried {x:shortcoming}" if len(unproven) == len(unknown) == 1 else ""
    bounded = gaps and all(isfinite(cell.estimate.high) for cell in gaps)
    return Finding.of(
        "How sure is that?",
        formatter.say("People may play differently from these bots"),
        formatter.say("Each seat advantage is probably right to within {x:margin}.", x=gaps) if bounded else None,
        formatter.say_if(mastered, "Learned bots have mastered {x:names}."),
        formatter.say_if(best, "A bot trained to beat them " + gain),
        formatter.say_if(unsettled, "The size of their seat advantage is unsettled in {x:names}."),
        formatter.say_if(unknown, f"We have no reliable learned bot for {rest}{why}."),
    )


def perfect_play(formatter: SentenceFormatter) -> Finding | None:
    if not (verdicts := formatter.report_data.everywhere("checks", "verdict").where(check=PERFECT)):
        return None
    reported = formatter.report_data.everywhere("scorecard", "verdict")
    first, *others = by_verdict(verdicts)
    return Finding.of(
        "Perfect play",
        formatter.say("With two players, perfect play leaves {x:variants} {x}", x=first),
        widest(formatter, first),
        formatter.say_if(
            reported.equal("fair").at(verdicts.equal("unfair")), "{reported}, {x:variants} only seem{x:s} fair."
        ),
        *(formatter.say("Perfect play leaves {x:variants} {x}.", x=group) for group in others),
    )
