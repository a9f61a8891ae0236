"""Writes the findings on what a game file or a rule file adds: its choices, their options and its own measures."""

from bluffsim.analyses.balance.evidence.assertions import Assertion
from bluffsim.reports.balance.findings.wording import Finding, Sentence, SentenceFormatter
from bluffsim.sim.util.text import join_words
from bluffsim.strategies.learned.player import LEARNED

_MOST_NAMED = 8  # options or measures, in one finding


def _names(names: list[str], joiner: str) -> str:
    more = [f"{len(names) - _MOST_NAMED:,} more"] if names[_MOST_NAMED:] else []
    return join_words([*(f"“{name}”" for name in names[:_MOST_NAMED]), *more], joiner)


def _caveat(formatter: SentenceFormatter, rows: Assertion) -> Sentence | None:
    return formatter.say_if(
        rows.where(trusted=False), "The self-play bots{x:in} are weak or unmeasured, and better play may differ."
    )


def choices(formatter: SentenceFormatter) -> Finding | None:
    """Say how many choices a turn has, and which of them the reported players leave to chance."""
    times = formatter.report_data.every_row("choices", "times")
    if not (totals := times.where(decision=None)):
        return None
    made, detail = totals.over(0), []
    for variant in times.variants:
        if row := made.where(variant=variant):
            template = "{x:among}{x:in}, the number of choices a turn is {x}, and of options in a choice {options}."
            detail.append(formatter.say(template, x=row.beside("per_turn"), options=row.beside("options")))
        if never := times.where(variant=variant).equal(0).keep(lambda cell: cell.row["decision"]):
            names = _names([cell.row["decision"] for cell in never], "or")
            detail.append(formatter.say("{x:among}{x:in}, no choice at {names} was seen.", x=never, names=names))
    if made:
        template = "{x:among}, a turn has {x:range} choices, each of {options:range} options"
        headline = formatter.say(template, x=made.beside("per_turn"), options=made.beside("options"))
    else:
        headline = formatter.say("{x:among}, no choice came up", x=totals)
    return Finding.of("Choices", headline, *detail, _caveat(formatter, totals), *_even_choices(formatter))


def _even_choices(formatter: SentenceFormatter) -> list[Sentence]:
    advice = "" if formatter.section.practises else " For players who learn to choose, see --learn."
    return [
        formatter.say(
            "The {labels} bots choose evenly at {names}, so their figures do not show what a good choice is worth."
            + advice,
            labels=join_words(labels),
            names=_names(list(names), "and"),
        )
        for names, labels in formatter.section.even_choices.items()
    ]


def unused_options(formatter: SentenceFormatter) -> Finding | None:
    """Name the options that learned players next to never take, as each may be a rule that does nothing."""
    verdicts = formatter.report_data.every_row("options", "verdict").where(strategies=LEARNED)
    if not verdicts:
        return None
    unused, detail = verdicts.equal("unused"), []
    for variant, decision in dict.fromkeys((cell.variant, cell.row["decision"]) for cell in unused):
        rates = unused.where(variant=variant, decision=decision).beside("rate")
        detail.append(
            formatter.say(
                "At “{x:decision}”{x:in}, they take {names} in "
                + ("at most " if len(rates) > 1 and rates.over(0) else "")
                + "{x} of the times that it is on offer.",
                x=rates.most().alone,
                names=_names([cell.row["option"] for cell in rates], "or"),
            )
        )
    undecided = verdicts.equal("undecided")
    if unused:
        count = len({(cell.row["decision"], cell.row["option"]) for cell in unused})
        what = "{count} options are" if count > 1 else "the option “{x:option}” is"
        headline = formatter.say(f"{{x:among}}, {what} almost never taken{{x:in}}", x=unused, count=f"{count:,}")
    elif undecided:
        headline = formatter.say("{x:among}, no option was shown to go unused", x=verdicts)
    else:
        headline = formatter.say("{x:among}, every option that is on offer gets used", x=verdicts.equal("used"))
    return Finding.of(
        "Unused options",
        headline,
        *detail[:_MOST_NAMED],
        formatter.say("The evidence has more.") if detail[_MOST_NAMED:] else None,
        formatter.say_if(unused, "Such an option may be a dead rule: make it better, or drop it."),
        formatter.say_if(undecided, "Some options{x:in} are too seldom on offer, or too near the limit, to judge."),
        _caveat(formatter, verdicts),
    )


def measures(formatter: SentenceFormatter) -> Finding | None:
    """Give the mean of each of the user's own measures, among the reported players and the strongest."""
    report_data = formatter.report_data
    means = report_data.figures("measures", "mean").where(seat=None, strategy=None)
    if not (names := list(dict.fromkeys(cell.row["measure"] for cell in means))):
        return None
    reported, tops = means.where(reported=True), {cell.at: cell.value for cell in report_data.score("top_level")}
    strongest = means.where(reported=False).keep(lambda cell: cell.row["strategies"] == tops.get(cell.at))
    detail = []
    for name in names[:_MOST_NAMED]:
        own, top = (rows.where(measure=name).measured for rows in (reported, strongest))
        clauses = [formatter.say_if(own, "among {bots}, {x:each}")]
        for level in dict.fromkeys(cell.row["strategies"] for cell in top):
            clauses.append(formatter.say("{x:among}, {x:each}", x=top.where(strategies=level)))
        if own or top:
            detail.append(formatter.joined("The mean of “{name}” is, ", list(filter(None, clauses)), name=name))
        else:
            detail.append(formatter.say("Among {bots}, “{name}” never came up.", name=name))
    headline = formatter.say("{With}the games measure {names}", x=means, names=_names(names, "and"))
    return Finding.of("Your measures", headline, *detail)
