"""Whether games end, how long they take, and whether everyone takes part."""

from bluffsim.analyses.balance.claims import Claim
from bluffsim.analyses.balance.ledger import LONG_WAIT, OFTEN_LEFT_OUT
from bluffsim.analyses.run import MANY_UNFINISHED
from bluffsim.reports.balance import phrases
from bluffsim.reports.balance.findings.audience import FAMILY, is_strong
from bluffsim.reports.balance.findings.wording import Finding, Sentence, Writer

_AT_A_LEVEL = "{x:among} the median is {x:span}."


def left_out(writer: Writer) -> Sentence | None:
    return writer.say_if(writer.ledger.stalling, "This leaves out {x:names}, where most games don't finish.")


def _worst_of_each(shares: Claim) -> Claim:
    """Each variant's table with the most."""
    worst = [shares.where(variant=variant).most().first for variant in shares.variants]
    return shares.keep(lambda figure: figure in worst)


def stalls(writer: Writer) -> Finding | None:
    shares = _worst_of_each(writer.ledger.everywhere("scorecard", "unfinished").over(MANY_UNFINISHED))
    if not shares:
        return None
    most = shares.over(0.5)
    return Finding.of(
        "Completion",
        writer.say("Most games of {x:names} don't finish", x=most)
        if most
        else writer.say("Some games of {x:names} don't finish", x=shares),
        writer.say("Cut off with no winner: {x:each}.", x=shares),
        writer.say("Stalling is often the bots' doing, so try other players."),
    )


def draws(writer: Writer) -> Finding | None:
    anywhere, focus = writer.ledger.everywhere("scorecard", "drawn").over(0), writer.ledger.score("drawn").over(0)
    shares = Claim.of([*focus, *_worst_of_each(anywhere.keep(lambda each: each.variant not in focus.variants))]).over(0)
    if not shares:
        return None
    most = shares.over(0.5)
    return Finding.of(
        "Draws",
        writer.say("Most games of {x:names} are drawn", x=most)
        if most
        else writer.say("Some games of {x:names} are drawn", x=shares),
        writer.say("Drawn: {x:each}. Nobody wins those, so every seat's share is lower, and so is any lead.", x=shares),
    )


def length(writer: Writer) -> Finding:
    ledger, case = writer.ledger, writer.section.first
    if not (medians := ledger.playable("minutes_median")):
        headline = writer.say("Most games never finish", x=ledger.stalling)
        return Finding.of("Length", headline, writer.say("Lengths count them at the cap, so they are too short."))
    cut_off = ledger.playable("unfinished").over(0.1)
    longest = ledger.playable("minutes_p90").not_at(cut_off).most().alone
    strong = (
        ledger.top("minutes_median").at(medians).keep(is_strong).measured.not_at(ledger.top("unfinished").over(0.5))
    )
    family = ledger.levels("minutes_median").where(check=FAMILY).at(medians)
    family = family.not_at(ledger.levels("unfinished").where(check=FAMILY).over(0.5))
    unfinished = ledger.everywhere("scorecard", "unfinished")
    return Finding.of(
        "Length",
        writer.say("{With}a typical game takes {x:range}", x=medians),
        writer.say("Among {bots}, at {pace} seconds a turn, the median is {x:span}.", x=medians, pace=f"{case.pace:g}"),
        writer.say_if(longest, "Nine games in ten end within {x}" + (", even{x:in}." if writer.several else ".")),
        writer.say_if(cut_off, "Over one game in ten{x:in} is cut off unfinished."),
        None if unfinished.over(0) else writer.say("All their games finished.", x=unfinished.equal(0)),
        *_in_time(writer),
        None if case.is_all(writer.section.ladder[FAMILY]) else writer.say_if(family, _AT_A_LEVEL),
        None if case.is_learned else writer.say_if(strong, _AT_A_LEVEL),
        left_out(writer),
    )


def _in_time(writer: Writer) -> list[Sentence | None]:
    """The chosen one, or else that on the box."""
    case = writer.section.first
    if not (minutes := case.within or case.ruleset.game.printed_minutes):
        return []
    column, time = "within_chosen_time", phrases.time(minutes)
    if not case.within:
        column, time = "within_printed_time", f"the printed {time}"
    shares = writer.ledger.everywhere("length", column)
    mostly = shares.shown_over(0.5)
    counts = sorted({figure.players for figure in mostly})
    where = "with {x:sizes} players" + (", in {x:variants}" if writer.several else "")
    clauses = [writer.say(where, x=mostly.where(players=count)) for count in counts]
    if not writer.several and mostly:
        clauses = [writer.say(where, x=mostly)]
    return [
        writer.say("The share that last {time} is {x:span}.", x=writer.ledger.figures("length", column), time=time),
        writer.joined("Most games do ", clauses) if mostly and len(writer.section.counts) > 1 else None,
    ]


def taking_part(writer: Writer) -> Finding | None:
    ledger = writer.ledger
    waits = ledger.everywhere("scorecard", "wait_minutes").measured
    if not (usual := ledger.score("wait_minutes").measured):
        return None
    shares = ledger.everywhere("scorecard", "no_turn")
    often, longest = shares.over(OFTEN_LEFT_OUT), waits.most().alone
    worst = often.at(usual).most().alone or often.most().alone
    if worst:
        headline = writer.say("Somebody gets no turn in {x:round} of games{x:in}", x=worst)
    elif long := longest.over(LONG_WAIT):
        headline = writer.say("Somebody waits {x} for a turn{x:in}", x=long)
    else:
        headline = writer.say("{With}a game's longest wait for a turn averages {x:range}", x=usual)
    rare = shares.over(0).most().alone
    checks = ledger.everywhere("checks", "no_turn").over(OFTEN_LEFT_OUT).not_at(often).most().alone
    how = "{x:among}" if checks.where(kind="skill") else "under another reading of the rules"
    return Finding.of(
        "Taking part",
        headline,
        writer.say("Games among {bots} where somebody never has a turn: {x:each}.", x=often)
        if often
        else writer.say("Among {bots}, somebody has no turn in at most {x} of games{x:in}.", x=rare)
        if rare
        else writer.say("Among {bots}, nobody was seen to go without a turn.", x=shares.equal(0)),
        writer.say("Counting time out of the game, a game's longest wait averages {x:span}.", x=usual),
        writer.say_if(longest.not_at(usual), "It reaches {x}{x:in}."),
        writer.say_if(checks, "But " + how + ", somebody has no turn in {x} of games{x:in}."),
    )
