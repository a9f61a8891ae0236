"""Makes the table with a row for each decision, which `run` and `compare` give for `decisions=`.

The engine logs each decision as 64-bit words, and this decodes them a column at a time. A game file's rows come
from `choice_rows.py`.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import is_dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bluffsim.analyses.scheduling.choice_rows import choice_frame, record_choices, with_typed_columns
from bluffsim.analyses.scheduling.game_rows import MAX_DECISION_ROWS, game_rows, outcomes_in
from bluffsim.analyses.scheduling.schedule import Schedule
from bluffsim.sim.engine.batch.block import DECISIONS, DRAWN
from bluffsim.sim.engine.batch.game_kernels import Decision
from bluffsim.sim.engine.batch.rows import GameRows
from bluffsim.sim.engine.choices.question import ChoiceQuestion
from bluffsim.sim.engine.decision_log import DecisionLog, LogField, Words
from bluffsim.sim.engine.jobs.runner import Progress
from bluffsim.sim.engine.match import Match
from bluffsim.sim.engine.views import view_encoder
from bluffsim.sim.util.text import counted

_CHOICE = Decision("choice", "", returns=object)  # stands for any choice of a rule file
_TURNS_AT_ONCE, _GAMES_AT_ONCE_IN_PYTHON = 50_000, 16  # these bound the memory, and the wait for progress

Flags = NDArray[np.bool_]
Recorder = Callable[[Match, int, range], tuple[Sequence[Any], GameRows]]  # returns each game's decisions, and the rows


def decision_rows(
    schedule: Schedule,
    games: int,
    warn: Callable[[str], None],
    played: pd.DataFrame | None = None,
    first_deal: int = 0,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Play the first games again, and return a row for each decision: what was seen, what chosen, and what was true.

    A game that does not end as in `played`, the run's rows, is left out with a warning. Without those, compiled games
    are checked against the engine alone. It stops after the game that takes it past `MAX_DECISION_ROWS`.
    """
    deals, progress = range(first_deal, first_deal + -(-games // schedule.games_per_unit)), progress or Progress()
    if played is None and not schedule.matches[0].in_python:
        played = game_rows(schedule, deals)
    played = None if played is None else played[played["deal"].between(deals.start + 1, deals.stop)]
    expected = {} if played is None else outcomes_in(played, schedule.ruleset)
    log = None if schedule.ruleset.game.is_file else DecisionLog(schedule.matches[0])
    record: Recorder = partial(_record, log, progress) if log else record_choices
    frames, mismatched, rows_left = [], [], MAX_DECISION_ROWS
    for units in _batches(schedule, deals, played):
        logged, kept, winners = _logged_games(record, schedule, units)[:games], [], []
        for deal, seating, ending, words, won in logged:
            if expected.get((deal + 1, seating + 1), ending) != ending:
                mismatched.append(deal + 1)
            elif rows_left >= 0:
                kept.append((deal, seating, ending[0] - 1, words))
                winners.append(won)
                rows_left -= len(words)
        if kept:
            frames.append(_frame(log, schedule, kept, np.array(winners)) if log else choice_frame(schedule, kept))
        games -= len(logged)
        progress.advance(len(logged))
        if rows_left < 0:
            break
    if mismatched:
        warn(
            f"The rows of decisions leave out {counted(len(mismatched), 'game')} that went otherwise when played "
            f"again, starting with deal {mismatched[0]}."
        )
    if not frames:
        return pd.DataFrame(columns=["deal", "seating", "turn", "seat"])
    table = pd.concat(frames, ignore_index=True)
    return table if log else with_typed_columns(table)


def _batches(schedule: Schedule, deals: range, played: pd.DataFrame | None) -> Iterator[range]:
    """Split the deals into ranges of about `_TURNS_AT_ONCE` turns."""
    turns = {} if played is None else played.groupby("deal")["turns"].sum().to_dict()
    min_turns = (
        _TURNS_AT_ONCE * schedule.games_per_unit // _GAMES_AT_ONCE_IN_PYTHON if schedule.matches[0].in_python else 0
    )
    start, total = deals.start, 0
    for deal in deals:
        total += max(turns.get(deal + 1, 0), min_turns)
        if total >= _TURNS_AT_ONCE or deal == deals[-1]:
            yield range(start, deal + 1)
            start, total = deal + 1, 0


def _record(
    log: DecisionLog, progress: Progress, match: Match, seed: int, deals: range
) -> tuple[list[Words], GameRows]:
    words, rows = log.record(match, seed, deals, lambda: progress.compiling(match.ruleset.game.title))
    words = words[np.argsort(words[:, view_encoder.GAME], kind="stable")]
    return np.split(words, np.searchsorted(words[:, view_encoder.GAME], range(1, len(deals)))), rows


def _logged_games(record: Recorder, schedule: Schedule, units: range) -> list[tuple[Any, ...]]:
    """Play some deals, and return each game in order: its deal, seating, `outcome`, decisions and who won."""
    games = []
    for seating, match in enumerate(schedule.matches):
        if deals := schedule.deals(seating, units):
            by_game, rows = record(match, schedule.seed, deals)
            endings = np.vstack([rows.winner + 1, rows.turns, *rows.counts.values()]).T.tolist()
            won = rows.won(len(match.bots)).T
            games += [(deal, seating, *game) for deal, *game in zip(deals, endings, by_game, won, strict=True)]
    return sorted(games, key=lambda game: game[:2])


def _frame(
    log: DecisionLog, schedule: Schedule, games: Sequence[tuple[int, int, int, Words]], won: np.ndarray
) -> pd.DataFrame:
    """Return the rows of some games, given each one's deal, seating, winner and logged words, and who won each."""
    words, decisions = _transposed([game[3] for game in games]), [*log.kernels.decisions, _CHOICE]
    game = np.repeat(np.arange(len(games)), [len(game[3]) for game in games])
    deal, seating, winner = np.array([game[:3] for game in games]).T[:, game]
    seat, decision = np.divmod(words[view_encoder.ASKED], DECISIONS)
    seen = {log_field.name: _column(log_field, words) for log_field in log.seen}
    codes, distinct = _distinct(np.vstack([decision, words[log.answer]]))
    answers = [
        (decisions[index], None if decisions[index] is _CHOICE else log.answer_in(index, its_words))
        for index, *its_words in distinct
    ]
    columns = {
        **{"deal": _integers(deal + 1), "seating": _integers(seating + 1), "turn": seen.pop("turn")},
        "seat": _integers(seat + 1),
        "strategy": _texts([bot.label for bot in schedule.bots], np.array(schedule.seatings)[seating, seat]),
        "decision": _texts([kind.name for kind in decisions], decision),
        **seen,
        "chose": _texts([asked.describe(answer) for asked, answer in answers], codes),
        "chose_yes": _flags(
            words[log.answer][0] != 0, np.array([kind.returns is bool for kind in decisions])[decision]
        ),
    }
    for name, values in _answer_fields([answer for _, answer in answers]).items():
        columns[f"chose_{name}"] = pd.array(values).take(codes)
    for log_field in log.true:
        applies = np.array([log_field.field in (*kind.hides, *kind.reveals) for kind in decisions])[decision]
        columns[f"true_{log_field.name}"] = _column(log_field, words, applies)
    calls = np.array([asked.is_call(answer) for asked, answer in answers])[codes]
    caller = _callers(game, columns["turn"].to_numpy(np.int64), seat, calls)
    columns |= {
        "won": _flags(won[game, seat]),
        **({"drawn": _flags(winner == DRAWN)} if schedule.ruleset.can_draw else {}),
    }
    frame = pd.DataFrame(columns | {"called": _flags(caller > 0), "caller": _integers(caller, caller > 0)}, copy=False)
    rows = np.flatnonzero(decision == len(log.kernels.decisions)).tolist()
    return _with_choices(frame, {row: log.choices.pop(words[log.answer.start, row]) for row in rows}) if rows else frame


def _with_choices(frame: pd.DataFrame, questions: dict[int, ChoiceQuestion]) -> pd.DataFrame:
    """Fill in the rows of rule files' choices, which are given by row. Their facts become further columns."""
    records = []
    for question in questions.values():
        option = question.numbers[question.place or 0]
        facts = {f"fact_{name}": cell for name, cell in question.fact_cells.items()}
        is_yes = option if isinstance(option, bool) else None
        records.append({"decision": question.name, "chose_yes": is_yes, **question.answer_cells, **facts})
    choices = pd.DataFrame(records, list(questions), dtype=object).convert_dtypes().astype({"chose_yes": "boolean"})
    choices = choices.astype(dict.fromkeys(choices.columns[choices.dtypes == "O"], "string"))  # of several types
    shared = ["decision", "chose", "chose_yes"]
    frame.loc[choices.index, shared] = choices[shared]
    return frame.join(choices.drop(columns=shared))


def _transposed(games: Sequence[Words]) -> Words:
    """Return the games' words with a column for each decision. A game at a time fits the processor's cache."""
    words = np.empty((games[0].shape[1], sum(map(len, games))), np.int64)
    return np.concatenate([rows.T for rows in games], axis=1, out=words)


def _callers(game: Words, turn: Words, seat: Words, calls: Flags) -> Words:
    """Return, for each row, the first seat to call in its turn, counted from 1, or 0 if none did."""
    turns = np.cumsum((np.diff(game, prepend=-1) != 0) | (np.diff(turn, prepend=-1) != 0))
    called, first = np.unique(turns[calls], return_index=True)
    callers = np.zeros(turns[-1] + 1, np.int64)
    callers[called] = seat[calls][first] + 1
    return np.take(callers, turns)


def _answer_fields(answers: Sequence[Any]) -> dict[str, list[Any]]:
    """Return a column for each field of the answers that have no text form, such as a play. Numbers stay numbers."""
    records = [vars(it) if is_dataclass(it) and "__str__" not in vars(type(it)) else {} for it in answers]
    names = dict.fromkeys(name for record in records for name in record)
    return {name: [str(it) if is_dataclass(it := record.get(name)) else it for record in records] for name in names}


def _column(log_field: LogField, words: Words, applies: Flags | None = None) -> Any:
    """Decode one log field into a pandas array, which is missing wherever `applies` is false."""
    field_words = words[log_field.words]
    if log_field.kind is float:
        return pd.array(field_words[0] / view_encoder.LUCK_STEPS, "Float64")
    if log_field.kind in (int, bool):
        return (
            _integers(field_words[0].copy(), applies) if log_field.kind is int else _flags(field_words[0] != 0, applies)
        )
    codes, distinct = _distinct(field_words)
    return _texts([*map(log_field.text, distinct)], codes if applies is None else np.where(applies, codes, -1))


def _distinct(words: Words) -> tuple[Words, Iterator[tuple[int, ...]]]:
    """Return a code for each column of `words`, and the words that each code stands for."""
    codes = pd.factorize(words[0])[0]
    for word in words[1:]:
        more, values = pd.factorize(word)
        codes = pd.factorize(codes * len(values) + more)[0]
    examples = np.zeros(codes.max() + 1, np.int64)
    examples[codes] = np.arange(len(codes))
    return codes, zip(*words[:, examples].tolist(), strict=True)


def _integers(numbers: Words, applies: Flags | None = None) -> Any:
    return pd.arrays.IntegerArray(numbers, np.zeros(len(numbers), bool) if applies is None else ~applies)


def _flags(flags: Flags, applies: Flags | None = None) -> Any:
    return pd.arrays.BooleanArray(flags, np.zeros(len(flags), bool) if applies is None else ~applies)


def _texts(texts: list[str], codes: Words) -> Any:
    """Return the text of each code, where -1 is a missing value."""
    return pd.array(texts, "string").take(codes, allow_fill=True)
