"""A row for each decision, to study in pandas."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import is_dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bluffsim.analyses.scheduling.game_rows import MAX_DECISION_ROWS, game_rows, outcomes_in
from bluffsim.analyses.scheduling.schedule import Schedule
from bluffsim.sim.engine.batch.block import DECISIONS, DRAWN
from bluffsim.sim.engine.decision_log import DecisionLog, LogField, Words
from bluffsim.sim.engine.jobs.runner import Progress
from bluffsim.sim.engine.views import view_encoder
from bluffsim.sim.util.text import counted

_TURNS_AT_ONCE, _GAMES_AT_ONCE_IN_PYTHON = 50_000, 16  # bounds the words in memory, and the wait for a sign of life

Flags = NDArray[np.bool_]


def decision_rows(
    schedule: Schedule,
    games: int,
    warn: Callable[[str], None],
    played: pd.DataFrame | None = None,
    first_deal: int = 0,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """What was seen, chosen and true at each decision of the first games, which are played again by the same code.

    A game that does not end as in `played`, the run's rows, is left out with a warning. Without those, compiled games
    are checked against the engine alone. It stops after the game that takes it past `MAX_DECISION_ROWS`.
    """
    deals, progress = range(first_deal, first_deal + -(-games // schedule.games_per_unit)), progress or Progress()
    if played is None and not schedule.matches[0].in_python:
        played = game_rows(schedule, deals)
    played = None if played is None else played[played["deal"].between(deals.start + 1, deals.stop)]
    real = {} if played is None else outcomes_in(played, schedule.ruleset)
    log, frames, unlike, room = DecisionLog(schedule.matches[0]), [], [], MAX_DECISION_ROWS
    for units in _batches(schedule, deals, played):
        taken, kept = _take(log, schedule, units, progress)[:games], []
        for deal, seating, ending, words in taken:
            if real.get((deal + 1, seating + 1), ending) != ending:
                unlike.append(deal + 1)
            elif room >= 0:
                kept.append((deal, seating, ending[0] - 1, words))
                room -= len(words)
        frames += [_frame(log, schedule, kept)] if kept else []
        games -= len(taken)
        progress.advance(len(taken))
        if room < 0:
            break
    if unlike:
        warn(
            f"The rows of decisions leave out {counted(len(unlike), 'game')} that went otherwise when played again, "
            f"starting with deal {unlike[0]}."
        )
    return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame(columns=["deal", "seating", "turn", "seat"])


def _batches(schedule: Schedule, deals: range, played: pd.DataFrame | None) -> Iterator[range]:
    turns = {} if played is None else played.groupby("deal")["turns"].sum().to_dict()
    least = _TURNS_AT_ONCE * schedule.games_per_unit // _GAMES_AT_ONCE_IN_PYTHON if schedule.matches[0].in_python else 0
    start, total = deals.start, 0
    for deal in deals:
        total += max(turns.get(deal + 1, 0), least)
        if total >= _TURNS_AT_ONCE or deal == deals[-1]:
            yield range(start, deal + 1)
            start, total = deal + 1, 0


def _take(log: DecisionLog, schedule: Schedule, units: range, progress: Progress) -> list[tuple[int, int, Any, Words]]:
    """Each game in order: its deal and seating, its `outcome`, and its rows."""
    games = []
    for seating, match in enumerate(schedule.matches):
        if deals := schedule.deals(seating, units):
            words, rows = log.record(
                match, schedule.seed, deals, lambda: progress.compiling(schedule.ruleset.game.title)
            )
            words = words[np.argsort(words[:, view_encoder.GAME], kind="stable")]
            by_game = np.split(words, np.searchsorted(words[:, view_encoder.GAME], range(1, len(deals))))
            endings = np.vstack([rows.winner + 1, rows.turns, *rows.counts.values()]).T.tolist()
            games += [(deal, seating, ending, own) for deal, ending, own in zip(deals, endings, by_game, strict=True)]
    return sorted(games, key=lambda game: game[:2])


def _frame(log: DecisionLog, schedule: Schedule, games: Sequence[tuple[int, int, int, Words]]) -> pd.DataFrame:
    """Of each game's deal, seating, winner and rows."""
    words, decisions = _transposed([game[3] for game in games]), log.kernels.decisions
    game = np.repeat(np.arange(len(games)), [len(game[3]) for game in games])
    deal, seating, winner = np.array([game[:3] for game in games]).T[:, game]
    seat, decision = np.divmod(words[view_encoder.ASKED], DECISIONS)
    seen = {fact.name: _column(fact, words) for fact in log.seen}
    codes, distinct = _distinct(np.vstack([decision, words[log.answer]]))
    answers = [(decisions[index], log.answer_in(index, its_words)) for index, *its_words in distinct]
    columns = {
        **{"deal": _numbers(deal + 1), "seating": _numbers(seating + 1), "turn": seen.pop("turn")},
        "seat": _numbers(seat + 1),
        "strategy": _texts([bot.label for bot in schedule.bots], np.array(schedule.seatings)[seating, seat]),
        "decision": _texts([each.name for each in decisions], decision),
        **seen,
        "chose": _texts([asked.describe(answer) for asked, answer in answers], codes),
        "chose_yes": _flags(words[log.answer][0] != 0, np.array([it.returns is bool for it in decisions])[decision]),
    }
    for part, found in _parts([answer for _, answer in answers]).items():
        columns[f"chose_{part}"] = pd.array(found).take(codes)
    for fact in log.true:
        applies = np.array([fact.field in (*each.hides, *each.reveals) for each in decisions])[decision]
        columns[f"true_{fact.name}"] = _column(fact, words, applies)
    calls = np.array([asked.is_call(answer) for asked, answer in answers])[codes]
    caller = _callers(game, columns["turn"].to_numpy(np.int64), seat, calls)
    columns |= {
        "won": _flags(seat == winner),
        **({"drawn": _flags(winner == DRAWN)} if schedule.ruleset.can_draw else {}),
    }
    return pd.DataFrame(columns | {"called": _flags(caller > 0), "caller": _numbers(caller, caller > 0)}, copy=False)


def _transposed(games: Sequence[Words]) -> Words:
    """A game at a time, which fits the processor's cache."""
    words = np.empty((games[0].shape[1], sum(map(len, games))), np.int64)
    return np.concatenate([rows.T for rows in games], axis=1, out=words)


def _callers(game: Words, turn: Words, seat: Words, calls: Flags) -> Words:
    """For each row, the first seat to call in its turn, from 1; or 0."""
    turns = np.cumsum((np.diff(game, prepend=-1) != 0) | (np.diff(turn, prepend=-1) != 0))
    called, first = np.unique(turns[calls], return_index=True)
    callers = np.zeros(turns[-1] + 1, np.int64)
    callers[called] = seat[calls][first] + 1
    return np.take(callers, turns)


def _parts(answers: Sequence[Any]) -> dict[str, list[Any]]:
    """The fields of those that have no text of their own, such as a play. Numbers stay numbers."""
    parts = [vars(it) if is_dataclass(it) and "__str__" not in vars(type(it)) else {} for it in answers]
    names = dict.fromkeys(name for each in parts for name in each)
    return {name: [str(it) if is_dataclass(it := each.get(name)) else it for each in parts] for name in names}


def _column(fact: LogField, words: Words, applies: Flags | None = None) -> Any:
    own = words[fact.words]
    if fact.kind is float:
        return pd.array(own[0] / view_encoder.LUCK_STEPS, "Float64")
    if fact.kind in (int, bool):
        return _numbers(own[0].copy(), applies) if fact.kind is int else _flags(own[0] != 0, applies)
    codes, distinct = _distinct(own)
    return _texts([*map(fact.text, distinct)], codes if applies is None else np.where(applies, codes, -1))


def _distinct(words: Words) -> tuple[Words, Iterator[tuple[int, ...]]]:
    """A code for each row's words, and the words that each code stands for."""
    codes = pd.factorize(words[0])[0]
    for word in words[1:]:
        more, values = pd.factorize(word)
        codes = pd.factorize(codes * len(values) + more)[0]
    examples = np.zeros(codes.max() + 1, np.int64)
    examples[codes] = np.arange(len(codes))
    return codes, zip(*words[:, examples].tolist(), strict=True)


def _numbers(numbers: Words, applies: Flags | None = None) -> Any:
    return pd.arrays.IntegerArray(numbers, np.zeros(len(numbers), bool) if applies is None else ~applies)


def _flags(flags: Flags, applies: Flags | None = None) -> Any:
    return pd.arrays.BooleanArray(flags, np.zeros(len(flags), bool) if applies is None else ~applies)


def _texts(texts: list[str], codes: Words) -> Any:
    """-1 is for none."""
    return pd.array(texts, "string").take(codes, allow_fill=True)
