"""Writes the findings on how much skill, bluffing and calling are worth, on comebacks, and on dominant strategies."""

from bluffsim.analyses.balance.candidate import NOVICE
from bluffsim.analyses.balance.evidence.comparison import common_level
from bluffsim.analyses.run import MOST
from bluffsim.reports.balance.findings.wording import Finding, SentenceFormatter
from bluffsim.strategies.learned.player import LEARNED

_NEVER = {"bluffing": "never lies by choice", "calling": "never calls a lie"}


def skill(formatter: SentenceFormatter) -> Finding | None:
    """Say what the best player gains at the lowest level. This does not depend on the reported players."""
    every, low = formatter.report_data.figures("skill", "gain"), next(iter(formatter.section.ladder))
    levels = [every.where(table_level=low, player_level=level) for level in ("expert", LEARNED, NOVICE)]
    if not (gains := max(levels, key=len)):  # the highest level that most variants have
        return None
    level, clear = gains.first.row["player_level"], gains.shown_over()
    if not clear and all(gain.row[low] * gain.players < MOST for gain in gains):
        return Finding.of("Does skill count?", formatter.say("Too few games are won to measure skill", x=gains))
    further = every.where(table_level=NOVICE)
    outcome = "skill pays{x:in}" if clear else "skill shows no clear gain"
    return Finding.of(
        "Does skill count?",
        formatter.say("{With}" + outcome, x=clear or gains),
        formatter.say(f"One {level} bot among {low} bots wins {{x:range}} of games.", x=gains.beside(level)),
        formatter.say(f"A {low} bot in its place wins {{x:range}}.", x=gains.beside(low)),
        formatter.say_if(
            further.shown_over(), "Among novice bots{x:in}, a learned bot wins {x:wins} than a novice would."
        )
        or formatter.say_if(further, "Among novice bots it shows no clear gain, so a little practice may be enough."),
    )


def worth(formatter: SentenceFormatter, name: str) -> Finding:
    """Say what "bluffing" or "calling" is worth, at the highest level of skill that every variant has."""
    report_data, level = formatter.report_data, common_level(formatter.section.candidates, played=True)
    stalling = report_data.seldom_won(report_data.levels("unfinished").where(check=level))
    every = report_data.figures("bluffing", name).where(level=level).not_at(stalling)
    if not (worths := every.measured):
        why = "These bots never do it." if every else "Too few games are won to say."
        headline = formatter.say(f"The worth of {name} is untested", x=every.unmeasured())
        return Finding.of(name.title(), headline, formatter.say(why))
    pays, hurts = worths.shown_over(), worths.shown_under()
    if level != LEARNED:
        limit = "These bots follow fixed tactics, so this says more about them than about the game."
    elif not all(cell.row["adapted"] for cell in worths):
        limit = f"That bot was not retrained, so this may overstate what {name} is worth."
    else:
        limit = "That bot was retrained to do without."
    return Finding.of(
        name.title(),
        formatter.say_if(pays, f"{{x:among}}, {name} pays{{x:in}}")
        or formatter.say(f"{{x:among}}, {name} was not shown to pay", x=worths),
        formatter.say_if(pays, f"A bot that {_NEVER[name]} loses {{x:range}}."),
        formatter.say_if(
            hurts, f"One that {_NEVER[name]} does better{{x:in}}, which is a flaw in these bots and no advice."
        ),
        formatter.say(limit) if pays or level != LEARNED else None,
        formatter.say_if(every.unmeasured(), "It is untested{x:in}."),
    )


def comebacks(formatter: SentenceFormatter) -> Finding | None:
    if not (losses := formatter.report_data.playable("comebacks", "drama").measured):
        return None
    equal = "the players were equal and " if formatter.section.mixed else ""
    return Finding.of(
        "Comebacks",
        formatter.say("{reported}, whoever is ahead at half time loses {x:range} of games", x=losses),
        formatter.say(
            f"If {equal}being ahead meant nothing, that would be {{x:range}}.", x=losses.beside("comebacks_by_chance")
        ),
    )


def dominance(formatter: SentenceFormatter) -> Finding | None:
    if not (verdicts := formatter.report_data.figures("dominance", "verdict")):
        return None
    suspect, unsure = verdicts.equal("may dominate"), verdicts.equal("undecided")
    best = (suspect or unsure or verdicts).beside("best_gain").most().alone
    return Finding.of(
        "Dominance",
        formatter.say_if(suspect, "One strategy may dominate {x:names}")
        or formatter.say_if(unsure, "Whether one strategy dominates {x:names} is undecided")
        or formatter.say(
            "The search found no dominant strategy{x:in}", x=verdicts.equal("none found", "has an answer")
        ),
        formatter.say(
            "The best strategy found{x:in} gains {x} among {usual} bots.", x=best, usual=best.first.row["against"]
        ),
        formatter.say("Where everyone plays it, the best answer found gains {x}.", x=best.beside("answer_gain")),
    )
