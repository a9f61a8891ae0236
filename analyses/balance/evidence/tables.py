"""A report's figures as pandas tables. Rates and points are fractions, and `low` and `high` bound 95% intervals.

`TABLES` has a function for each table, which yields one variant's rows. The report's result and `report_data.py` read
them through `rows`.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import pandas as pd

from bluffsim.analyses.balance import measures
from bluffsim.analyses.balance.candidate import Candidate, Section
from bluffsim.analyses.balance.case import Case
from bluffsim.analyses.balance.changes import uses
from bluffsim.analyses.balance.evidence.comparison import comparisons, shifts
from bluffsim.analyses.balance.perfect_play import PERFECT, PerfectPlay
from bluffsim.analyses.seat_figures import LAST, MEAN_PLACE, Scope, own_measures
from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.sim.util.text import join_words
from bluffsim.strategies.learned.evidence import Evidence
from bluffsim.strategies.learned.player import LEARNED, evidence_of, is_trusted

Row = dict[str, Any]
CaseRows = Iterator[tuple[Case, Row]]

_LENGTHS = ("unfinished", "drawn", "turns_", "minutes_", "idle_", "within_", "no_turn", "wait_")
_CHECK_MEASURES = ("seat_lead", "unfinished", "drawn", "minutes_median", "minutes_p90", "no_turn", "wait_minutes")
_ASPECT_MEASURES = {"fairness": "seat_lead", "completion": "unfinished", "length": "minutes_median"}
_DRAWS = ["drawn", "drawn_low", "drawn_high"]


def _columns(**estimates: Estimate | None) -> Row:
    """Return three columns for each estimate. A lone estimate's bounds are just `low` and `high`."""
    row: Row = {}
    for name, estimate in estimates.items():
        row |= _bounded(name, estimate, "" if len(estimates) == 1 else None)
    return row


def _bounded(name: str, estimate: Estimate | None, prefix: str | None = None) -> Row:
    prefix = f"{name}_" if prefix is None else prefix
    return dict(zip((name, f"{prefix}low", f"{prefix}high"), measures.estimate_cells(estimate), strict=True))


def mastery(case: Case) -> Row:
    """Return the evidence on a case's learned player. Of several, it is that of the first that does not hold."""
    bots = sorted(case.bots, key=lambda bot: (is_trusted(bot), evidence_of(bot) is None))
    evidence = evidence_of(bots[0]) or Evidence(rounds=0)
    name, gain = evidence.best_challenger or (None, None)
    row = {"challenger": name, **_bounded("challenger_gain", Estimate(*gain) if gain else None)}
    return row | {
        "shortcoming": None if case.is_trusted else evidence.shortcoming,
        "unsettled": evidence.seats_are_unsettled,
    }


def _verdict(case: Case) -> Row:
    seats = {"best_seat": case.best_seat, "worst_seat": case.worst_seat}
    return {"verdict": case.verdict, "games": case.run.games, **seats}


def _last_place(case: Case) -> Row:
    """Return the figures of a game that is played until one player is left, or nothing for any other."""
    if not case.run.judges_last:
        return {}
    return _columns(last_lead=case.last_lead, last_two=case.rates("use").get("last_two"))


def _columns_starting(case: Case, prefixes: tuple[str, ...]) -> Row:
    figures = measures.figures(case, draws=True)
    return _columns(**{name: figure for name, figure in figures.items() if name.startswith(prefixes)})


def _worths(case: Case | None, prefix: str = "") -> Row:
    return _columns(**{prefix + name: measures.worth(case, name) if case else None for name in measures.WORTHS})


def _scorecard(candidate: Candidate) -> CaseRows:
    for players, case in candidate.cases.items():
        row, level = _verdict(case) | _columns(**measures.figures(case, draws=True)), candidate.top_level(players)
        top = candidate.levels(players)[level] if level else None
        row |= {"top_level": level, "top_verdict": top.verdict if top else None} | _bounded(
            "top_seat_lead", top.lead if top else None
        )
        gain = mastery(top)["challenger_gain"] if isinstance(top, Case) else float("nan")
        row |= {"top_challenger_gain": gain} | mastery(case)
        if "bluffing" in row:
            row |= _worths(candidate.learned if case is candidate.focus else None, f"{LEARNED}_")
        yield case, row | _last_place(case)


def _seats(candidate: Candidate) -> CaseRows:
    for case in candidate.cases.values():
        for seat, chance in enumerate(measures.seat_chances(case), 1):
            row = {"seat": seat, **_columns(win_rate=chance), "games": case.run.games, "verdict": case.verdict}
            team = next((join_words(team) for team in case.run.teams if seat in team), None)
            yield case, row | ({"team": team} if team else {})


def _whose(case: Case) -> Iterator[tuple[Scope, Row]]:
    """Yield each seat, and each player if they differ, with the columns that name it."""
    for seat in range(case.players):
        yield Scope(seat=seat), {"seat": seat + 1, "strategy": None}
    for index, bot in enumerate(bots if len(bots := case.schedule.bots) > 1 else ()):
        yield Scope(index), {"seat": None, "strategy": bot.label}


def _with_levels(candidate: Candidate) -> list[Case]:
    """Return the cases that are reported on, and then the other levels of skill at the focus."""
    levels = candidate.played("skill", candidate.focus.players).values()
    return list(dict.fromkeys([*candidate.cases.values(), *levels]))


def _places(candidate: Candidate) -> CaseRows:
    for case in _with_levels(candidate):
        figures, about = case.run.figures, {"reported": case in candidate.cases.values(), "games": case.run.games}
        for scope, row in _whose(case) if figures.ranks_losers else ():
            places = {name: figures.estimate(name, scope) for name in (LAST, MEAN_PLACE)}
            yield case, row | _columns(**places) | about


def _own_measures(candidate: Candidate) -> CaseRows:
    for case in _with_levels(candidate):
        reported = {"reported": case in candidate.cases.values()}
        for key, name in own_measures(case.ruleset).items():
            for scope, row in [(Scope(), {"seat": None, "strategy": None}), *_whose(case)]:
                if (mean := case.run.figures.estimate(key, scope)) or scope == Scope():
                    yield case, {"measure": name} | row | _columns(mean=mean) | reported


def _choices(candidate: Candidate) -> CaseRows:
    if choices := candidate.choices:
        for name, times, per_turn, options in choices.decisions:
            yield choices.case, {"decision": name, "times": times, **_columns(per_turn=per_turn, options=options)}


def _options(candidate: Candidate) -> CaseRows:
    if choices := candidate.choices:
        for decision, label, offered, taken, rate, even_rate, verdict in choices.options:
            row = {"decision": decision, "option": label, "offered": offered, "taken": taken, **_columns(rate=rate)}
            yield choices.case, row | {"even_rate": even_rate, "verdict": verdict}


def _chances(candidate: Candidate) -> CaseRows:
    for case in candidate.cases.values():
        for strategy, chance in case.chances.items():
            yield case, {"strategy": strategy, **_columns(win_rate=chance), "games": case.run.games}


def _checks(candidate: Candidate) -> CaseRows:
    for check in candidate.checks:
        case, reported = check.case, candidate.cases[check.players]
        row = {"kind": check.kind, "check": check.label, "flips": check in candidate.flips(check.players)}
        row["trusted"] = check.is_trusted and (check.kind == "skill" or reported.is_trusted)
        if isinstance(case, PerfectPlay):
            row |= {"verdict": case.verdict, "games": 0, "best_seat": case.best_seat, "worst_seat": case.worst_seat}
            unplayed = dict.fromkeys(_CHECK_MEASURES)
            figures = unplayed | {"seat_lead": case.lead, "best_win_rate": case.best_chance}
            yield reported, row | _columns(**figures) | {"strategies": PERFECT}
        else:
            figures = {name: measures.MEASURES[name].of(case) for name in _CHECK_MEASURES}
            row |= {"teams": ", and ".join(map(join_words, case.run.teams))} if case.run.teams else {}
            figures["best_win_rate"] = max(measures.seat_chances(case))
            yield case, row | _verdict(case) | _columns(**figures) | _last_place(case) | mastery(case)


def _mastery(candidate: Candidate) -> CaseRows:
    for (level, _), case in candidate.played("skill").items():
        if level == LEARNED:
            yield case, {"holds": case.is_trusted} | mastery(case)


def _seat_advantages(candidate: Candidate) -> CaseRows:
    for advantage in candidate.seat_advantages:
        case = advantage.case
        seats = {"reported": case is candidate.focus, "best_seat": case.best_seat, "worst_seat": case.worst_seat}
        for source in advantage.sources():
            figures = _columns(
                best=source.best, worst=source.worst, gap=source.gap, share=source.games, seat_lead=source.lead
            )
            yield case, seats | {"kind": source.kind, "what": source.what, "turns": source.turns} | figures


def _length(candidate: Candidate) -> CaseRows:
    for case in candidate.cases.values():
        chosen = _bounded("within_chosen_time", case.share_within(case.within)) if case.within else {}
        yield case, {"pace": case.pace, **_columns_starting(case, _LENGTHS), **chosen}


def _skill(candidate: Candidate) -> CaseRows:
    """Yield a row for each pair of levels. Each level's win rate is in a column of its name."""
    for case in candidate.cases.values():
        for name, (table, player) in case.skill_pairs.items():
            swap, levels = case.swap(name), {"table_level": table.label, "player_level": player.label}
            figures = _columns(**{table.label: swap.before, player.label: swap.after}, gain=swap.gain)
            basis = {"strategies": "; ".join(levels.values()), "trusted": True}  # a weak player's gain is still real
            yield case, {"games": swap.games, **figures, **levels, **basis}


def _bluffing(candidate: Candidate) -> CaseRows:
    for case in _with_levels(candidate) if "bluffing" in measures.measures_of(candidate.focus.ruleset) else ():
        level = next((level for (level, _), each in candidate.played("skill").items() if each is case), None)
        yield case, {"games": case.swap("lying").games, **_worths(case), "adapted": bool(case.adapted), "level": level}


def _comebacks(candidate: Candidate) -> CaseRows:
    for case in candidate.cases.values() if "comebacks" in measures.measures_of(candidate.focus.ruleset) else ():
        row = _columns(lead_changes=case.lead_changes, comebacks=case.comebacks, **case.rates("end"))
        yield case, row | {"comebacks_by_chance": case.comebacks_by_chance}


def _changes(candidate: Candidate) -> CaseRows:
    if change := candidate.change:
        row = {"against": candidate.against, "games": change.games, "untested": change.untested}
        row["trusted"] = change.before.is_trusted and change.after.is_trusted
        yield change.after, row | _columns(games_altered=change.differing, **shifts(change))


def _comparison(section: Section, candidate: Candidate) -> CaseRows:
    for each in comparisons(section, candidate):
        row = {"against": candidate.against, "aspect": each.aspect, "level": each.level, "mark": each.mark}
        row["measure"] = _ASPECT_MEASURES.get(each.aspect, each.aspect)
        row |= _columns(before=each.before, after=each.after, change=each.change)
        # A player that does not hold gives no figure here.
        yield candidate.focus, row | {"trusted": True} | ({"strategies": each.level} if each.level else {})


def _uses(candidate: Candidate) -> CaseRows:
    for case in candidate.cases.values():
        for use in candidate.uses if case is candidate.focus else uses(case):
            yield case, {"setting": use.setting, "what": use.label, "untested": use.untested, **_columns(rate=use.rate)}


def _dominance(candidate: Candidate) -> CaseRows:
    if dominance := candidate.dominance:
        best, answer = dominance.best, dominance.answer
        names = {"against": best.setup.strategies[0].label, "best": best.exploiter, "answer": answer.exploiter}
        gains = _columns(best_gain=best.gain, answer_gain=answer.gain)
        yield candidate.focus, {"verdict": dominance.verdict, **gains, **names}


def _example(candidate: Candidate) -> CaseRows:
    if game := candidate.example:
        parts = {"shared": game.shared, "before": game.before or (), "after": game.after}
        for part, lines in parts.items():
            for line in lines:
                row = {"against": candidate.against, "game_number": game.number, "part": part}
                yield candidate.focus, row | {"turn": line.turn, "text": line.text}


def _faults(candidate: Candidate) -> CaseRows:
    if found := candidate.suggestions:
        case, measure, estimate, limit = found.fault or (candidate.focus, None, None, float("nan"))
        row = {"fault": measure, **_columns(value=estimate), "limit": limit, "outcome": found.outcome}
        yield case, row | {"tried": found.tried, "unlearned": found.unlearned, "failed": "; ".join(found.failed)}


def _suggestions(candidate: Candidate) -> CaseRows:
    for rank, best in enumerate(candidate.suggestions.best if candidate.suggestions else (), 1):
        for effect in best.effects:
            row = {"rank": rank, "change": best.change, "rule": best.rule, "cures": best.cures}
            row |= {"measure": effect.measure, "is_fault": effect is best.effects[0], "effect": effect.verdict}
            figures = _columns(before=effect.before, after=effect.after, difference=effect.difference)
            yield effect.case, row | figures | {"games": effect.case.run.games}


TABLES: dict[str, Callable[[Candidate], CaseRows]] = {
    "scorecard": _scorecard,
    "seats": _seats,
    "chances": _chances,
    "checks": _checks,
    "edges": _seat_advantages,
    "length": _length,
    "skill": _skill,
    "bluffing": _bluffing,
    "drama": _comebacks,  # the name that saved results have
    "changes": _changes,
    "uses": _uses,
    "dominance": _dominance,
    "places": _places,
    "choices": _choices,
    "options": _options,
    "measures": _own_measures,
    "mastery": _mastery,
    "example": _example,
    "faults": _faults,
    "suggestions": _suggestions,
}
NAMES = [*TABLES, "comparison"]  # that one needs the first variant too


def rows(section: Section, name: str) -> list[Row]:
    """Return the rows of one table. Each says what it rests on, since a CSV file is read without its page."""
    table, rows_of = [], TABLES[name] if name in TABLES else partial(_comparison, section)
    for candidate in section.candidates:
        for case, row in rows_of(candidate):
            seated = (bot.argument if bot.person else bot.label for bot in case.bots)
            basis = {"strategies": row.pop("strategies", "; ".join(seated)), "seed": case.seed}
            basis["trusted"] = row.pop("trusted", case.is_trusted)
            basis["assumptions"] = " ".join(case.ruleset.rules.assumptions())
            table.append({"game": section.title, "variant": candidate.name, "players": case.players} | row | basis)
    return table


def frame(section: Section, rows: list[Row]) -> pd.DataFrame:
    table = pd.DataFrame(rows).drop(columns=[] if section.can_draw else _DRAWS, errors="ignore")
    table = table.astype({"seat": "Int64"}) if "seat" in table and table.seat.hasnans else table
    return table.assign(partial=True) if section.partial and rows else table
