"""The result of `learn`, with its page and its chart."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import pandas as pd

from bluffsim.analyses.learning.exam import Exam
from bluffsim.analyses.rule_use import unused_rule_warnings
from bluffsim.analyses.run import Run
from bluffsim.analyses.search.evolution import Stop
from bluffsim.analyses.setup import Setup
from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.reports import habits, shared
from bluffsim.reports.render import charts, formats
from bluffsim.reports.render.numbers import percent, points, with_interval
from bluffsim.reports.render.page import Grid, Page, Paragraph
from bluffsim.reports.result import Result
from bluffsim.reports.saved import learning
from bluffsim.sim.text import counted, listing

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_NOTHING = (None, None, None)
_MATCH_COLUMNS = ["opponent", "alone", "games", "win_rate", "low", "high", "unfinished", "drawn"]
_LEARN_ON = "--resume (resume=True) learns on from the file that --out wrote."
_FAILED = "It began as a copy and got worse, so that says nothing of the player."
_SEATING = "To seat it, give --strategy the file that --out wrote"


class LearnResult(Result):
    """`strategy` seats the player on this machine, and the file that `save` writes seats it anywhere.

    `matches` has two rows for each opponent: `alone` says whether the player or the opponent had the one seat. What was
    not measured is None or empty.
    """

    _command = "learn"

    def __init__(self, exam: Exam, stopped_by: Stop | None) -> None:
        """`stopped_by` is None while it is still learning."""
        self._exam, self._setup = exam, Setup.of(exam.ruleset, exam.against, exam.seed)
        unused = unused_rule_warnings(exam.ruleset, [exam.own.tally] if exam.own else [])
        super().__init__(self._setup.to_dict(), [*unused, *self._setup.warnings(), *_warnings(exam, stopped_by)])
        own, attained = exam.own, exam.attained
        self.strategy: str = attained.player.name
        self.against: list[str] = [bot.label for bot in exam.against]
        self.games: int = attained.games
        self.decisions: int = attained.choices
        self.stopped_by: str | None = stopped_by
        self.partial: bool = stopped_by in (None, "interrupted")
        self.weak: bool | None = exam.is_weak
        self.seats: pd.DataFrame = own.seats if own else pd.DataFrame(columns=["seat", "win_rate", "low", "high"])
        self.unfinished_share: Estimate | None = own.unfinished_share if own else None
        self.drawn_share: Estimate | None = own.drawn_share if own and exam.ruleset.can_draw else None
        self.matches: pd.DataFrame = _matches(exam)
        self.challenger_gain: Estimate | None = exam.challengers_gain
        self.rates: pd.DataFrame = exam.habits.drop(columns="wording")
        self.habits: list[str] = habits.sentences(exam.habits)
        curve = [(at.games, at.opponent, *at.alone, *(at.opponent_alone or _NOTHING)) for at in exam.curve]
        self.curve: pd.DataFrame = pd.DataFrame(curve, columns=learning.CURVE_COLUMNS)
        self._keep_as_json(checkpoint=learning.checkpoint(attained, self._setup.strategies))

    def _saved_json(self) -> str:
        return formats.as_json(self.to_dict() | {"player": learning.player_data(self._exam.attained)})

    def to_frame(self) -> pd.DataFrame:
        rows: list[tuple[Any, ...]] = [
            *((name, None, *figure) for name, figure in self._keys_holding(Estimate).items()),
            *(("win_rate", f"seat {row.seat}", row.win_rate, row.low, row.high) for row in self.seats.itertuples()),
            *((f"{r.alone}_alone", r.opponent, r.win_rate, r.low, r.high) for r in self.matches.itertuples()),
            *(("habit", f"{row.habit} {row.case}", row.rate, row.low, row.high) for row in self.rates.itertuples()),
        ]
        frame = pd.DataFrame(rows, columns=["measure", "subject", "value", "low", "high"])
        return frame.assign(strategy=self.strategy, **shared.provenance(self._setup))

    def _about(self) -> str:
        who = listing(self.against or ["itself"])
        return f"a player learned in {counted(self.games, 'game')} against {who}, seed {self.seed}"

    def _page(self) -> Page:
        exam = self._exam
        body: list[Paragraph | Grid] = [Paragraph(f"{_finding(exam)}.", "heading"), *_strength(exam)]
        if exam.own:
            body += [Paragraph(_at_its_table(exam.own)), _seats(exam.own)]
        body += habits.section(exam.habits)
        if self.stopped_by is None:  # only the file has it yet
            body.append(Paragraph(f"{_SEATING}."))
        else:
            body.append(Paragraph(f"{_SEATING} or, on the machine that learned it, its name:"))
            body.append(Paragraph(f"--strategy {self.strategy}", "code"))
        return shared.framed(self._setup, self._about(), self.warnings, body)

    def _draw(self) -> Figure:
        figure = charts.figure(7.5, 4.4)
        _draw_curve(figure.subplots(), self._exam)
        shared.caption(figure, self._setup, self._about(), "Fresh deals, seats rotated, with 95% intervals.")
        return figure


def _matches(exam: Exam) -> pd.DataFrame:
    rows = [
        (name, alone, match.games, *match.wins, match.unfinished.value, match.drawn.value)
        for name in exam.alone
        for alone, match in (("player", exam.alone[name]), ("opponent", exam.visited[name]))
    ]
    return pd.DataFrame(rows, columns=_MATCH_COLUMNS).drop(columns=[] if exam.ruleset.can_draw else "drawn")


def _finding(exam: Exam) -> str:
    if exam.seldom_won and (exam.against or not exam.is_weak):
        return "Most of its games have no winner, so they say little of its strength"
    if exam.is_weak is None:
        return "Its strength is not yet measured" if not exam.alone else "Its strength is only partly measured"
    if exam.against:
        gains = listing(f"{points(gain)} at a table of {name}" for name, gain in exam.gains.items())
        return f"The player is still weak: it gains {gains}" if exam.is_weak else f"The player gains {gains}"
    if exam.beaten_by and exam.own:
        best = exam.beaten_by[0]
        return f"The player is still weak: {best} gains {points(exam.visited[best].gain(exam.own))} at its table"
    if exam.is_exploited and exam.challengers_gain:
        return f"The player is still weak: a challenger gains {points(exam.challengers_gain)} at its table"
    return "No built-in strategy is shown to gain at its table, and a challenger gains little or nothing"


def _fair_share(exam: Exam) -> float:
    """Without the games that are drawn at its own table."""
    return (1 - (exam.own.drawn_share.value if exam.own else 0)) / exam.ruleset.rules.players


def _strength(exam: Exam) -> Page:
    page: list[Paragraph | Grid] = []
    if exam.alone:
        names = sorted(exam.alone, key=lambda name: (name not in exam.tables, -exam.visited[name].wins.value))
        rows = [[name, *(with_interval(side[name].wins) for side in (exam.alone, exam.visited))] for name in names]
        fair = percent(_fair_share(exam))
        page += [
            Grid(["opponent", "the player, alone among them", "the opponent, alone among it"], rows),
            Paragraph(f"Games won on fresh deals, with seats rotated. A fair share is {fair}.{_stalls(exam)}"),
        ]
    if (gain := exam.challengers_gain) and exam.challenger:
        games = counted(exam.challenger.games, "game")
        meaning = _FAILED if exam.challenger_failed else "One that learned for longer might gain more."
        page.append(Paragraph(f"A challenger that learned against it for {games} gains {points(gain)}. {meaning}"))
    return page


def _stalls(exam: Exam) -> str:
    names = [name for name in exam.alone if exam.stalls_with(name)]
    return f" Many games with {listing(names)} are cut off unfinished, and nobody wins those." if names else ""


def _at_its_table(own: Run) -> str:
    best, worst, lead = own.seat_gap
    no_lead = "too few are won to compare the seats" if own.seldom_won else "no seat is shown to lead"
    seats = f"seat {best} leads seat {worst} by {points(lead)}" if own.seats_differ else no_lead
    drawn = f" Drawn: {with_interval(own.drawn_share)}." if own.drawn else ""
    return (
        f"With it in every seat, over {counted(own.games, 'game')}, {seats}. Turns: mean "
        f"{with_interval(own.mean_turns, '')}. Unfinished: {with_interval(own.unfinished_share)}.{drawn}"
    )


def _seats(own: Run) -> Grid:
    rates = shared.estimates(own.seats, "win_rate")
    return Grid(["who", "wins"], [[f"seat {seat}", with_interval(rate)] for seat, rate in enumerate(rates, 1)])


def _warnings(exam: Exam, stopped_by: Stop | None) -> list[str]:
    warnings = []
    if stopped_by in (None, "interrupted"):
        warnings.append(f"Partial: this is the player so far, and it is measured on few games or none. {_LEARN_ON}")
    elif exam.is_weak:
        warnings.append(f"The player is still weak, so take no verdict on the game from it. {_LEARN_ON}")
    if exam.mostly_unfinished:
        warnings.append(
            "Most of its games are cut off unfinished, so there was little winning to learn from. Either these rules "
            "let players stall, or it has not yet learned to finish."
        )
    elif exam.seldom_won:
        warnings.append("Most of its games are drawn or unfinished, so there was little winning to learn from.")
    return warnings


def _draw_curve(axes: Axes, exam: Exam) -> None:
    games, other = [at.games for at in exam.curve], exam.curve[0].opponent if exam.curve else ""
    lines = {f"it, alone among {other}": [at.alone for at in exam.curve]}
    lines[f"{other}, alone among it"] = [at.opponent_alone for at in exam.curve if at.opponent_alone]
    for place, (name, rates) in enumerate(lines.items()):
        if rates:
            values, errors = charts.with_errors(rates)
            axes.errorbar(games, values, errors, label=charts.label(name, 50), capsize=2, **charts.series_style(place))
    axes.axhline(_fair_share(exam), label="a fair share", **charts.REFERENCE)
    axes.set(xlabel="games of practice", ylabel="games won", title=charts.label(_finding(exam), 70))
    axes.set_ylim(bottom=0)
    charts.percent_ticks(axes.yaxis)
    charts.thousands_ticks(axes.xaxis)
    axes.legend()
