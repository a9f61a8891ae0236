"""Writes the findings on whether games end, how long they take, and whether everyone takes part."""

from bluffsim.analyses.balance.evidence.assertions import Assertion
from bluffsim.analyses.balance.evidence.report_data import LONG_ENDING, LONG_WAIT, OFTEN_LEFT_OUT
from bluffsim.analyses.run import MANY_UNFINISHED
from bluffsim.reports.balance.findings.audience import beginners, is_strong
from bluffsim.reports.balance.findings.wording import Finding, Sentence, SentenceFormatter
from bluffsim.reports.common import phrases

_AT_A_LEVEL = "{x:among} the median is {x:span}."


def left_out(formatter: SentenceFormatter) -> Sentence | None:
    return formatter.say_if(formatter.report_data.stalling, "This leaves out {x:names}, where most games don't finish.")


def _worst_of_each(shares: Assertion) -> Assertion:
    """Keep only each variant's largest share."""
    worst = [shares.where(variant=variant).most().first for variant in shares.variants]
    return shares.keep(lambda cell: cell in worst)


def stalls(formatter: SentenceFormatter) -> Finding | None:
    shares = _worst_of_each(formatter.report_data.everywhere("scorecard", "unfinished").over(MANY_UNFINISHED))
    if not shares:
        return None
    most = shares.over(0.5)
    return Finding.of(
        "Completion",
        formatter.say("Most games of {x:names} don't finish", x=most)
        if most
        else formatter.say("Some games of {x:names} don't finish", x=shares),
        formatter.say("Cut off with no winner, among {bots}: {x:each}.", x=shares),
        formatter.say("Stalling is often the bots' doing, so try other players."),
    )


def draws(formatter: SentenceFormatter) -> Finding | None:
    anywhere, focus = (
        formatter.report_data.everywhere("scorecard", "drawn").over(0),
        formatter.report_data.score("drawn").over(0),
    )
    shares = Assertion.of(
        [*focus, *_worst_of_each(anywhere.keep(lambda cell: cell.variant not in focus.variants))]
    ).over(0)
    if not shares:
        return None
    most = shares.over(0.5)
    return Finding.of(
        "Draws",
        formatter.say("Most games of {x:names} are drawn", x=most)
        if most
        else formatter.say("Some games of {x:names} are drawn", x=shares),
        formatter.say(
            "Drawn, among {bots}: {x:each}. Nobody wins those, so every seat's share is lower, and so is any lead.",
            x=shares,
        ),
    )


def length(formatter: SentenceFormatter) -> Finding:
    report_data, case = formatter.report_data, formatter.section.first
    if not (medians := report_data.playable("minutes_median")):
        headline = formatter.say("Most games never finish", x=report_data.stalling)
        return Finding.of("Length", headline, formatter.say("Lengths count them at the cap, so they are too short."))
    cut_off = report_data.playable("unfinished").over(0.1)
    longest = report_data.playable("minutes_p90").not_at(cut_off).most().alone
    strong = (
        report_data.top("minutes_median")
        .at(medians)
        .keep(is_strong)
        .measured.not_at(report_data.top("unfinished").over(0.5))
    )
    level, _ = beginners(formatter.section)
    family = report_data.levels("minutes_median").where(check=level).at(medians)
    family = family.not_at(report_data.levels("unfinished").where(check=level).over(0.5))
    unfinished = report_data.everywhere("scorecard", "unfinished")
    return Finding.of(
        "Length",
        formatter.say(
            "{With}a typical game takes {x:range}" + (" among {bots}" if formatter.section.practises else ""), x=medians
        ),
        formatter.say(
            "Among {bots}, at {pace} seconds a turn, the median is {x:span}.", x=medians, pace=f"{case.pace:g}"
        ),
        formatter.say_if(longest, "Nine games in ten end within {x}" + (", even{x:in}." if formatter.several else ".")),
        formatter.say_if(cut_off, "Over one game in ten{x:in} is cut off unfinished."),
        None if unfinished.over(0) else formatter.say("All their games finished.", x=unfinished.equal(0)),
        *_in_time(formatter),
        None if formatter.section.reports_on(level) else formatter.say_if(family, _AT_A_LEVEL),
        None if case.is_learned else formatter.say_if(strong, _AT_A_LEVEL),
        left_out(formatter),
    )


def ending(formatter: SentenceFormatter) -> Finding | None:
    """Say whether the last two players make a game drag, where it is played until one is left."""
    if not (shares := formatter.report_data.score("last_two").measured):
        return None
    levels = formatter.report_data.levels("last_two").measured
    drags, at_a_level = shares.shown_over(LONG_ENDING), levels.shown_over(LONG_ENDING).most().alone
    if drags:
        headline = formatter.say("Among {bots}, the last two players make {x:names} drag", x=drags)
    elif at_a_level:
        headline = formatter.say("{x:among}, the last two players make {x:names} drag", x=at_a_level)
    else:
        headline = formatter.say("The last two players were not shown to make a game drag, at any level", x=shares)
    return Finding.of(
        "The last two",
        headline,
        formatter.say("Among {bots}, the share of all turns with only two players left is {x:span}.", x=shares),
        formatter.say_if(levels.most().alone, "Of the levels of skill, it is highest {x:among}, at {x}{x:in}."),
        formatter.say("A game drags if that is over half."),
    )


def _in_time(formatter: SentenceFormatter) -> list[Sentence | None]:
    """Return sentences on the share of games that fit the time that the user chose, or else the time on the box."""
    case = formatter.section.first
    if not (minutes := case.within or case.ruleset.game.printed_minutes):
        return []
    column, time = "within_chosen_time", phrases.time(minutes)
    if not case.within:
        column, time = "within_printed_time", f"the printed {time}"
    shares = formatter.report_data.everywhere("length", column)
    mostly = shares.shown_over(0.5)
    counts = sorted({cell.players for cell in mostly})
    where = "with {x:sizes} players" + (", in {x:variants}" if formatter.several else "")
    clauses = [formatter.say(where, x=mostly.where(players=count)) for count in counts]
    if not formatter.several and mostly:
        clauses = [formatter.say(where, x=mostly)]
    return [
        formatter.say(
            "The share that last {time} is {x:span}.", x=formatter.report_data.figures("length", column), time=time
        ),
        formatter.joined("Most games do ", clauses) if mostly and len(formatter.section.counts) > 1 else None,
    ]


def taking_part(formatter: SentenceFormatter) -> Finding | None:
    report_data = formatter.report_data
    waits = report_data.everywhere("scorecard", "wait_minutes").measured
    if not (at_focus := report_data.score("wait_minutes").measured):
        return None
    shares = report_data.everywhere("scorecard", "no_turn")
    often, longest = shares.over(OFTEN_LEFT_OUT), waits.most().alone
    worst = often.at(at_focus).most().alone or often.most().alone
    if worst:
        headline = formatter.say("Somebody gets no turn in {x:round} of games{x:in}", x=worst)
    elif long := longest.over(LONG_WAIT):
        headline = formatter.say("Somebody waits {x} for a turn{x:in}", x=long)
    else:
        headline = formatter.say("{With}a game's longest wait for a turn averages {x:range}", x=at_focus)
    rare = shares.over(0).most().alone
    checks = report_data.everywhere("checks", "no_turn").over(OFTEN_LEFT_OUT).not_at(often).most().alone
    how = "{x:among}" if checks.where(kind="skill") else "under another reading of the rules"
    return Finding.of(
        "Taking part",
        headline,
        formatter.say("Games among {bots} where somebody never has a turn: {x:each}.", x=often)
        if often
        else formatter.say("Among {bots}, somebody has no turn in at most {x} of games{x:in}.", x=rare)
        if rare
        else formatter.say("Among {bots}, nobody was seen to go without a turn.", x=shares.equal(0)),
        formatter.say("Counting time out of the game, a game's longest wait averages {x:span}.", x=at_focus),
        formatter.say_if(longest.not_at(at_focus), "It reaches {x}{x:in}."),
        formatter.say_if(checks, "But " + how + ", somebody has no turn in {x} of games{x:in}."),
    )
