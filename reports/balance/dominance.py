"""What a report says about dominant strategies, if they were searched for."""

from bluffsim.analyses.balance.plan import Section
from bluffsim.analyses.balance.ranking import Ranking
from bluffsim.reports.balance import phrases
from bluffsim.reports.balance.phrases import Finding, named
from bluffsim.reports.balance.sheets import Cell, Sheet
from bluffsim.reports.render.numbers import figure_and_interval, points


def finding(section: Section) -> Finding | None:
    found = {candidate.name: candidate.dominance for candidate in section.candidates if candidate.dominance}
    if not found:
        return None
    suspect, unsure = ([name for name in found if found[name].verdict == v] for v in ("may dominate", "undecided"))
    if suspect:
        headline = f"One strategy may dominate {named(section, suspect)}"
    elif unsure:
        headline = f"Whether one strategy dominates {named(section, unsure)} is undecided"
    else:
        headline = "The search found no dominant strategy"
        headline += f" in {named(section, list(found))}" if len(found) < len(section.candidates) else ""
    name = Ranking.of({name: found[name].best.gain for name in suspect or unsure or found}).highest[0]
    best, answer = found[name].best, found[name].answer
    detail = (
        f"In {name}, the best strategy found gains {points(best.gain)} among "
        f"{best.setup.strategies[0].label} players. Where everyone plays it, the best answer found gains "
        f"{points(answer.gain)}. A longer search may find more."
    )
    return Finding("Dominance", headline, detail)


def sheet(section: Section) -> Sheet:
    rows = []
    for candidate in section.candidates:
        if found := candidate.dominance:
            gains = [Cell(*figure_and_interval(each.gain, "points")) for each in (found.best, found.answer)]
            habits = " ".join(f"It {habit}." for habit in found.best.habits[:3])
            what = Cell(found.best.bot.name, habits or found.best.bot.summary, "words")
            rows.append((candidate.name, [Cell(found.verdict), *gains, what]))
    headings = ("Verdict", ("Best found", "gains, in points"), ("Best answer to it", "gains, in points"), "What it is")
    return Sheet("dominance", f"The search for a dominant strategy, with {phrases.focus(section)}", headings, rows)
