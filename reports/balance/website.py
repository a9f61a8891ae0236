"""The files of a report: one page that needs nothing else, and beside it each table and chart."""

import base64
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from bluffsim.analyses.balance import ledger, tables
from bluffsim.analyses.balance.candidate import Section
from bluffsim.analyses.balance.study import GROWTH, Study
from bluffsim.reports import shared
from bluffsim.reports.balance import commands, drawings, phrases, sheets
from bluffsim.reports.balance.account import Account
from bluffsim.reports.balance.cells import Sheet
from bluffsim.reports.balance.cover import Cover, decks, rules_in_words
from bluffsim.reports.balance.findings.audience import BROKEN
from bluffsim.reports.render import charts
from bluffsim.reports.render.formats import as_csv
from bluffsim.sim.text import listing, printable
from bluffsim.sim.version import VERSION
from bluffsim.strategies.loading.learned import identities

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
        yield from (f"{section.game.name}-{name}.svg" for name in drawings.CHARTS)
    yield from (DATA, PAGE)


def files(study: Study, accounts: Sequence[Account], cover: Cover, data: str) -> dict[str, bytes]:
    made: dict[str, bytes] = {}
    with charts.styled():
        sections = [_section(study, account, cover, made) for account in accounts]
    jinja = Environment(
        loader=PackageLoader("bluffsim.reports.balance", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    verdicts = [case.verdict for case in study.headline]
    page = jinja.get_template("page.html").render(
        title=cover.title or listing(section.game.title for section in study.sections),
        note=cover.note,
        inputs={name: quote(name, errors="surrogateescape") for name in cover.inputs.files},
        input_warnings=cover.inputs.warnings,
        limits=ledger,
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
        command=commands.reproduce(study, cover),
        typeable=commands.typeable(study),
        data=DATA,
        version=VERSION,
    )
    return made | {DATA: data.encode(), PAGE: page.encode()}


def _section(study: Study, account: Account, cover: Cover, made: dict[str, bytes]) -> dict[str, Any]:
    """What the template needs of one game. Its tables and charts are added to `made`."""
    section, key = account.section, account.section.game.name
    makers: list[Callable[[Section], Sheet]] = [
        sheets.scorecard,
        sheets.seats,
        sheets.checks,
        sheets.edges,
        sheets.length,
    ]
    makers += [sheets.skill, sheets.bluffing, sheets.drama, sheets.changes, sheets.rules_used, sheets.dominance]
    if section.mixed:
        makers.append(sheets.chances)
    shown = {sheet.name: sheet for sheet in (make(section) for make in makers) if sheet.rows}
    for name in shown:
        made[f"{key}-{name}.csv"] = as_csv(account.table(name)).encode(errors="backslashreplace")
    pictures = {}
    for name in drawings.CHARTS:
        if name != "chances" or section.mixed:
            figure = drawings.draw(name, account)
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
        "people": shared.who_plays_what(section.bots),
        "rules": rules_in_words(section),
        "decks": decks(section),
        "time": phrases.time(account.ledger.minutes),
        "findings": list(account.findings.values()),
        "first_chart": "chances" if section.mixed else "checks",
        "sheets": shown,
        "pictures": pictures,
        "replays": [(each.name, commands.replays(study, section, each, cover.inputs)) for each in section.candidates],
        "learned": [
            line
            for each in section.candidates
            for (_, players), case in each.played("skill").items()
            for line in identities(case.bots, f" in {each.name} with {players} players")
            if line not in section.notes
        ],
        "strategies": {bot.spec: bot.summary for bot in (*section.bots, *section.ladder.values())},
        "bases": shared.bases(first.run.setup),
    }
