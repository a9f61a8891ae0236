"""The arguments that `report` and `sweep` share."""

import re
from collections.abc import Iterable, Mapping

from bluffsim.analyses.balance.plan import MOST_PLAYERS
from bluffsim.api.arguments import number, whole_number
from bluffsim.sim.errors import InputError
from bluffsim.sim.text import quoted


def tolerance_share(points: object) -> float:
    """Points, as people say it, to a fraction. The floor refuses 0.05 meant as five points."""
    return number(str(points).removesuffix("%"), "The tolerance", 0.1, 99, "percentage points, such as 5") / 100


def pace_seconds(pace: object) -> float | None:
    return None if pace is None else number(pace, "The pace", 0.1, 3600, "seconds a turn")


def settings_given(settings: object) -> dict[str, object]:
    if not isinstance(settings, Mapping | None):
        raise InputError(f"The settings are a dict such as {{'passing': True}}, not {quoted(settings)}.")
    return dict(settings or {})


def player_count(given: object, what: str = "The number of players") -> int:
    return whole_number(given, what, 2, MOST_PLAYERS)


def player_counts(players: object) -> list[int]:
    """Takes `4`, `3,5`, `3-6`, `3..6`, and Python's lists and ranges."""
    if players is None:
        return []
    counts: set[int] = set()
    for part in players if isinstance(players, Iterable) and not isinstance(players, str) else str(players).split(","):
        ends = re.fullmatch(r"\s*(\d+)\s*(?:-|–|\.\.)\s*(\d+)\s*", str(part))
        low, high = map(player_count, ends.groups() if ends else (part, part))
        if low > high:
            raise InputError(f"The range of players {quoted(part)} must go upwards, as in {high}-{low}.")
        counts.update(range(low, high + 1))
    if not counts:
        raise InputError("The list of player counts is empty.")
    return sorted(counts)
