"""Defines `GameRows`, which `Match.play` returns. It is all that the analyses learn about the games."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

Column = NDArray[np.int32]

MEASURE_SCALE = 10**6  # a measure is summed in millionths, so that chunks of games add up exactly


@dataclass(frozen=True)
class GameRows:
    """The outcomes of some games, as columns. Seats count from 0. A winner may also be NOBODY or DRAWN."""

    winner: Column
    turns: Column
    counts: dict[str, Column]  # each counter, by seat and game; if pooled, a single row holds the sum over seats
    half_time_leader: Column  # only `Match.play_tracking_leader` fills these four
    lead_changes: Column
    longest_wait: Column  # the most turns in a row that any seat sat through
    left_out: Column  # how many seats had no turn
    # Each seat's place from 1, by seat and game, or 0 in a drawn or unfinished game. Seats that share a place all have
    # the best of those that they cover. If several win, `winner` is the lowest of their seats.
    places: Column | None = None
    # Each of the user's own measures: its sums and then its counts, by seat (the last is for no seat) and game.
    measures: dict[str, NDArray[np.int64]] = field(default_factory=dict)

    def won(self, players: int) -> NDArray[np.bool_]:
        """Return whether each seat won each game, alone or with others."""
        won: NDArray[np.bool_] = self.winner == np.arange(players)[:, None] if self.places is None else self.places == 1
        return won

    @staticmethod
    def joined(parts: Sequence["GameRows"]) -> "GameRows":
        """Return the games of all the parts, in order."""
        if len(parts) == 1:
            return parts[0]
        return GameRows(**{name: _joined([vars(part)[name] for part in parts]) for name in vars(parts[0])})


def _joined(parts: list[Any]) -> Any:
    if isinstance(parts[0], dict):
        return {name: _joined([part[name] for part in parts]) for name in parts[0]}
    return None if parts[0] is None else np.concatenate(parts, axis=-1)
