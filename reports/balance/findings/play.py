"""Writes the findings on how much skill, bluffing and calling are worth, on comebacks, and on dominant strategies."""

from bluffsim.analyses.balance.candidate import NOVICE, PRACTICE, RANDOM
from bluffsim.analyses.balance.evidence.assertions import Assertion
from bluffsim.analyses.run import MOST
from bluffsim.reports.balance.findings.length import left_out
from bluffsim.reports.balance.findings.wording import FEW, Finding, Sentence, SentenceFormatter
from bluffsim.strategies.learned.player import LEARNED

_NEVER = {"bluffing": "never lies by choice", "calling": "never calls"}


def _stands_out(most: Assertion) -> bool:
    """Return whether a few variants are clearly highest. Figures from different table sizes cannot be ranked."""
    return most.stands_out and len(most) <= FEW and len({cell.players for cell in most.among}) == 1


def skill(formatter: SentenceFormatter) -> Finding | None:
    """Say what an expert gains among casual players. This does not depend on the reported players, who may stall."""
    if formatter.section.practises:
        return _practice(formatter)
    gains = formatter.report_data.figures("skill", "gain")
    if not gains.shown_over() and all(gain.row["casual"] * gain.players < MOST for gain in gains):
        headline = formatter.say("Too few games are won to measure skill", x=gains)
        return Finding.of("Skill", headline, formatter.say("The measured gain is {x:span}.", x=gains))
    if not gains.shown_over():
        headline = formatter.say("An expert shows no clear gain at a casual table", x=gains)
        return Finding.of("Skill", headline, formatter.say("The measured gain is {x:span}.", x=gains))
    most = gains.most()
    if _stands_out(most):
        headline = formatter.say("Skill counts most{x:in}", x=most)
    else:
        template = f"An expert wins {'up to ' if formatter.several else ''}{{x:round}} of games at a casual table"
        headline = formatter.say(template, x=gains.beside("expert").most().alone)
    return Finding.of(
        "Skill",
        headline,
        formatter.say("An expert among casual players gains {x:span}.", x=gains),
        formatter.say(
            "It wins {x} of games{x:in}, where a casual player wins {casual}.",
            x=gains.beside("expert").most().alone,
            casual=gains.beside("expert").most().alone.beside("casual"),
        ),
    )


def _practice(formatter: SentenceFormatter) -> Finding | None:
    """Say what practice gains, in a game that has no ladder: against random players, and then against novices."""
    if not (gains := formatter.report_data.figures("skill", "gain")):
        return None
    first, full = (gains.where(table_level=RANDOM, player_level=level) for level in (NOVICE, LEARNED))
    further, level = gains.where(table_level=NOVICE), LEARNED if full else NOVICE
    if not (best := (full or first).shown_over()):
        headline = formatter.say("Practice shows no clear gain against random players", x=full or first)
    else:
        template = f"After {PRACTICE[level]}, a player wins {{x:range}} of games against random players{{x:in}}"
        headline = formatter.say(template, x=best.beside(level))
    return Finding.of(
        "Skill",
        headline,
        formatter.say_if(first, "Against random players, a little practice gains {x:span}."),
        formatter.say_if(full, "Full practice gains {x:span} there."),
        formatter.say_if(further, "Against novices, who have had a little practice, it gains {x:span}."),
        formatter.say_if(further.not_at(further.shown_over()), "So a little practice may be all that counts{x:in}."),
        formatter.say_if(first.not_at(full), "Full practice is slow{x:in}, as it runs as plain Python: see --learn."),
        formatter.say("These bots practise only against themselves, so a player who studies the table may gain more."),
    )


def worth(formatter: SentenceFormatter, name: str) -> Finding:
    """Say what `name`, which is "bluffing" or "calling", is worth. Only trained players show its worth in the game."""
    report_data = formatter.report_data
    stalling = report_data.seldom_won(report_data.levels("unfinished").where(check=LEARNED))
    learned = report_data.figures("bluffing", name).where(strategies=LEARNED).not_at(stalling)
    of_bots = report_data.score(name).not_at([*learned, *report_data.seldom_won(report_data.score(name))])
    if learned.measured:
        headline, detail = _to_learned(formatter, learned.measured, name)
        rest = formatter.say_if(
            of_bots.measured,
            f"With no self-play bot to trust, one of {{the_bots}} who {_NEVER[name]} loses {{x:span}}: that is about "
            "the bots.",
        )
        detail = [*detail, rest]
    elif of_bots.measured:
        headline, detail = _to_bots(formatter, of_bots.measured, name)
    else:
        unused = Assertion.of([*learned, *of_bots]).unmeasured()
        why = "Barring it altered no game: these players never do it." if unused else "Too few games are won to say."
        return Finding.of(name.title(), formatter.say(f"The worth of {name} is untested", x=unused), formatter.say(why))
    unused = Assertion.of([*learned, *of_bots]).unmeasured()
    return Finding.of(name.title(), headline, *detail, formatter.say_if(unused, "It is untested{x:in}."))


def _to_learned(formatter: SentenceFormatter, worths: Assertion, name: str) -> tuple[Sentence, list[Sentence | None]]:
    pays, costs, most = worths.shown_over(), worths.shown_under(), worths.most()
    if len(pays) == len(formatter.section.candidates) and _stands_out(most):
        headline = formatter.say(f"Among self-play bots {name} pays, most of all{{x:in}}", pays=pays, x=most)
    elif pays:
        headline = formatter.say(f"Among self-play bots {name} clearly pays{{pays:in}}", pays=pays)
    else:
        headline = formatter.say(f"Among self-play bots, {name} shows no clear worth", x=worths)
    if all(cell.row["adapted"] for cell in worths):
        how = formatter.say(
            "It had learned to do without, and is set against one that learned as long with no bar.", x=worths
        )
    else:
        how = formatter.say("It has not learned to do without, so it might lose less: see --learn.")
    return headline, [
        formatter.say(f"One who {_NEVER[name]} loses {{x:span}}.", x=worths),
        how,
        formatter.say_if(costs, "The gain{x:in} is a flaw in that player, and no advice."),
    ]


def _to_bots(formatter: SentenceFormatter, worths: Assertion, name: str) -> tuple[Sentence, list[Sentence | None]]:
    helps, hurts = worths.shown_over(), worths.shown_under()
    if helps:
        headline = formatter.say(f"{{the_bots}} gain by {name}{{x:in}}", x=helps)
    elif hurts:
        headline = formatter.say(f"{{the_bots}} are poor at {name}{{x:in}}", x=hurts)
    else:
        headline = formatter.say(f"To {{the_bots}}, {name} shows no clear worth", x=worths)
    worst, unlearned = hurts.least().alone, worths.not_at(formatter.report_data.untrusted("checks").where(kind="skill"))
    return headline, [
        formatter.say_if(worths.not_at(hurts), f"One of them who {_NEVER[name]} loses {{x:span}}."),
        formatter.say_if(
            worst, f"One who {_NEVER[name]} gains {{x:minus}}{{x:in}}: a weakness of these bots, and no advice."
        ),
        formatter.say("That is about the bots." + (" For its worth in the game, see --learn." if unlearned else "")),
    ]


def drama(formatter: SentenceFormatter) -> Finding:
    report_data = formatter.report_data
    comebacks, swings = (report_data.playable(column, "drama").measured for column in ("comebacks", "lead_changes"))
    if not comebacks or not swings:
        headline = formatter.say("No finished game had a leader at half time")
        return Finding.of("Drama", headline, formatter.say("A leader must lead alone."), left_out(formatter))
    # More players make a comeback likelier by themselves.
    sizes = [comebacks.where(players=count).alone for count in sorted({cell.players for cell in comebacks})]
    by_chance = [
        formatter.say("{x:round} with {x:players} players", x=size.beside("comebacks_by_chance")) for size in sizes
    ]
    most, equal = comebacks.most(), "the players were equal and " if formatter.section.mixed else ""
    return Finding.of(
        "Drama",
        formatter.say("The leader at half time loses {x:range} of games", x=comebacks),
        formatter.say("Among {bots} it is {x:span}.", x=comebacks),
        formatter.joined(f"If {equal}leading counted for nothing, chance alone would make it ", by_chance),
        formatter.say("Leading counts least{x:in}.", x=most)
        if _stands_out(most) and most.under(sizes[0].first.row["comebacks_by_chance"])
        else None,
        formatter.say("Changes of lead in a game average {x:span}.", x=swings),
        left_out(formatter),
    )


def dominance(formatter: SentenceFormatter) -> Finding | None:
    if not (verdicts := formatter.report_data.figures("dominance", "verdict")):
        return None
    suspect, unsure = verdicts.equal("may dominate"), verdicts.equal("undecided")
    if suspect:
        headline = formatter.say("One strategy may dominate {x:names}", x=suspect)
    elif unsure:
        headline = formatter.say("Whether one strategy dominates {x:names} is undecided", x=unsure)
    else:
        headline = formatter.say(
            "The search found no dominant strategy{x:in}", x=verdicts.equal("none found", "has an answer")
        )
    best = (suspect or unsure or verdicts).beside("best_gain").most().alone
    detail = formatter.say(
        "In {x:name}, the best strategy found gains {x} among {usual} players. Where everyone plays it, the best "
        "answer found gains {answer}. A longer search may find more.",
        x=best,
        answer=best.beside("answer_gain"),
        usual=best.first.row["against"],
    )
    return Finding.of("Dominance", headline, detail)
