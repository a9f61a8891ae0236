"""The result of `tune`."""

import shlex
from typing import TYPE_CHECKING, Any

import pandas as pd

from bluffsim.analyses.run import MANY_UNFINISHED
from bluffsim.analyses.search.evolution import Stop
from bluffsim.analyses.search.knobs import changes
from bluffsim.analyses.search.tune import Tuning
from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.reports import wording
from bluffsim.reports.render.formats import records
from bluffsim.reports.render.page import Grid, Page, Paragraph
from bluffsim.reports.result import Result
from bluffsim.reports.wording import percent, points, with_interval
from bluffsim.sim.text import as_typed, counted, listing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

STOPPED: dict[Stop, list[str]] = {
    "games": [],
    "time": ["The search ran until its time was up, so the seed alone will not repeat it."],
    "interrupted": ["The search was interrupted. This is the best so far, measured on few games."],
}


class TuneResult(Result):
    """`strategy` is the text to seat, and `values` the changed parameters. `gain` has `value`, `low` and `high`."""

    _command = "tune"

    def __init__(self, tuning: Tuning, typed: bool) -> None:
        super().__init__(tuning.setup.to_dict(), _warnings(tuning))
        self._tuning, self._typed = tuning, typed
        self.strategy: str = tuning.tuned.label
        self.values: dict[str, float] = changes(tuning.tuned, tuning.start)
        self.before: Estimate = tuning.trial.win_rate(1)
        self.after: Estimate = tuning.trial.win_rate(0)
        self.gain: Estimate = tuning.gain
        self.parameters: pd.DataFrame = tuning.parameters
        self.history = pd.DataFrame(tuning.history, columns=["games", "win_rate"])
        self.games: int = tuning.games
        self.stopped_by: str = tuning.stop

    def _figures(self) -> dict[str, Estimate]:
        trial = self._tuning.trial
        stalls = {"unfinished_before": trial.unfinished(1), "unfinished_after": trial.unfinished(0)}
        return {"before": self.before, "after": self.after, "gain": self.gain} | stalls

    def _keys(self) -> dict[str, Any]:
        tuning = self._tuning
        return {
            "start": tuning.start.label,
            "against": [field.label for field in tuning.setup.strategies[1:]],
            "strategy": self.strategy,
            "values": self.values,
            **{name: figure._asdict() for name, figure in self._figures().items()},
            "parameters": records(self.parameters),
            "games": self.games,
            "fresh_games": tuning.trial.games,
            "stopped_by": self.stopped_by,
            "history": records(self.history),
        }

    def to_frame(self) -> pd.DataFrame:
        rows: list[tuple[Any, ...]] = [(name, None, *figure) for name, figure in self._figures().items()]
        rows += [("value", row.parameter, row.after, None, None) for row in self.parameters.itertuples()]
        rows += [("worth", name, *worth) for name, worth in self._tuning.worths.items()]
        frame = pd.DataFrame(rows, columns=["measure", "parameter", "value", "low", "high"]).astype({"value": float})
        return frame.assign(strategy=self.strategy, **wording.provenance(self._tuning.setup))

    def _page(self) -> Page:
        tuning, setup = self._tuning, self._tuning.setup
        guessed = [knob.name for knob in tuning.knobs if knob.guessed]
        guess = f"No range is given for {listing(guessed or '?')}, so one was guessed. Set it with --parameter."
        paste = f"--strategy {shlex.quote(self.strategy)}" if self._typed else f"parameters={self.values}"
        return [
            Paragraph(f"{setup.ruleset.name}: {about(tuning)}", "heading"),
            Paragraph(setup.ruleset.rules.sentence()),
            *(Paragraph(warning, "warning") for warning in self.warnings),
            _parameters(tuning),
            Paragraph(
                f"On {counted(tuning.trial.games, 'fresh game')} each, it wins {with_interval(self.before)} as given "
                f"and {with_interval(self.after)} tuned."
                if tuning.changed
                else f"On {counted(tuning.trial.games, 'fresh game')}, it wins {with_interval(self.before)}."
            ),
            Paragraph(f"{finding(tuning)}."),
            *[Paragraph(paste, "code")] * tuning.changed,
            *[Paragraph(guess, "note")] * bool(guessed),
            Paragraph("It may do worse against other strategies, and better values may exist.", "note"),
            *(Paragraph(note, "note") for note in wording.footnotes(setup)),
        ]

    def _draw(self) -> "Figure":
        from bluffsim.reports.charts.search import draw_tuning

        return draw_tuning(self._tuning)


def about(tuning: Tuning) -> str:
    fields = listing(field.label for field in tuning.setup.strategies[1:])
    tables = "a table" if len(tuning.setup.strategies) == 2 else "a table each"
    return (
        f"{tuning.start.label} against {tables} of {fields}, {counted(tuning.games, 'game')}, seed {tuning.setup.seed}"
    )


def finding(tuning: Tuning) -> str:
    if not tuning.changed:
        return "The search found no better values"
    if tuning.gain.low > 0:
        return f"Tuning gains {points(tuning.gain)}"
    return f"The fresh games show no gain: {points(tuning.gain)}"


def _warnings(tuning: Tuning) -> list[str]:
    warnings = [*tuning.setup.ruleset.rules.warnings(), *STOPPED[tuning.stop]]
    after, before = (tuning.trial.unfinished(place).value for place in (0, 1))
    if max(before, after) > MANY_UNFINISHED:
        warnings.append(
            f"Cut off unfinished, and so not won: {percent(before)} of games as given, {percent(after)} tuned."
        )
    return warnings


def _parameters(tuning: Tuning) -> Grid:
    def shown(value: float) -> str:
        return as_typed(value).removesuffix(".0")

    rows = []
    for knob in tuning.knobs:
        before, after, worth = (
            knob.parameter.value,
            tuning.tuned.parameters[knob.name].value,
            tuning.worths.get(knob.name),
        )
        searched = "either" if knob.parameter.kind is bool else f"{knob.low:g} to {knob.high:g}"
        rows.append(
            [knob.name, searched, shown(before), shown(after) * (after != before), points(worth) if worth else ""]
        )
    return Grid(["parameter", "searched", "given", "tuned", "lost if put back"], rows)
