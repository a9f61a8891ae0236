"""Lays out a crib sheet and its figures, for the results of `explain`, `learn`, `exploit` and `report`."""

import pandas as pd

from bluffsim.analyses.explain.explanation import CribSheet, TableResult
from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.reports.render.numbers import figure_and_interval, in_cell, percent, with_interval
from bluffsim.reports.render.page import Grid, Page, Paragraph, paragraphs
from bluffsim.sim.util.text import counted, join_words

_MANY_UNFINISHED = 0.05
_ALIKE = 0.005  # fair shares that differ by less are given as one


def finding(sheet: CribSheet) -> str:
    """Return a sentence on what following the sheet wins, at the table that it was made for."""
    table = sheet.tables[0]
    wins = f"Following this sheet wins {with_interval(table.sheet)} at a table of {table.opponent}"
    if table.kept and table.kept.value <= 1:
        return f"{wins}, and keeps {roughly(table.kept)} of {sheet.strategy}'s edge over a fair share."
    return f"{wins}, where {sheet.strategy} wins {with_interval(table.strategy)}."


def roughly(share: Estimate | None) -> str:
    """Format a share in whole percentages."""
    if share is None:
        return ""
    value, low, high = (f"{round(100 * each)}".replace("-", "−") for each in share)
    return f"{value}% ({low}{' to ' if low.startswith('−') else '–'}{high}%)"


def page(sheet: CribSheet) -> Page:
    """Return the finding, the rules, and what they win."""
    return [
        Paragraph(finding(sheet), "heading"),
        Paragraph(terms(sheet)),
        *rule_grids(sheet),
        Paragraph(legend(sheet)),
        wins_grid(sheet),
        Paragraph(f"These are fresh deals with seats rotated. A fair share is {_fair_shares(sheet)}."),
        *paragraphs(_stalls(sheet.tables)),
    ]


def _fair_shares(sheet: CribSheet) -> str:
    """Give one share, or one for each table if ties or unfinished games make them differ."""
    shares = [table.fair_share for table in sheet.tables]
    if max(shares) - min(shares) < _ALIKE:
        return percent(shares[0])
    return join_words([f"{percent(table.fair_share)} at a table of {table.opponent}" for table in sheet.tables])


def as_section(sheet: CribSheet | None) -> Page:
    """Return a learned player's sheet as part of a longer page, or nothing if it has none."""
    if sheet is None:
        return []
    _, *rest = page(sheet)
    hint = "`bluffsim explain` makes such a sheet for any strategy, and its --bot writes the rules as a strategy file."
    return [Paragraph("How it plays: a crib sheet", "heading"), Paragraph(finding(sheet)), *rest, Paragraph(hint)]


def terms(sheet: CribSheet) -> str:
    """Return the sentences on how to follow the rules."""
    return " ".join(["Follow the first rule that applies and that you can carry out.", *sheet.notes])


def wins_grid(sheet: CribSheet) -> Grid:
    rows = [[t.opponent, with_interval(t.sheet), with_interval(t.strategy), roughly(t.kept)] for t in sheet.tables]
    return Grid(["alone at a table of", "the sheet wins", f"{sheet.strategy} wins", "edge kept"], rows)


def rule_grids(sheet: CribSheet) -> list[Grid]:
    """Return a grid for each decision. The rules are numbered through the whole sheet, as they are in its file."""
    grids, number = [], 0
    for section in sheet.sections:
        rows = [
            [f"{(number := number + 1)}.", rule.text, _worth(rule.worth), roughly(rule.followed) or "not seen"]
            for rule in section.rules
        ]
        rows += [["", section.otherwise, "", ""]] if section.otherwise else []
        grids.append(Grid(["", section.heading, "worth", "done"], rows, 2))
    return grids


def _worth(worth: Estimate) -> str:
    if worth.high - worth.low < 0.002:
        return "{} ({})".format(*figure_and_interval(worth, "points", places=1))
    return in_cell(worth, "points")


def legend(sheet: CribSheet) -> str:
    """Return the sentences that explain the rules' figures, and say how closely the sheet follows the strategy."""
    sentences = [
        f"“Worth” is the points of win rate that the sheet loses without that rule, among {sheet.tables[0].opponent}."
    ]
    if any(rule.worth.high < 0 for section in sheet.sections for rule in section.rules):
        sentences.append("A rule that loses points there is kept because it describes the strategy.")
    sentences.append(f"“Done” is how often {sheet.strategy} itself makes that move where the rule applies.")
    if shares := [f"“{each.decision}” {roughly(each.agreement)}" for each in sheet.sections if each.agreement]:
        sentences.append(f"It was watched for {counted(sheet.watched, 'decision')}.")
        sentences.append(f"The sheet makes the very same move this often: {', '.join(shares)}.")
    return " ".join(sentences)


def _stalls(tables: list[TableResult]) -> list[str]:
    shares = [
        f"{with_interval(t.unfinished)} with {t.opponent}" for t in tables if t.unfinished.value > _MANY_UNFINISHED
    ]
    if not shares:
        return []
    return [f"Many of the sheet's games are cut off unfinished, and nobody wins those: {join_words(shares)}."]


def rules_frame(sheet: CribSheet | None) -> pd.DataFrame:
    rules = [(section, rule) for section in (sheet.sections if sheet else []) for rule in section.rules]
    rows = [
        (number, section.decision, rule.text, *rule.worth, *(rule.followed or [None] * 3))
        for number, (section, rule) in enumerate(rules, 1)
    ]
    return pd.DataFrame(
        rows, columns=["number", "decision", "rule", "worth", "low", "high", "done", "done_low", "done_high"]
    )


def tables_frame(sheet: CribSheet) -> pd.DataFrame:
    rows = [
        (table.opponent, who, games or table.games, *wins)
        for table in sheet.tables
        for who, games, wins in (("sheet", table.sheet_games, table.sheet), ("strategy", table.games, table.strategy))
    ]
    return pd.DataFrame(rows, columns=["opponent", "who", "games", "win_rate", "low", "high"])


def figures(sheet: CribSheet | None) -> list[tuple[object, ...]]:
    """Return a row of a tidy table for each figure: its measure, its subject, and its value with the interval."""
    if sheet is None:
        return []
    rows: list[tuple[object, ...]] = [
        ("worth", f"{section.decision}: {rule.text}", *rule.worth)
        for section in sheet.sections
        for rule in section.rules
    ]
    rows += [("agreement", section.decision, *section.agreement) for section in sheet.sections if section.agreement]
    for table in sheet.tables:
        measures = {"sheet_win_rate": table.sheet, "strategy_win_rate": table.strategy, "edge_kept": table.kept}
        rows += [(measure, table.opponent, *figure) for measure, figure in measures.items() if figure]
    return rows
