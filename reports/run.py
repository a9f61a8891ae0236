"""The result of `run`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import pandas as pd

from bluffsim.analyses.resume.checkpoint import tally_as_data
from bluffsim.analyses.run import Run
from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.reports import wording
from bluffsim.reports.render.formats import records
from bluffsim.reports.render.page import Grid, Page, Paragraph
from bluffsim.reports.result import Result
from bluffsim.reports.wording import percent, span, with_interval
from bluffsim.sim.text import counted, listing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TOPICS = {"end": "Games", "costs": "Losses", "use": "Optional rules"}


class RunResult(Result):
    """Rates are fractions, and `low` and `high` bound their 95% intervals."""

    _command = "run"
    _rebuilt = True

    def __init__(self, run: Run) -> None:
        super().__init__(run.setup.to_dict(), _warnings(run))
        self._run = run
        self.games: int = run.games
        self.partial: bool = run.partial
        self.unfinished: int = run.unfinished
        self.unfinished_share: Estimate = run.unfinished_share
        self.fair_share: float = run.fair_share
        self.seats: pd.DataFrame = run.seats
        self.strategies: pd.DataFrame = run.strategies
        self.turns: dict[str, float] = run.turns
        self.lengths: pd.DataFrame = run.lengths
        self.rates: pd.DataFrame = run.rates
        self.rows: pd.DataFrame | None = None
        self.decisions: pd.DataFrame | None = None

    def _keys(self) -> dict[str, Any]:
        run = self._run
        figures = {
            "games": run.games,
            "games_planned": max(run.planned, run.games),
            "partial": run.partial,
            "unfinished": run.unfinished,
            "unfinished_share": run.unfinished_share._asdict(),
            "fair_share": run.fair_share,
            "seats": records(run.seats),
            "strategies": records(run.strategies),
            "turns": run.turns,
            "rates": records(run.rates),
        }
        checkpoint = {
            "strategies": [asdict(entrant) for entrant in run.setup.strategies],
            "line_up": list(run.line_up),
            "fixed_seats": bool(run.fixed_seats),
            "probe": run.probe,
            "tally": tally_as_data(run.tally),
        }
        return figures | {"checkpoint": checkpoint}

    def to_frame(self) -> pd.DataFrame:
        run, turns = self._run, self._run.turns
        rows: list[tuple[Any, ...]] = [
            *(("win_rate", row.seat, None, row.win_rate, row.low, row.high) for row in run.seats.itertuples()),
            *(("win_rate", None, row.strategy, row.win_rate, row.low, row.high) for row in run.strategies.itertuples()),
            ("unfinished", None, None, *run.unfinished_share),
            ("turns_mean", None, None, turns["mean"], turns["low"], turns["high"]),
            *((f"turns_{name}", None, None, turns[name], None, None) for name in ("median", "p90")),
            *((row.measure, None, row.strategy, row.rate, row.low, row.high) for row in run.rates.itertuples()),
        ]
        frame = pd.DataFrame(rows, columns=["measure", "seat", "strategy", "value", "low", "high"])
        return frame.astype({"seat": "Int64"}).assign(
            games=run.games, partial=run.partial, **wording.provenance(run.setup)
        )

    def _page(self) -> Page:
        run, ruleset = self._run, self._run.setup.ruleset
        return [
            Paragraph(
                f"{ruleset.name}: {counted(run.games, 'game')}, {players(run)}, seed {run.setup.seed}", "heading"
            ),
            Paragraph(ruleset.rules.sentence()),
            *(Paragraph(warning, "warning") for warning in self.warnings),
            _wins(run),
            Paragraph(seat_finding(run)),
            Paragraph(_length(run)),
            _habits(run),
            *_table_rates(run),
            *(Paragraph(note, "note") for note in wording.footnotes(run.setup)),
        ]

    def _draw(self) -> "Figure":
        from bluffsim.reports.charts.run import draw

        return draw(self._run)


def players(run: Run) -> str:
    labels = [entrant.label for entrant in run.setup.strategies]
    if len(labels) == 1:
        return f"{labels[0]} in every seat"
    if run.fixed_seats:
        return f"{listing(labels[index] for index in run.line_up)} in that order"
    return f"{listing(labels)} changing seats"


def seat_finding(run: Run) -> str:
    best, worst, lead = run.seat_gap
    if run.unfinished == run.games:
        return "No game finished, so nothing can be said of the seats."
    if lead.low <= 0:
        most = wording.at_most(lead.high * 100)
        return f"These games show no seat to be better than another: the gap is under {most} points."
    mixed = run.fixed_seats and len(run.setup.strategies) > 1
    return f"Seat {best} leads seat {worst} by {wording.points(lead)}{', seat and strategy together' * mixed}."


def _warnings(run: Run) -> list[str]:
    warnings = run.setup.ruleset.rules.warnings()
    if run.partial:
        warnings.insert(0, f"This result is partial: {run.games:,} of {run.planned:,} games have been played.")
    if run.many_unfinished:
        warnings.append(
            f"{percent(run.unfinished_share.value)} of the games were cut off unfinished. Nobody won them, so every "
            "win rate is low, and the lengths are too short. Stalling is often the strategies' doing: try others."
        )
    return warnings


def _wins(run: Run) -> Grid:
    named = [(f"seat {row.seat}", row) for row in run.seats.itertuples()]
    named += [(f"{row.strategy}{', each seat' * (row.seats != 1)}", row) for row in run.strategies.itertuples()]
    places = wording.decimals(run.seats["low"].iloc[0], run.seats["high"].iloc[0])
    rows: list[Any] = named
    cells = [
        [name, percent(row.win_rate, places), span(row.low, row.high, places), percent(run.fair_share, places)]
        for name, row in rows
    ]
    return Grid(["who", "wins", "95% interval", "fair share"], cells)


def _length(run: Run) -> str:
    turns = run.turns
    margin = turns["high"] - turns["mean"]
    places = 1 if margin >= 0.1 else 2
    mean = f"{turns['mean']:,.{places}f}" + f" ± {max(margin, 0.01):,.{places}f}" * (run.games > 1)
    unfinished = f"{counted(run.unfinished, 'game')}, {with_interval(run.unfinished_share)}"
    return f"Turns: mean {mean}, median {turns['median']:,}, 90% within {turns['p90']:,}. Unfinished: {unfinished}."


def _habits(run: Run) -> Grid:
    habits = run.rates[run.rates["topic"] == "plays"]
    rows = [
        [str(name), *map(wording.rate_in, group.itertuples())] for name, group in habits.groupby("label", sort=False)
    ]
    return Grid(["how they play", *(entrant.label for entrant in run.setup.strategies)], rows)


def _table_rates(run: Run) -> list[Paragraph]:
    lines = []
    for topic, title in _TOPICS.items():
        if rates := list(run.rates[run.rates["topic"] == topic].itertuples()):
            lines.append(Paragraph(f"{title}: {'; '.join(f'{row.label} {wording.rate_in(row)}' for row in rates)}."))
    return lines
