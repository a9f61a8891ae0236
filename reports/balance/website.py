"""Renders a report's files for `ReportResult.write`: a self-contained page, and each table and chart on its own."""

import base64
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from bluffsim.analyses.balance.candidate import Section
from bluffsim.analyses.balance.choices import UNUSED_RATIO
from bluffsim.analyses.balance.evidence import report_data, tables
from bluffsim.analyses.balance.study import GROWTH, Study
from bluffsim.analyses.balance.training_jobs import NOVICE_SHARE
from bluffsim.reports.balance import (
    commands,
    crib_sheets,
    example_game,
    names,
    page_tables,
    plots,
    suggestions,
    summary_tables,
)
from bluffsim.reports.balance.cells import PageTable
from bluffsim.reports.balance.front_matter import FrontMatter, decks, differences, rules_in_words
from bluffsim.reports.balance.game_report import GameReport
from bluffsim.reports.common import page_parts, phrases
from bluffsim.reports.render import charts
from bluffsim.reports.render.formats import as_csv
from bluffsim.reports.render.numbers import percent
from bluffsim.sim.util.text import join_words, printable
from bluffsim.sim.version import VERSION
from bluffsim.strategies.learned.evidence import MAX_GAIN
from bluffsim.strategies.learned.player import identities

PAGE, DATA = "index.html", "report.json"
_IN_WORDS = ("faults", "suggestions")  # the tables that the page puts into sentences


@dataclass(frozen=True)
class Picture:
    file: str
    title: str
    uri: str


def file_names(study: Study) -> Iterator[str]:
    """Yield the name of every file that the report may write, except for the copies of its inputs."""
    for section in study.sections:
        yield from (f"{section.key}-{name}.csv" for name in (*tables.NAMES, "crib-sheets"))
        yield from (f"{section.key}-{name}.svg" for name in plots.CHARTS)
    yield from (DATA, PAGE)


def files(study: Study, game_reports: Sequence[GameReport], front_matter: FrontMatter, data: str) -> dict[str, bytes]:
    """Return the contents of the report's files by name, with the page last. `data` is the result's JSON."""
    outputs: dict[str, bytes] = {}
    with charts.styled():
        sections = [_section(study, game_report, front_matter, outputs) for game_report in game_reports]
    jinja = Environment(
        loader=PackageLoader("bluffsim.reports.balance"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    jinja.filters["for_readers"] = names.for_readers
    page = jinja.get_template("page.html").render(
        title=front_matter.title or join_words(section.title for section in study.sections),
        note=front_matter.note,
        inputs={name: quote(name, errors="surrogateescape") for name in front_matter.inputs.files},
        input_warnings=front_matter.inputs.warnings,
        limits=report_data,
        study=study,
        warnings=[*phrases.cautions(study), *study.notes],
        sections=sections,
        tolerance=phrases.tolerance(study.tolerance),
        most_gain=phrases.tolerance(MAX_GAIN),
        fewest_games=f"{min(case.run.games for case in study.cases):,}",
        most_games=f"{max(case.run.games for case in study.cases):,}",
        total_games=f"{sum(case.run.games for case in study.cases):,}",
        growth=GROWTH,
        unused_ratio=UNUSED_RATIO,
        novice_share=percent(NOVICE_SHARE, 0),
        command=commands.reproduce(study, front_matter),
        typeable=commands.typeable(study),
        data=DATA,
        version=VERSION,
    )
    return outputs | {DATA: data.encode(), PAGE: page.encode()}


def _section(
    study: Study, game_report: GameReport, front_matter: FrontMatter, outputs: dict[str, bytes]
) -> dict[str, Any]:
    """Return the template's variables for one game, and add its tables and charts to `outputs`."""
    section, key = game_report.section, game_report.section.key
    makers: list[Callable[[Section], PageTable]] = [
        summary_tables.before_and_after,
        summary_tables.scorecard,
        page_tables.seats,
        page_tables.checks,
        page_tables.mastery,
        page_tables.seat_advantages,
        page_tables.length,
        page_tables.skill,
        page_tables.places,
        page_tables.choices,
        page_tables.options,
        page_tables.own_means,
        page_tables.changes,
        page_tables.rules_used,
        page_tables.dominance,
    ]
    makers += [page_tables.chances] if section.mixed else []
    makers += [page_tables.bluffing] if section.has("bluffing") else []
    makers += [page_tables.comebacks] if section.has("comebacks") else []
    shown = {table.name: table for table in (make(section) for make in makers) if table.rows}
    for name in (*shown, *(name for name in _IN_WORDS if game_report.report_data.rows[name])):
        outputs[f"{key}-{name}.csv"] = as_csv(game_report.table(name)).encode(errors="backslashreplace")
    if cribs := crib_sheets.for_page(section):
        outputs[f"{key}-crib-sheets.csv"] = as_csv(crib_sheets.as_table(section)).encode(errors="backslashreplace")
    pictures = {}
    for name in plots.names_for(section):
        figure = plots.draw(name, game_report)
        outputs[file := f"{key}-{name}.svg"] = svg = charts.render(figure, "svg")
        uri = f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
        pictures[name] = Picture(file, str(figure.get_label()), uri)
    first = section.first
    advice = game_report.answer.keys() & {"choice", "strong players"}  # no chart needs it repeated
    return {
        "key": key,
        "title": section.title,
        "section": section,
        "warnings": game_report.warnings,
        "reported": names.reported(section),
        "short": partial(names.short, section),
        "pace": f"{first.pace:g}",
        "people": page_parts.who_plays_what(section.bots),
        "rules": rules_in_words(section),
        "differences": differences(section, section.candidates[-1]),
        "decks": decks(section),
        "time": phrases.time(game_report.report_data.minutes),
        "longest": f"{2 * game_report.report_data.minutes[1]:g}",
        "answer": list(game_report.answer.values()),
        "captions": {name: found for name, found in game_report.findings.items() if name not in advice},
        "grid": summary_tables.verdict_grid(game_report.report_data),
        "story": example_game.story(section),
        "advice": suggestions.advice(section),
        "cribs": cribs,
        "sheets": shown,
        "pictures": pictures,
        "replays": [
            (candidate.name, commands.replays(study, section, candidate, front_matter.inputs))
            for candidate in section.candidates
        ],
        "learned": [
            line
            for candidate in section.candidates
            for (_, players), case in candidate.played("skill").items()
            for line in identities(case.bots, f" in {candidate.name} with {players} players")
            if line not in section.notes
        ],
        "strategies": {bot.spec: bot.summary for bot in (*section.bots, *section.ladder.values())},
        "bases": page_parts.bases(first.run.setup),
    }
