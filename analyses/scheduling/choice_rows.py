"""Makes the decision rows of a game file, whose columns are its own facts. `decision_rows.py` calls it."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from bluffsim.analyses.scheduling.schedule import Schedule
from bluffsim.sim.engine.batch.block import DRAWN
from bluffsim.sim.engine.batch.rows import GameRows
from bluffsim.sim.engine.choices.question import ChoiceQuestion
from bluffsim.sim.engine.match import Match
from bluffsim.sim.engine.rollout_modes import LogMode

Records = list[dict[str, Any]]

_FIRST = ["deal", "seating", "turn", "seat", "strategy", "decision"]
_LAST = ["options", "chose", "chose_number", "won", "place", "drawn"]


def record_choices(match: Match, seed: int, deals: range) -> tuple[list[Records], GameRows]:
    """Play some deals as plain Python, and return each game's decisions, and the games' outcomes."""
    rollout: Any = match.start(seed, deals, LogMode())
    games: list[Records] = [[] for _ in deals]

    def record(event: object) -> None:
        if isinstance(event, ChoiceQuestion):
            games[rollout.block.dealt].append(_record_of(event))

    rollout.on_event = record
    rows = rollout.finish()
    for records, places, winner in zip(games, rows.places.T.tolist(), rows.winner.tolist(), strict=True):
        for each in records:
            place = places[each["seat"] - 1]
            each |= {"won": place == 1, "place": place or None, "drawn": winner == DRAWN}
    return games, rows


def _record_of(question: ChoiceQuestion) -> dict[str, Any]:
    facts = {f"fact_{name}": cell for name, cell in question.fact_cells.items()}
    return {"turn": question.turn, "seat": question.seat + 1, "decision": question.name} | facts | question.answer_cells


def choice_frame(schedule: Schedule, games: Sequence[tuple[int, int, int, Records]]) -> pd.DataFrame:
    """Return the rows of some games, given each one's deal, seating, winner and decisions."""
    rows = []
    for deal, seating, _, records in games:
        labels = [schedule.bots[bot].label for bot in schedule.seatings[seating]]
        rows += [{"deal": deal + 1, "seating": seating + 1, "strategy": labels[it["seat"] - 1]} | it for it in records]
    return pd.DataFrame(rows, dtype=object)


def with_typed_columns(frame: pd.DataFrame) -> pd.DataFrame:
    """Order the columns of the whole table, and give each one type. A fact that has several types becomes text."""
    facts = [name for name in frame if name not in _FIRST + _LAST]
    frame = frame.reindex(columns=[*_FIRST, *facts, *_LAST]).convert_dtypes()
    return frame.astype(dict.fromkeys(frame.columns[frame.dtypes == "O"], "string") | {"place": "Int64"})
