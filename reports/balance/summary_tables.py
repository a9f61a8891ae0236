"""Builds the tables that open a report, on its page and in the terminal: before and after, verdicts, and scorecard."""

from collections.abc import Callable
from functools import partial

from bluffsim.analyses.balance import measures
from bluffsim.analyses.balance.candidate import NOVICE, RANDOM, Candidate, Section
from bluffsim.analyses.balance.case import Case
from bluffsim.analyses.balance.evidence.assertions import Assertion
from bluffsim.analyses.balance.evidence.comparison import (
    Comparison,
    common_level,
    common_skill,
    comparisons,
    skill_gains,
)
from bluffsim.analyses.balance.evidence.report_data import ReportData
from bluffsim.analyses.balance.perfect_play import PERFECT, PerfectPlay
from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.reports.balance import names
from bluffsim.reports.balance.cells import (
    NOT_KNOWN,
    NOTHING,
    Cell,
    Heading,
    PageTable,
    figure,
    measure,
    percentile,
    timed,
    verdict,
    wait,
)
from bluffsim.reports.balance.front_matter import settings
from bluffsim.reports.balance.page_tables import by_variant, row_name, unwon_outcomes
from bluffsim.reports.common import phrases
from bluffsim.reports.render.numbers import figure_and_interval, number, scale
from bluffsim.strategies.learned.player import LEARNED

_LEVELS = {
    RANDOM: "no thought",
    NOVICE: "a little practice",
    "casual": "simple tactics",
    "regular": "some care",
    "expert": "best fixed tactics",
    LEARNED: "self-taught",
    PERFECT: "solved exactly",
}
# For each aspect of a before-and-after: its name, what is measured, and its unit.
_ASPECTS = {
    "fairness": ("Fairness: seat advantage {among}", "A smaller advantage is fairer.", "points"),
    "completion": ("Completion", "Games that never finish {among}. Fewer is better.", "%"),
    "length": ("Length", "A typical game {among}. {better} is better.", "minutes"),
    "skill": ("Skill", "How many more games in 100 one {level} bot wins than a {low} bot would.", "points"),
    "bluffing": ("Bluffing", "How many more games in 100 one {level} bot wins by lying.", "points"),
}
_HOW_LONG = {"long": "{} min a game", "drags": "1 in 10 takes {}\N{NO-BREAK SPACE}min"}  # by the kind of drawback
_WORTHS = {"bluffing": "by lying", "calling": "than if it never called"}
_MARKS = {"better": "fair", "worse": "unfair", "no clear change": "same", "not known": "unknown"}  # their colours


def before_and_after(section: Section) -> PageTable:
    """Return how the second of two variants differs from the first. It has no rows unless there are just two."""
    first, second = section.candidates[0], section.candidates[-1]
    rows, glosses = [], {}
    for each in comparisons(section, second) if len(section.candidates) == 2 else ():
        name, what, unit = _ASPECTS[each.aspect]
        words = {"level": each.level, "low": next(iter(section.ladder))}
        words["among"] = names.among([each.level]) if each.level else names.reported(section)
        words["better"] = "Nearer the chosen time, or else shorter," if section.first.within else "Shorter"
        glosses[name := name.format(**words)] = what.format(**words)
        rows.append((name, [*_figures(each, unit), Cell(each.mark, tone=_MARKS[each.mark])]))
    headings: list[Heading] = [("Before", first.name), ("After", second.name), "Change", "Verdict"]
    return PageTable(
        "comparison", f"Before and after, with {names.focus(section)}", headings, rows, glosses=glosses, corner=""
    )


def _figures(each: Comparison, unit: str) -> list[Cell]:
    """Return the cells before and after, and their change, which is the difference of the two as they are rounded."""
    cells = [_figure(side, unit) if side else NOTHING for side in (each.before, each.after)]
    if not (each.before and each.after and each.change):
        return [*cells, NOTHING]
    before, after = (round(side.value * scale(unit), 1) for side in (each.before, each.after))
    change = _figure(each.change, "points" if unit == "%" else unit)
    return [*cells, change._replace(text=number(after - before, signed=True))]


def _figure(estimate: Estimate, unit: str) -> Cell:
    """Return a cell with one decimal. With many games a median's interval has no width, and is left out."""
    value, interval = figure_and_interval(estimate, unit, places=1)
    return Cell(
        value + {"minutes": " min", "points": " points", "%": ""}[unit], interval * (estimate.low < estimate.high)
    )


def verdict_grid(report_data: ReportData) -> PageTable:
    """Return each variant's verdict and worst drawback at each level of skill, and among the reported players."""
    section, levels = report_data.section, names.levels(report_data.section)
    is_level = all(each.focus in each.played("skill").values() for each in section.candidates)

    def cell(case: Case | PerfectPlay, row: Assertion) -> Cell:
        if isinstance(case, Case) and not case.is_trusted:  # its figure would be taken for a verdict
            return verdict(case)._replace(small="")
        for kind, claim in report_data.drawbacks(row):
            minutes = _HOW_LONG.get(kind, "").format(phrases.minutes(claim.first.value))
            return verdict(case)._replace(drawback=names.DRAWBACKS[kind], minutes=minutes)
        return timed(verdict(case), case)

    def cells(candidate: Candidate) -> list[Cell]:
        cases = {check.label: check.case for check in candidate.checks if check.players == candidate.focus.players}
        rows = report_data.levels("verdict").where(variant=candidate.name)
        own = [] if is_level else [cell(candidate.focus, report_data.score("verdict").where(variant=candidate.name))]
        return own + [cell(cases[level], rows.where(check=level)) if level in cases else NOT_KNOWN for level in levels]

    headings: list[Heading] = [] if is_level else [("Your table", "as you chose")]
    headings += [(f"{level.title()} {'play' if level == PERFECT else 'bots'}", _LEVELS[level]) for level in levels]
    glosses = {row_name(section, each): summary for each in section.candidates if (summary := _summary(each))}
    caption = f"Is it fair with {names.focus(section)}?"
    return PageTable("checks", caption, headings, by_variant(section, cells), glosses=glosses)


def _summary(candidate: Candidate) -> str:
    """Describe a built-in variant, or the rule files of any other."""
    if built_in := candidate.focus.ruleset.game.variants.get(candidate.name):
        return built_in.summary
    summaries = " ".join(rule.summary for rule in candidate.focus.ruleset.rules.house_rules)
    summaries = summaries.removeprefix(f"{candidate.focus.ruleset.game.title}: ")
    if candidate.focus.ruleset.game.is_file and (chosen := settings(candidate.focus.ruleset.rules)):
        summaries = f"{summaries} Its settings are “{chosen}”.".lstrip()
    return names.capitalized(summaries)


def scorecard(section: Section) -> PageTable:
    """Return the main figures, with a row for each variant. Each column has the same players in every row."""
    top, played = common_level(section.candidates), common_level(section.candidates, played=True)
    reported = names.reported(section)

    def of_focus(cell: Callable[[Case], Cell]) -> Callable[[Candidate], Cell]:
        return lambda candidate: cell(candidate.focus)

    def worth(name: str, candidate: Candidate) -> Cell:
        return measure(candidate.played("skill")[played, candidate.focus.players], name)

    def choices(name: str, candidate: Candidate) -> Cell:
        return figure(getattr(candidate.choices.decisions[0], name), "", places=1) if candidate.choices else NOTHING

    columns: dict[tuple[str, str], Callable[[Candidate], Cell]] = {("Seat advantage", reported): of_focus(verdict)}
    if all(NOVICE in candidate.levels() for candidate in section.candidates):
        columns["Seat advantage", names.among([NOVICE])] = lambda candidate: verdict(candidate.levels()[NOVICE])
    columns["Seat advantage", names.among([top])] = lambda candidate: verdict(candidate.levels()[top])
    columns |= {(name.title(), "games"): of_focus(partial(measure, name=name)) for name in unwon_outcomes(section)}
    columns["Length", f"typical game {reported}"] = of_focus(partial(percentile, share=50))
    columns["Longest wait", "for a turn"] = of_focus(wait)
    if skill := common_skill([candidate.focus for candidate in section.candidates]):
        columns["Skill", f"one {skill[1]} bot’s extra wins in 100"] = of_focus(partial(_gain, pair=skill))
    columns |= {
        (name.title(), f"how many more games in 100 one {played} bot wins {_WORTHS[name]}"): partial(worth, name)
        for name in measures.WORTHS
        if section.has(name)
    }
    if section.practises:
        columns["Decisions", "per turn"] = partial(choices, "per_turn")
        columns["Moves", "to pick from"] = partial(choices, "options")
    if any(candidate.focus.no_turn.value for candidate in section.candidates):
        columns["Left out", "games where somebody has no turn"] = of_focus(partial(measure, name="no_turn"))
    if section.has("comebacks"):
        columns["Half-time leader loses", "share of games"] = of_focus(partial(measure, name="comebacks"))
    rows = by_variant(section, lambda candidate: [cell(candidate) for cell in columns.values()])
    return PageTable("scorecard", f"Scorecard for {names.focus(section)}", list(columns), rows)


def _gain(case: Case, pair: tuple[str, str]) -> Cell:
    return figure(skill_gains(case)[pair], "points")
