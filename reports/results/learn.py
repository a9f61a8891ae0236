"""Defines the result that `bluffsim.learn` returns, with its printed page and its chart."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from bluffsim.analyses.rule_use import unused_rule_warnings
from bluffsim.analyses.run import Run
from bluffsim.analyses.setup import Setup
from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.analyses.training.evaluation import Evaluation
from bluffsim.analyses.training.practice import StoppedBy
from bluffsim.reports.common import crib_sheet, page_parts
from bluffsim.reports.common.result import Result
from bluffsim.reports.render import formats
from bluffsim.reports.render.numbers import in_cell, percent, points, with_interval
from bluffsim.reports.render.page import Grid, Page, Paragraph
from bluffsim.reports.results.learning_curve import learning_curve
from bluffsim.reports.storage import training
from bluffsim.sim.util.text import counted, join_words
from bluffsim.strategies.learned.evidence import MAX_GAIN, Evidence

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_NO_ESTIMATE = (None, None, None)
_MATCH_COLUMNS = ["opponent", "alone", "games", "win_rate", "low", "high", "unfinished", "drawn"]
_RESUME_HINT = "--resume (resume=True) continues training from the file that --out wrote."
_STAGE_TERMS = (
    "These are in points: percentage points of the chance of winning. The seat shift is the most that a doubling of "
    "practice changed the gap between two seats."
)
_STOPS = {
    "evidence": "Training stopped because more practice no longer changed the player.",
    "cap": "Training stopped at its cap.",
    "time": "Training stopped when its time was up.",
    "games": "Training stopped after the games asked for.",
}
_PLAYS_FOR_PLACE = (
    "Under these rules the player plays for its place, and not only to be first. So a gain is in the share of the "
    "other players that a seat finishes ahead of."
)
_USAGE_HINT = "To seat it, give --strategy the file that --out wrote"


class LearnResult(Result):
    """A trained player, with measurements of its strength, and a crib sheet of how it plays.

    To use the player, pass `strategy` as `strategy=` on this machine, or the file that `save` writes on any machine.
    `holds` says whether it has stopped improving and withstood its `challengers`, and `stages` has each doubling of its
    practice. `matches` has two rows for each opponent: `alone` says whether the player or the opponent had the single
    seat. `crib_sheet` has a row for each rule, and `habits` has the same rules as sentences. What was not
    measured is None or empty.
    """

    _command = "learn"

    def __init__(self, evaluation: Evaluation, stopped_by: StoppedBy | None) -> None:
        """`stopped_by` is None while training is still running."""
        self._evaluation, self._setup = evaluation, Setup.of(evaluation.ruleset, evaluation.against, evaluation.seed)
        unused = unused_rule_warnings(evaluation.ruleset, [evaluation.own.tally] if evaluation.own else [])
        super().__init__(self._setup.to_dict(), [*unused, *self._setup.warnings(), *_warnings(evaluation, stopped_by)])
        own, state = evaluation.own, evaluation.state
        self.strategy: str = state.player.name
        self.against: list[str] = [bot.label for bot in evaluation.against]
        self.games: int = state.games
        self.decisions: int = state.choices
        self.stopped_by: str | None = stopped_by
        self.partial: bool = stopped_by in (None, "interrupted")
        self.weak: bool | None = evaluation.is_weak
        self.holds: bool = evaluation.player.holds
        self.started_from: str | None = state.origin or None
        self.seats: pd.DataFrame = own.seats if own else pd.DataFrame(columns=["seat", "win_rate", "low", "high"])
        self.unfinished_share: Estimate | None = own.unfinished_share if own else None
        self.drawn_share: Estimate | None = own.drawn_share if own and evaluation.ruleset.can_draw else None
        self.matches: pd.DataFrame = _matches(evaluation)
        gains = (evaluation.evidence or Evidence(rounds=0)).challengers
        trained = [challenger.gain for challenger in evaluation.practice.challengers.values()]
        self.challenger_gain: Estimate | None = max(trained, default=None)
        rows = [(name, *gain) for name, gain in gains.items()]
        self.challengers: pd.DataFrame = pd.DataFrame(rows, columns=["challenger", "gain", "low", "high"])
        stages = [
            (stage.games, *stage.seat_advantage, *(stage.improvement or _NO_ESTIMATE), stage.seat_shift)
            for stage in evaluation.stages
        ]
        self.stages: pd.DataFrame = pd.DataFrame(stages, columns=training.STAGE_COLUMNS)
        self.crib_sheet: pd.DataFrame = crib_sheet.rules_frame(evaluation.crib_sheet)
        self.habits: list[str] = evaluation.crib_sheet.sentences if evaluation.crib_sheet else []
        curve = [
            (point.games, point.opponent, *point.alone, *(point.opponent_alone or _NO_ESTIMATE))
            for point in evaluation.curve
        ]
        self.curve: pd.DataFrame = pd.DataFrame(curve, columns=training.CURVE_COLUMNS)
        self._keep_as_json(checkpoint=training.checkpoint(state, self._setup.strategies))

    def _saved_json(self) -> str:
        state = replace(self._evaluation.state, player=self._evaluation.player)
        return formats.as_json(self.to_dict() | {"player": training.player_data(state)})

    def to_frame(self) -> pd.DataFrame:
        rows: list[tuple[Any, ...]] = [
            *((name, None, *figure) for name, figure in self._keys_holding(Estimate).items()),
            *(("win_rate", f"seat {row.seat}", row.win_rate, row.low, row.high) for row in self.seats.itertuples()),
            *((f"{r.alone}_alone", r.opponent, r.win_rate, r.low, r.high) for r in self.matches.itertuples()),
            *(("gain", row.challenger, row.gain, row.low, row.high) for row in self.challengers.itertuples()),
            *crib_sheet.figures(self._evaluation.crib_sheet),
        ]
        frame = pd.DataFrame(rows, columns=["measure", "subject", "value", "low", "high"])
        return frame.assign(strategy=self.strategy, **page_parts.provenance(self._setup))

    def _about(self) -> str:
        who = join_words(self.against or ["itself"])
        return f"a player trained for {counted(self.games, 'game')} against {who}, seed {self.seed}"

    def _page(self) -> Page:
        evaluation = self._evaluation
        body: list[Paragraph | Grid] = [Paragraph(f"{_finding(evaluation)}.", "heading")]
        body += [*_practice(evaluation, self.stopped_by), *_strength(evaluation)]
        if evaluation.own:
            body += [Paragraph(_self_play_summary(evaluation.own)), _seats(evaluation.own)]
        body += crib_sheet.as_section(evaluation.crib_sheet)
        if self.stopped_by is None:  # only the file has it yet
            body.append(Paragraph(f"{_USAGE_HINT}."))
        else:
            body.append(Paragraph(f"{_USAGE_HINT} or, on the machine that trained it, its name:"))
            body.append(Paragraph(f"--strategy {self.strategy}", "code"))
        return page_parts.framed(self._setup, self._about(), self.warnings, body)

    def _draw(self) -> Figure:
        evaluation = self._evaluation
        figure = learning_curve(evaluation.curve, evaluation.stages, _fair_share(evaluation), _finding(evaluation))
        page_parts.caption(figure, self._setup, self._about(), "Fresh deals, seats rotated, with 95% intervals.")
        return figure


def _matches(evaluation: Evaluation) -> pd.DataFrame:
    rows = [
        (name, alone, match.games, *match.wins, match.unfinished.value, match.drawn.value)
        for name in evaluation.alone
        for alone, match in (("player", evaluation.alone[name]), ("opponent", evaluation.visited[name]))
    ]
    return pd.DataFrame(rows, columns=_MATCH_COLUMNS).drop(columns=[] if evaluation.ruleset.can_draw else "drawn")


def _finding(evaluation: Evaluation) -> str:
    if evaluation.seldom_won and (evaluation.against or not evaluation.is_weak):
        return "Most of its games have no winner, so they say little of its strength"
    if not evaluation.alone:
        return "Its strength is not yet measured"
    if (evidence := evaluation.evidence) is None:
        gains = join_words(f"{points(gain)} at a table of {name}" for name, gain in evaluation.gains.items())
        return f"The player is still weak: it gains {gains}" if evaluation.is_weak else f"The player gains {gains}"
    if evidence.is_beaten and (best := evidence.best_challenger):
        return f"The player is still weak: {best[0]} gains {points(Estimate(*best[1]))} at its table"
    if evidence.holds:
        return f"The player holds: it has stopped improving, and no challenger gains over {100 * MAX_GAIN:.0f} points"
    return f"The player {evidence.shortcoming}"


def _practice(evaluation: Evaluation, stopped_by: str | None) -> Page:
    """Return why training stopped, and what each doubling of practice changed."""
    origin = f"It started from the player {evaluation.state.origin}." if evaluation.state.origin else ""
    sentences = " ".join(filter(None, [origin, _STOPS.get(stopped_by or "")]))
    page: list[Paragraph | Grid] = [Paragraph(sentences)] if sentences else []
    if any(stage.improvement for stage in evaluation.stages):
        rows = [
            [
                f"{stage.games:,}",
                in_cell(stage.improvement, "points") if stage.improvement else "",
                in_cell(stage.seat_advantage, "points"),
                "" if stage.seat_shift is None else f"about {100 * stage.seat_shift:.0f}",
            ]
            for stage in evaluation.stages
        ]
        page += [Grid(["games of practice", "gain over half the practice", "seat advantage", "seat shift"], rows)]
        page += [Paragraph(_STAGE_TERMS)]
    return page


def _fair_share(evaluation: Evaluation) -> float:
    """Return an equal share of the wins when the player has every seat, as if every game were finished."""
    own, players = evaluation.own, evaluation.ruleset.rules.players
    return own.fair_share + own.unfinished_share.value / players if own else 1 / players


def _strength(evaluation: Evaluation) -> Page:
    page: list[Paragraph | Grid] = []
    if evaluation.alone:
        names = sorted(
            evaluation.alone, key=lambda name: (name not in evaluation.tables, -evaluation.visited[name].wins.value)
        )
        rows = [
            [name, *(with_interval(side[name].wins) for side in (evaluation.alone, evaluation.visited))]
            for name in names
        ]
        fair = percent(_fair_share(evaluation))
        if evaluation.own and evaluation.own.wins.shared:
            fair += " at a table of the player. It may differ at the others, since wins can be shared"
        page += [
            Grid(["opponent", "the player, alone against it", "it, alone against the player"], rows),
            Paragraph(
                f"Each figure is the win rate of one seat, against copies of the other strategy in all the rest, on "
                f"fresh deals with seats rotated. A fair share is {fair}.{_stalls(evaluation)}"
            ),
        ]
    if challengers := evaluation.practice.challengers:
        rows = [[name, f"{each.games:,}", in_cell(each.gain, "points")] for name, each in challengers.items()]
        page += [
            Grid(["challenger", "games against the player", "its gain"], rows),
            Paragraph(
                "A challenger trains to beat a table of the player. The copy starts as the player, and the outsider "
                "learns the game for itself. One that trained for longer might gain more."
            ),
        ]
    if page and evaluation.ruleset.rules.plays_for_place:
        page.append(Paragraph(_PLAYS_FOR_PLACE))
    return page


def _stalls(evaluation: Evaluation) -> str:
    names = [name for name in evaluation.alone if evaluation.stalls_with(name)]
    return f" Many games with {join_words(names)} are cut off unfinished, and nobody wins those." if names else ""


def _self_play_summary(own: Run) -> str:
    best, worst, gap = own.seat_gap
    no_gap = "too few are won to compare the seats" if own.seldom_won else "no seat is shown to have an advantage"
    seats = f"seat {best} wins more than seat {worst} by {points(gap)}" if own.seats_differ else no_gap
    drawn = f" Drawn: {with_interval(own.drawn_share)}." if own.drawn else ""
    return (
        f"With it in every seat, over {counted(own.games, 'game')}, {seats}. Turns: mean "
        f"{with_interval(own.mean_turns, '')}. Unfinished: {with_interval(own.unfinished_share)}.{drawn}"
    )


def _seats(own: Run) -> Grid:
    rates = page_parts.estimates(own.seats, "win_rate")
    return Grid(["who", "wins"], [[f"seat {seat}", with_interval(rate)] for seat, rate in enumerate(rates, 1)])


def _warnings(evaluation: Evaluation, stopped_by: StoppedBy | None) -> list[str]:
    warnings = []
    if stopped_by in (None, "interrupted"):
        warnings.append(f"Partial: this is the player so far, and it is measured on few games or none. {_RESUME_HINT}")
    elif evaluation.is_weak:
        warnings.append(f"The player is still weak, so do not judge the game by its play. {_RESUME_HINT}")
    elif evaluation.is_weak is None and not evaluation.seldom_won:
        warnings.append(f"The player is not shown to hold, so do not judge the game by its play. {_RESUME_HINT}")
    if evaluation.mostly_unfinished:
        warnings.append(
            "Most of its games are cut off unfinished, so there was little winning to learn from. Either these rules "
            "let players stall, or it has not yet learned to finish."
        )
    elif evaluation.seldom_won:
        warnings.append("Most of its games are drawn or unfinished, so there was little winning to learn from.")
    own = evaluation.own
    return warnings + (page_parts.often_tied(own.won_by_all, " among these players") if own else [])
