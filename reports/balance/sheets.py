"""The page's tables: cells of text, each with its interval in small print."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from bluffsim.analyses.balance import measures
from bluffsim.analyses.balance.case import LADDER, Case
from bluffsim.analyses.balance.changes import Use
from bluffsim.analyses.balance.plan import Candidate, Section
from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.reports.balance import phrases
from bluffsim.reports.render.numbers import figure_and_interval, in_cell


class Cell(NamedTuple):
    text: str
    small: str = ""
    tone: str = ""  # a verdict, or "words" for what is not a figure
    flipped: bool = False


@dataclass(frozen=True)
class Sheet:
    name: str  # of the table that its CSV holds
    caption: str
    headings: Sequence[str | tuple[str, str]]  # a heading may have small print too
    rows: Sequence[tuple[str, Sequence[Cell]]]
    folded: bool = False
    glosses: Mapping[str, str] = field(default_factory=dict)  # small print under a row's name

    @property
    def columns(self) -> list[tuple[str, str]]:
        return [(heading, "") if isinstance(heading, str) else heading for heading in self.headings]


_NOTHING = Cell("–")


def _figure(estimate: Estimate | None, unit: str, *, signed: bool = False) -> Cell:
    return Cell(*figure_and_interval(estimate, unit, signed=signed)) if estimate else _NOTHING


def _measured(name: str, estimate: Estimate | None) -> Cell:
    return _figure(estimate, measures.MEASURES[name].unit) if estimate else Cell(phrases.unmeasured(name))


def _measure(case: Case, name: str) -> Cell:
    return _measured(name, measures.figures(case, draws=True)[name])


def _verdict(case: Case, *, flipped: bool = False) -> Cell:
    small = f"{case.unwon[1].value:.0%} of games" if case.seldom_won else in_cell(case.lead, "points")
    return Cell(case.verdict, small, case.verdict, flipped)


def _name(section: Section, candidate: Candidate) -> str:
    players = candidate.focus.players
    return candidate.name if players == section.focus else f"{candidate.name} ({players} players)"


def _by_variant(section: Section, cells: Callable[[Candidate], list[Cell]]) -> list[tuple[str, Sequence[Cell]]]:
    return [(_name(section, candidate), cells(candidate)) for candidate in section.candidates]


def _by_table(section: Section, cells: Callable[[Case], list[Cell]]) -> list[tuple[str, Sequence[Cell]]]:
    return [
        (candidate.name, [Cell(str(count)), *cells(case)])
        for candidate in section.candidates
        for count, case in candidate.cases.items()
    ]


def _long(section: Section) -> bool:
    return len(section.headline) > 10


def _percentile(case: Case, percent: int) -> Cell:
    turns = case.turns(percent)
    over = "over " if case.run.cut_off(percent) else ""
    return Cell(f"{over}{phrases.minutes(case.minutes(turns).value)} min", f"{turns.value:,} turns")


def _unwon(section: Section) -> list[str]:
    return ["unfinished", "drawn"] if section.has_draws else ["unfinished"]


def scorecard(section: Section) -> Sheet:
    def cells(candidate: Candidate) -> list[Cell]:
        case = candidate.focus
        fair = ", ".join(str(count) for count, each in candidate.cases.items() if each.verdict == "fair")
        unsure = ", ".join(str(count) for count, each in candidate.cases.items() if each.verdict == "undecided")
        return [
            _verdict(case, flipped=bool(candidate.flips)),
            Cell(fair or "none yet", f"undecided: {unsure}") if unsure else Cell(fair or "none"),
            *(_measure(case, name) for name in _unwon(section)),
            *(_percentile(case, percent) for percent in (50, 90)),
            *(_measure(case, name) for name in ("skill", "bluffing", "calling", "lead_changes", "comebacks")),
        ]

    headings = [
        ("Seats", "lead in points"),
        ("Fair with", "players"),
        *((name.title(), "games") for name in _unwon(section)),
        ("Length", "median"),
        ("Long game", "9 in 10 within"),
        ("Skill", "expert’s gain"),
        ("Bluffing", "its worth"),
        ("Calling", "its worth"),
        ("Lead changes", "a game"),
        ("Comebacks", "from half time"),
    ]
    caption = f"Scorecard for {phrases.focus(section)}"
    return Sheet("scorecard", caption, headings, _by_variant(section, cells))


def chances(section: Section) -> Sheet:
    rows = _by_table(section, lambda case: [_figure(chance, "%") for chance in case.chances.values()])
    return Sheet("chances", "Each player’s chance of winning", ["Players", *section.headline[0].chances], rows)


def seats(section: Section) -> Sheet:
    most, drawn = max(section.counts), _unwon(section)[1:]

    def cells(case: Case) -> list[Cell]:
        wins = [_figure(chance, "%") for chance in measures.seat_chances(case)]
        draws = [_measure(case, name) for name in drawn]
        return [_verdict(case), *wins, *[Cell("")] * (most - case.players), *draws, Cell(f"{case.run.games:,}")]

    by_seat = [f"Seat {seat}" for seat in range(1, most + 1)]
    headings = ["Players", "Verdict", *by_seat, *map(str.title, drawn), "Games"]
    return Sheet("seats", "Wins by seat at every table", headings, _by_table(section, cells), _long(section))


def checks(section: Section) -> Sheet:
    labels = dict.fromkeys((check.kind, check.label) for each in section.candidates for check in each.checks)
    rows = [("As reported", [_verdict(candidate.focus) for candidate in section.candidates])]
    glosses = {"As reported": phrases.table_of(section.bots)}
    for kind, label in labels:
        if all(bot.label == label for bot in section.bots):  # that is the first row
            continue
        found = [(each, next((c for c in each.checks if c.label == label), None)) for each in section.candidates]
        cells = [_verdict(check.case, flipped=check in each.flips) if check else _NOTHING for each, check in found]
        rows.append((f"All {label}" if kind == "skill" else f"{label} †", cells))
        glosses[f"{label} †"] = next(phrases.reading(each, check) for each, check in found if check)
    caption = f"The verdict with {phrases.focus(section)}, one thing changed at a time"
    return Sheet("checks", caption, [candidate.name for candidate in section.candidates], rows, glosses=glosses)


def length(section: Section) -> Sheet:
    printed = section.game.printed_minutes
    extra: dict[str, str | tuple[str, str]] = {}
    if section.game.idle_counter:
        extra["idle_minutes"] = ("First out waits", "minutes")
    if printed:
        extra["within_printed_time"] = (f"{printed[0]}–{printed[1]} minutes", "share of games")

    def cells(case: Case) -> list[Cell]:
        percentiles = [_percentile(case, percent) for percent in (50, 90)]
        unwon = [_measure(case, name) for name in _unwon(section)]
        return [*unwon, *percentiles, *(_measure(case, name) for name in extra)]

    headings = ["Players", *map(str.title, _unwon(section)), "Median", "9 in 10 within", *extra.values()]
    return Sheet("length", "Length at every table", headings, _by_table(section, cells), _long(section))


def skill(section: Section) -> Sheet:
    def cells(candidate: Candidate) -> list[Cell]:
        cases = (candidate.cases.get(count) for count in section.counts)
        return [_measure(case, "skill") if case else _NOTHING for case in cases]

    rows = [(candidate.name, cells(candidate)) for candidate in section.candidates]
    headings = [f"{count} players" for count in section.counts]
    return Sheet("skill", "An expert’s gain at a casual table, in points", headings, rows)


def bluffing(section: Section) -> Sheet:
    def cells(candidate: Candidate) -> list[Cell]:
        return [_measured(name, measures.worth(case, name)) for name in measures.WORTHS for case in candidate.levels]

    headings = [(name.title(), level) for name in measures.WORTHS for level in LADDER]
    return Sheet("bluffing", "Worth in points, by the skill of the table", headings, _by_variant(section, cells))


def drama(section: Section) -> Sheet:
    stalls = any(candidate.focus.run.unfinished for candidate in section.candidates)
    unwon = _unwon(section)[0 if stalls else 1 :]
    happen = {name for candidate in section.candidates for name in candidate.focus.rates("end")}
    endings = {rate.name: rate.label[0].upper() + rate.label[1:] for rate in section.game.rates if rate.name in happen}

    def cells(candidate: Candidate) -> list[Cell]:
        case, ends = candidate.focus, candidate.focus.rates("end")
        swings = [_measure(case, name) for name in ("lead_changes", "comebacks")]
        return [*swings, *(_figure(ends.get(name), "%") for name in endings), *(_measure(case, name) for name in unwon)]

    headings = ["Lead changes", "Half-time leader loses", *endings.values(), *map(str.title, unwon)]
    return Sheet("drama", f"Swings and endings with {phrases.focus(section)}", headings, _by_variant(section, cells))


def changes(section: Section) -> Sheet:
    rows = []
    for candidate in section.candidates:
        if change := candidate.change:
            unwon = [getattr(change, name) for name in _unwon(section)]
            shifts = [_figure(shift, "points", signed=True) for shift in (change.lead, *unwon, *change.seats)]
            cells = [_figure(change.differing, "%"), _figure(change.turns, "turns", signed=True), *shifts]
            rows.append((candidate.name, [Cell("untested", tone="words")] * len(cells) if change.untested else cells))
    first = section.candidates[0]
    headings = [
        ("Games altered", "share"),
        ("Mean length", "turns"),
        *((name, "points") for name in ("Seat lead", *map(str.title, _unwon(section)))),
        *((f"Seat {seat + 1}", "points") for seat in range(first.focus.players)),
    ]
    return Sheet("changes", f"Change from {first.name} with {first.focus.players} players", headings, rows)


def _use(use: Use) -> list[Cell]:
    return [Cell(use.label, tone="words"), Cell("untested", "never used") if use.untested else _figure(use.rate, "%")]


def rules_used(section: Section) -> Sheet:
    rows = []
    for candidate in section.candidates:
        rows += [(candidate.name, _use(use)) for use in candidate.uses]
    return Sheet("uses", "How often each rule was used", ["What was counted", "How often"], rows)
