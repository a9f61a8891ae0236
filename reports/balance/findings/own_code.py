"""Writes the findings on what a game file or a rule file adds: its choices, their options and its own measures."""

from bluffsim.analyses.balance.evidence.assertions import Assertion
from bluffsim.reports.balance.findings.wording import FEW, Finding, Sentence, SentenceFormatter, quoted
from bluffsim.sim.util.text import join_words
from bluffsim.strategies.learned.player import LEARNED


def _caveat(formatter: SentenceFormatter, rows: Assertion) -> Sentence | None:
    template = "The learned bots{x:in} are unproven, so better play may differ."
    return formatter.say_if(rows.where(trusted=False), template)


def choices(formatter: SentenceFormatter) -> Finding | None:
    """Say how many choices a turn has, and which of them the reported players leave to chance."""
    times = formatter.report_data.every_row("choices", "times")
    if not (totals := times.where(decision=None)):
        return None
    made, never = totals.over(0), times.equal(0).keep(lambda cell: cell.row["decision"])
    unseen = list(dict.fromkeys(cell.row["decision"] for cell in never))
    return Finding.of(
        "Choices",
        formatter.say_if(made.beside("options"), "{x:among either}, a decision offers {x:range} moves on average")
        or formatter.say("{x:among either}, no choice came up", x=totals),
        formatter.say_if(made.beside("per_turn"), "A turn has {x:range} decisions on average."),
        formatter.say("There was never a choice at {names}{x:in}.", x=never, names=quoted(unseen, "or"))
        if never
        else None,
        _caveat(formatter, totals),
        *(
            formatter.say("The {bots} bots choose at random at {names}.", bots=join_words(labels), names=quoted(names))
            for names, labels in formatter.section.even_choices.items()
        ),
    )


def unused_options(formatter: SentenceFormatter) -> Finding | None:
    """Name the options that learned players next to never take, as each may be a rule that does nothing."""
    if not (verdicts := formatter.report_data.every_row("options", "verdict").where(strategies=LEARNED)):
        return None
    unused, undecided = verdicts.equal("unused"), verdicts.equal("undecided")
    if options := list(dict.fromkeys(cell.row["option"] for cell in unused)):
        headline = formatter.say(
            "Learned bots almost never choose {names}{x:in}", x=unused, names=quoted(options, "or")
        )
    elif undecided:
        headline = formatter.say("{x:among}, no option was shown to go unused", x=verdicts)
    else:
        headline = formatter.say("{x:among}, every option that is on offer gets used", x=verdicts.equal("used"))
    return Finding.of(
        "Unused options",
        headline,
        formatter.say_if(unused.where(trusted=True), "Such an option may be a dead rule: make it better, or drop it."),
        formatter.say_if(undecided, "Some options{x:in} are too seldom on offer, or too near the limit, to judge."),
        _caveat(formatter, verdicts),
    )


def measures(formatter: SentenceFormatter) -> Finding | None:
    """Give the means of the first few of the user's own measures, among the reported players and the strongest."""
    means = formatter.report_data.figures("measures", "mean").where(seat=None, strategy=None)
    if not (keys := sorted({(cell.row["measure"], cell.variant) for cell in means.measured})):
        names = quoted(list(dict.fromkeys(cell.row["measure"] for cell in means))) if means else ""
        headline = formatter.say_if(means, "No game recorded {names}", names=names)
        return Finding.of("Your measures", headline) if headline else None

    def average(name: str, variant: str, opening: str = "", end: str = ".") -> Sentence:
        rows = means.where(measure=name, variant=variant).measured
        top = Assertion.of(rows.where(reported=False).figures[-1:]) if len(rows) > 1 else Assertion(())
        template = "“{name}”{x:in} averages {x} {x:among}" + (", and {top} {top:among}" if top else "")
        return formatter.say(opening + template + end, x=rows.alone, name=name, top=top)

    first, *others = keys[: 2 * FEW]
    return Finding.of("Your measures", average(*first, opening="{With}", end=""), *(average(*key) for key in others))
