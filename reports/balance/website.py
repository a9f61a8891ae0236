"""The files of a report: one page that needs nothing else, and beside it each table and chart."""

import base64
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from bluffsim.analyses.balance import tables
from bluffsim.analyses.balance.plan import Section
from bluffsim.analyses.balance.study import GROWTH, Study
from bluffsim.reports import shared
from bluffsim.reports.balance import commands, dominance, drawings, fairness, findings, phrases, sheets
from bluffsim.reports.render import charts
from bluffsim.reports.render.formats import as_csv
from bluffsim.sim.text import listing, printable
from bluffsim.sim.version import VERSION

PAGE, DATA = "index.html", "report.json"


@dataclass(frozen=True)
class Picture:
    file: str
    title: str
    uri: str


def file_names(study: Study) -> Iterator[str]:
    """All that the report may write."""
    for section in study.sections:
        yield from (f"{section.game.name}-{name}.csv" for name in tables.TABLES)
        yield from (f"{section.game.name}-{name}.svg" for name in drawings.CHARTS)
    yield from (DATA, PAGE)


def files(study: Study, data: str) -> dict[str, bytes]:
    made: dict[str, bytes] = {}
    with charts.styled():
        sections = [_section(study, section, made) for section in study.sections]
    jinja = Environment(
        loader=PackageLoader("bluffsim.reports.balance", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    jinja.filters["naming"] = _naming
    verdicts = [case.verdict for section in study.sections for case in section.headline]
    page = jinja.get_template("page.html").render(
        title=listing(section.game.title for section in study.sections),
        study=study,
        warnings=[*phrases.partial(study), *study.notes],
        sections=sections,
        tolerance=phrases.tolerance(study.tolerance),
        decided=len(verdicts) - verdicts.count("undecided"),
        headline_verdicts=len(verdicts),
        fewest_games=f"{min(case.run.games for case in study.cases):,}",
        most_games=f"{max(case.run.games for case in study.cases):,}",
        total_games=f"{sum(case.run.games for case in study.cases):,}",
        growth=GROWTH,
        command=commands.reproduce(study),
        typeable=commands.typeable(study),
        data=DATA,
        version=VERSION,
    )
    return made | {DATA: data.encode(), PAGE: page.encode()}


def _naming(text: str, section: Section) -> Markup:
    """Sets variants' names apart, for "passing" and "repeat" are also words. Everything is escaped."""
    names = sorted((re.escape(candidate.name) for candidate in section.candidates), key=len, reverse=True)
    pieces = map(printable, re.split(rf"(?<![\w=-])({'|'.join(names)})(?![\w=-])", text))
    return Markup().join(Markup("<i>{}</i>").format(piece) if at % 2 else piece for at, piece in enumerate(pieces))


def _section(study: Study, section: Section, made: dict[str, bytes]) -> dict[str, Any]:
    """What the template needs of one game. Its tables and charts are added to `made`."""
    key = section.game.name
    makers = [sheets.scorecard, sheets.seats, sheets.checks, sheets.length, sheets.skill, sheets.bluffing]
    makers += [sheets.drama, sheets.changes, sheets.rules_used, dominance.sheet]
    if section.mixed:
        makers.append(sheets.chances)
    shown = {sheet.name: sheet for sheet in (make(section) for make in makers) if sheet.rows}
    for name in shown:
        made[f"{key}-{name}.csv"] = as_csv(tables.table(section, name)).encode(errors="backslashreplace")
    pictures = {}
    for name in drawings.CHARTS:
        if name != "chances" or section.mixed:
            figure = drawings.draw(name, section, study.tolerance)
            made[file := f"{key}-{name}.svg"] = svg = charts.render(figure, "svg")
            uri = f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
            pictures[name] = Picture(file, str(figure.get_label()), uri)
    first = section.candidates[0].focus
    return {
        "key": key,
        "title": section.game.title,
        "section": section,
        "players": phrases.table_of(section.bots, section.focus),
        "focus": phrases.focus_counts(section),
        "pace": f"{first.pace:g}",
        "findings": findings.findings(section),
        "flips": [fairness.flip(candidate) for candidate in section.candidates],
        "sheets": shown,
        "pictures": pictures,
        "replays": [(each.name, commands.replays(study, section, each)) for each in section.candidates],
        "summaries": {name: variant.summary for name, variant in section.game.variants.items()},
        "strategies": {bot.label: bot.summary for bot in (*section.bots, *section.ladder.values())},
        "bases": shared.bases(first.run.setup),
    }
