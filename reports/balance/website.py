"""The files of a report: one page that needs nothing else, and beside it each table and chart."""

import base64
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from bluffsim.analyses.balance.candidate import Section
from bluffsim.analyses.balance.evidence import report_data, tables
from bluffsim.analyses.balance.study import GROWTH, Study
from bluffsim.reports.balance import commands, page_tables, plots
from bluffsim.reports.balance.cells import PageTable
from bluffsim.reports.balance.findings.audience import BROKEN
from bluffsim.reports.balance.front_matter import FrontMatter, decks, rules_in_words
from bluffsim.reports.balance.game_report import GameReport
from bluffsim.reports.common import page_parts, phrases
from bluffsim.reports.render import charts
from bluffsim.reports.render.formats import as_csv
from bluffsim.sim.util.text import join_words, printable
from bluffsim.sim.version import VERSION
from bluffsim.strategies.learned.player import identities

PAGE, DATA = "index.html", "report.json"


@dataclass(frozen=True)
class Picture:
    file: str
    title: str
    uri: str


def file_names(study: Study) -> Iterator[str]:
    """All that the report may write, but for copies of its inputs."""
    for section in study.sections:
        yield from (f"{section.game.name}-{name}.csv" for name in tables.TABLES)
        yield from (f"{section.game.name}-{name}.svg" for name in plots.CHARTS)
    yield from (DATA, PAGE)


def files(study: Study, game_reports: Sequence[GameReport], front_matter: FrontMatter, data: str) -> dict[str, bytes]:
    made: dict[str, bytes] = {}
    with charts.styled():
        sections = [_section(study, game_report, front_matter, made) for game_report in game_reports]
    jinja = Environment(
        loader=PackageLoader("bluffsim.reports.balance"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    verdicts = [case.verdict for case in study.headline]
    page = jinja.get_template("page.html").render(
        title=front_matter.title or join_words(section.game.title for section in study.sections),
        note=front_matter.note,
        inputs={name: quote(name, errors="surrogateescape") for name in front_matter.inputs.files},
        input_warnings=front_matter.inputs.warnings,
        limits=report_data,
        broken=phrases.tolerance(BROKEN * study.tolerance),
        study=study,
        warnings=[*phrases.cautions(study), *study.notes],
        sections=sections,
        tolerance=phrases.tolerance(study.tolerance),
        decided=len(verdicts) - verdicts.count("undecided"),
        headline_verdicts=len(verdicts),
        fewest_games=f"{min(case.run.games for case in study.cases):,}",
        most_games=f"{max(case.run.games for case in study.cases):,}",
        total_games=f"{sum(case.run.games for case in study.cases):,}",
        growth=GROWTH,
        command=commands.reproduce(study, front_matter),
        typeable=commands.typeable(study),
        data=DATA,
        version=VERSION,
    )
    return made | {DATA: data.encode(), PAGE: page.encode()}


def _section(
    study: Study, game_report: GameReport, front_matter: FrontMatter, made: dict[str, bytes]
) -> dict[str, Any]:
    """What the template needs of one game. Its tables and charts are added to `made`."""
    section, key = game_report.section, game_report.section.game.name
    makers: list[Callable[[Section], PageTable]] = [
        page_tables.scorecard,
        page_tables.seats,
        page_tables.checks,
        page_tables.seat_advantages,
        page_tables.length,
    ]
    makers += [
        page_tables.skill,
        page_tables.bluffing,
        page_tables.drama,
        page_tables.changes,
        page_tables.rules_used,
        page_tables.dominance,
    ]
    if section.mixed:
        makers.append(page_tables.chances)
    shown = {sheet.name: sheet for sheet in (make(section) for make in makers) if sheet.rows}
    for name in shown:
        made[f"{key}-{name}.csv"] = as_csv(game_report.table(name)).encode(errors="backslashreplace")
    pictures = {}
    for name in plots.CHARTS:
        if name != "chances" or section.mixed:
            figure = plots.draw(name, game_report)
            made[file := f"{key}-{name}.svg"] = svg = charts.render(figure, "svg")
            uri = f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
            pictures[name] = Picture(file, str(figure.get_label()), uri)
    first = section.first
    return {
        "key": key,
        "title": section.game.title,
        "section": section,
        "players": phrases.table_of(section.bots, section.focus),
        "focus": phrases.focus_counts(section),
        "pace": f"{first.pace:g}",
        "people": page_parts.who_plays_what(section.bots),
        "rules": rules_in_words(section),
        "decks": decks(section),
        "time": phrases.time(game_report.report_data.minutes),
        "findings": list(game_report.findings.values()),
        "first_chart": "chances" if section.mixed else "checks",
        "sheets": shown,
        "pictures": pictures,
        "replays": [
            (each.name, commands.replays(study, section, each, front_matter.inputs)) for each in section.candidates
        ],
        "learned": [
            line
            for each in section.candidates
            for (_, players), case in each.played("skill").items()
            for line in identities(case.bots, f" in {each.name} with {players} players")
            if line not in section.notes
        ],
        "strategies": {bot.spec: bot.summary for bot in (*section.bots, *section.ladder.values())},
        "bases": page_parts.bases(first.run.setup),
    }
