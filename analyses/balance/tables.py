"""A report's figures as pandas tables. Rates and points are fractions, and `low` and `high` bound 95% intervals."""

from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd

from bluffsim.analyses.balance import measures
from bluffsim.analyses.balance.case import LADDER, Case
from bluffsim.analyses.balance.changes import uses
from bluffsim.analyses.balance.plan import Candidate, Section
from bluffsim.analyses.stats.intervals import Estimate

Row = dict[str, Any]
Rows = Iterator[tuple[Case, Row]]

_LENGTHS = ("unfinished", "drawn", "turns_", "minutes_", "idle_", "within_")
_DRAWS = ["drawn", "drawn_low", "drawn_high"]


def _columns(**estimates: Estimate | None) -> Row:
    row: Row = {}
    for name, estimate in estimates.items():
        keys = (name, "low", "high") if len(estimates) == 1 else (name, f"{name}_low", f"{name}_high")
        row |= zip(keys, measures.parts(estimate), strict=True)
    return row


def _verdict(case: Case) -> Row:
    return {
        "verdict": case.verdict,
        "games": case.run.games,
        "best_seat": case.best_seat,
        "worst_seat": case.worst_seat,
    }


def _some(case: Case, starts: tuple[str, ...]) -> Row:
    figures = measures.figures(case, draws=True)
    return _columns(**{name: figure for name, figure in figures.items() if name.startswith(starts)})


def _scorecard(candidate: Candidate) -> Rows:
    for case in candidate.cases.values():
        yield case, _verdict(case) | _columns(**measures.figures(case, draws=True))


def _seats(candidate: Candidate) -> Rows:
    for case in candidate.cases.values():
        for seat, chance in enumerate(measures.seat_chances(case), 1):
            yield case, {"seat": seat, **_columns(win_rate=chance), "games": case.run.games, "verdict": case.verdict}


def _chances(candidate: Candidate) -> Rows:
    for case in candidate.cases.values():
        for strategy, chance in case.chances.items():
            yield case, {"strategy": strategy, **_columns(win_rate=chance), "games": case.run.games}


def _checks(candidate: Candidate) -> Rows:
    for check in candidate.checks:
        row = {"kind": check.kind, "check": check.label, "flips": check in candidate.flips, **_verdict(check.case)}
        run = check.case.run
        yield (
            check.case,
            row | _columns(seat_lead=check.case.lead, unfinished=run.unfinished_share, drawn=run.drawn_share),
        )


def _length(candidate: Candidate) -> Rows:
    for case in candidate.cases.values():
        yield case, {"pace": case.pace, **_some(case, _LENGTHS)}


def _skill(candidate: Candidate) -> Rows:
    for case in candidate.cases.values():
        swap = case.swap("skill")
        yield case, {"games": swap.games, **_columns(casual=swap.before, expert=swap.after, gain=swap.gain)}


def _bluffing(candidate: Candidate) -> Rows:
    for case in dict.fromkeys([*candidate.cases.values(), *candidate.levels]):
        worths = {name: measures.worth(case, name) for name in measures.WORTHS}
        yield case, {"games": case.swap("lying").games, **_columns(**worths)}


def _drama(candidate: Candidate) -> Rows:
    for case in candidate.cases.values():
        yield case, _columns(lead_changes=case.lead_changes, comebacks=case.comebacks, **case.rates("end"))


def _changes(candidate: Candidate) -> Rows:
    if change := candidate.change:
        row = {"against": change.before.ruleset.name, "games": change.games, "untested": change.untested}
        seats = {f"seat_{seat}": shift for seat, shift in enumerate(change.seats, 1)}
        figures = {"seat_lead": change.lead, "turns_mean": change.turns, "unfinished": change.unfinished}
        yield change.after, row | _columns(games_altered=change.differing, **figures, drawn=change.drawn, **seats)


def _uses(candidate: Candidate) -> Rows:
    for case in candidate.cases.values():
        for use in candidate.uses if case is candidate.focus else uses(case):
            yield case, {"setting": use.setting, "what": use.label, "untested": use.untested, **_columns(rate=use.rate)}


def _dominance(candidate: Candidate) -> Rows:
    if found := candidate.dominance:
        best, answer = found.best, found.answer
        names = {"against": best.setup.strategies[0].label, "best": best.exploiter, "answer": answer.exploiter}
        gains = _columns(best_gain=best.gain, answer_gain=answer.gain)
        yield candidate.focus, {"verdict": found.verdict, **gains, **names}


TABLES: dict[str, Callable[[Candidate], Rows]] = {
    "scorecard": _scorecard,
    "seats": _seats,
    "chances": _chances,
    "checks": _checks,
    "length": _length,
    "skill": _skill,
    "bluffing": _bluffing,
    "drama": _drama,
    "changes": _changes,
    "uses": _uses,
    "dominance": _dominance,
}


def table(section: Section, name: str) -> pd.DataFrame:
    """Each row says what it rests on, for a CSV travels without its page."""
    rows = [
        {"game": section.game.title, "variant": candidate.name, "players": case.players}
        | row
        | {
            "strategies": "; ".join((LADDER[0], LADDER[-1]) if name == "skill" else (bot.label for bot in case.bots)),
            "seed": case.seed,
            "assumptions": " ".join(case.ruleset.rules.assumptions()),
        }
        for candidate in section.candidates
        for case, row in TABLES[name](candidate)
    ]
    frame = pd.DataFrame(rows).drop(columns=[] if section.can_draw else _DRAWS, errors="ignore")
    return frame.assign(partial=True) if section.partial and rows else frame
