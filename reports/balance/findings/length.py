"""Writes the findings on whether games end, how long they take, and whether everyone takes part."""

from bluffsim.analyses.balance.evidence.report_data import LONG_ENDING, LONG_WAIT, OFTEN_LEFT_OUT
from bluffsim.analyses.run import MANY_UNFINISHED, MOST
from bluffsim.reports.balance.findings.audience import beginners
from bluffsim.reports.balance.findings.wording import Finding, SentenceFormatter
from bluffsim.strategies.learned.player import LEARNED

# For each way to have no winner: the share of games worth a mention, what those games do, and what that means.
_UNWON = {
    "unfinished": (MANY_UNFINISHED, "don't finish", "That is often the bots' doing, and people may not stall."),
    "drawn": (0, "are drawn", "Nobody wins those, so every seat's share is lower, and so is any seat advantage."),
}


def unwon(formatter: SentenceFormatter, column: str) -> Finding | None:
    """Say which variants have games that are "unfinished", or "drawn"."""
    limit, outcome, meaning = _UNWON[column]
    if not (shares := formatter.report_data.everywhere("scorecard", column).over(limit)):
        return None
    most = shares.over(MOST)
    return Finding.of(
        column.title(),
        formatter.say(f"{{reported}}, {'most' if most else 'some'} games of {{x:names}} {outcome}", x=most or shares),
        formatter.say("The share reaches {x}{x:in}.", x=shares.most().alone),
        formatter.say(meaning),
    )


def length(formatter: SentenceFormatter) -> Finding:
    report_data, case = formatter.report_data, formatter.section.first
    if not (medians := report_data.playable("minutes_median")):
        headline = formatter.say("{reported}, most games never finish", x=report_data.stalling)
        return Finding.of("Length", headline, formatter.say("Lengths count them at the cap, so they are too short."))
    longest = report_data.playable("minutes_p90").not_at(report_data.playable("unfinished").over(0.1)).most().alone
    levels = report_data.levels("minutes_median").at(medians).measured.keep(lambda cell: cell.row["unfinished"] <= MOST)
    others = [
        levels.where(check=level)
        for level in (beginners(formatter.section), LEARNED)
        if not medians.where(strategies=level)
    ]
    minutes = case.within or case.ruleset.game.printed_minutes
    in_time = report_data.figures("length", "within_chosen_time" if case.within else "within_printed_time").measured
    return Finding.of(
        "Length",
        formatter.say("{With}a typical game {reported} takes {x:range}", x=medians),
        formatter.say_if(longest, "Nine games in ten end within {x}" + (", even{x:in}." if formatter.several else ".")),
        *(
            formatter.say_if(rows, "{x:among}" + "{x:in}" * (len(rows) < len(medians)) + ", it takes {x:range}.")
            for rows in others
        ),
        formatter.say_if(
            in_time, f"The share of games that fit the {'chosen' if case.within else 'printed'} time is {{x:range}}."
        )
        if minutes
        else None,
        formatter.say_if(report_data.stalling, "This leaves out {x:names}, where most games don't finish."),
    )


def ending(formatter: SentenceFormatter) -> Finding | None:
    """Say whether the last two players make a game drag, where it is played until one is left."""
    if not (shares := formatter.report_data.score("last_two").measured):
        return None
    levels = formatter.report_data.levels("last_two").measured
    drags = shares.shown_over(LONG_ENDING) or levels.shown_over(LONG_ENDING).most().alone
    return Finding.of(
        "The last two",
        formatter.say_if(drags, "{x:among}, the last two players make {x:names} drag")
        or formatter.say("The last two players were not shown to make a game drag, at any level of skill", x=shares),
        formatter.say("{x:among}, they take {x:range} of all turns.", x=drags or shares),
    )


def taking_part(formatter: SentenceFormatter) -> Finding | None:
    report_data = formatter.report_data
    if not (longest := report_data.everywhere("scorecard", "wait_minutes").most().alone):
        return None
    shares = report_data.everywhere("scorecard", "no_turn")
    often = shares.over(OFTEN_LEFT_OUT)
    checks = report_data.everywhere("checks", "no_turn").over(OFTEN_LEFT_OUT).not_at(often).most().alone
    how = "{x:among}" if checks.where(kind="skill") else "under another reading of the rules"
    return Finding.of(
        "Taking part",
        formatter.say_if(often.most().alone, "{reported}, somebody gets no turn in {x} of games{x:in}")
        or formatter.say_if(longest.over(LONG_WAIT), "{reported}, somebody has a long wait for a turn{x:in}")
        or formatter.say("{reported}, players are seldom left out or kept waiting", x=shares),
        formatter.say("At worst, a game's longest wait averages {x}{x:in}.", x=longest),
        formatter.say_if(checks, "But " + how + ", somebody has no turn in {x} of games{x:in}."),
    )
