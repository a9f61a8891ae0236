"""What the engine gives back for some deals, and all that analyses learn of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Column = NDArray[np.int32]


@dataclass(frozen=True)
class GameRows:
    """What happened in each of some games. Seats count from 0. A winner may also be NOBODY or DRAWN."""

    winner: Column
    turns: Column
    counts: dict[str, Column]  # each counter, by seat and game; if they are pooled, one seat has all the table's
    half_time_leader: Column  # these four are filled by `Table.drama` alone
    lead_changes: Column
    longest_wait: Column  # the most turns in a row that any seat sat through
    left_out: Column  # how many seats had no turn

    @staticmethod
    def joined(parts: Sequence["GameRows"]) -> "GameRows":
        """Return the games of all the parts, in order."""
        if len(parts) == 1:
            return parts[0]
        counts = {name: np.hstack([part.counts[name] for part in parts]) for name in parts[0].counts}
        others = {name: np.hstack([vars(part)[name] for part in parts]) for name in vars(parts[0]) if name != "counts"}
        return GameRows(counts=counts, **others)
