"""Builds a game's part of what a report prints: any before and after, the answer, and a short scorecard."""

from bluffsim.analyses.balance.candidate import Section
from bluffsim.reports.balance import names, suggestions, summary_tables
from bluffsim.reports.balance.cells import PageTable
from bluffsim.reports.balance.game_report import GameReport
from bluffsim.reports.common.page_parts import who_plays_what
from bluffsim.reports.render.page import Grid, Page, Paragraph, paragraphs


def summary(game_report: GameReport) -> Page:
    section = game_report.section
    pair, verdicts = summary_tables.before_and_after(section), summary_tables.verdict_grid(game_report.report_data)
    answer = [[finding.topic, str(finding)] for finding in game_report.answer.values()]
    return [
        Paragraph(f"{section.title}, with {names.focus(section)}", "heading"),
        *paragraphs(who_plays_what(section.bots)),
        *([_before_and_after(pair)] if pair.rows else []),
        Grid(["", "the answer"], answer, 2),
        *_scorecard(section, verdicts),
        *suggestions.for_terminal(section),
        *paragraphs(game_report.warnings, "warning"),
        *paragraphs([*section.notes, *section.assumptions, *_next_steps(section, verdicts)], "note"),
    ]


def _before_and_after(table: PageTable) -> Grid:
    headings = [name or heading.lower() for heading, name in table.columns]
    return Grid(["", *headings], [[name, *(cell.text for cell in cells)] for name, cells in table.rows])


def _scorecard(section: Section, verdicts: PageTable) -> Page:
    """Return the verdict at each level of skill, with those figures of the page's scorecard that fit a terminal."""
    card = summary_tables.scorecard(section)
    kept = {index: column for index, column in enumerate(card.columns) if column[0] in ("Length", "Skill", "Bluffing")}
    headings = [heading.lower().removesuffix(" bots") for heading, _ in (*verdicts.columns, *kept.values())]
    rows = [
        [name, *(cell.text + "*" * bool(cell.drawback) for cell in cells), *(figures[index].text for index in kept)]
        for (name, cells), (_, figures) in zip(verdicts.rows, card.rows, strict=True)
    ]
    key = [f"{heading}: {meaning}." for heading, meaning in kept.values()]
    if drawbacks := dict.fromkeys(cell.drawback for _, cells in verdicts.rows for cell in cells if cell.drawback):
        key.append(f"* A drawback: {', or '.join(drawbacks)}.")
    return [Grid(["", *headings], rows, 1 + len(verdicts.columns)), Paragraph(" ".join(key), "note")]


def _next_steps(section: Section, verdicts: PageTable) -> list[str]:
    """Name the options that would fill the gaps in the verdicts. No finding does, since the page has those too."""
    steps = []
    if any(cell.text == "undecided" for _, cells in verdicts.rows for cell in cells):
        steps.append("More --games may settle what is undecided.")
    missing = [candidate.focus for candidate in section.candidates if not candidate.learned]
    if any(case.has_fixed_rules and case.ruleset.rules.decisions() for case in missing):
        steps.append("--learn trains the missing learned bots.")
    if any(candidate.crib_sheet for candidate in section.candidates):
        steps.append("The page has a crib sheet of how learned bots play, which `bluffsim explain` also makes.")
    return [" ".join(steps)] if steps else []
