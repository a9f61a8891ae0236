"""Reads the values that the public functions are given. Each may be given as Python would have it, or as typed."""

import os
import re
import secrets
from collections.abc import Iterable, Mapping
from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING

from bluffsim.sim.errors import InputError
from bluffsim.sim.text import quoted

if TYPE_CHECKING:
    from bluffsim.analyses.search.arena import Budget

MOST_GAMES = 10**15
FINEST_PRECISION = 1e-7
MOST_THREADS = 1024
_NUMBER = re.compile(r"(-?\d{1,30}(?:\.\d{0,30})?(?:e\+?\d{1,2})?) ?([kmbgt]?)", re.ASCII)
_MULTIPLES = {"": 1, "k": 10**3, "m": 10**6, "b": 10**9, "g": 10**9, "t": 10**12}


def whole_number(given: object, what: str, low: int, high: int, example: str = "") -> int:
    """Takes `1000000`, `1_000_000`, `1,000,000`, `1e6` and `1M`."""
    text = re.sub(r"(?<=\d)(_(?=\d)|,(?=\d{3}(?!\d)))", "", str(given).strip().lower())
    if match := _NUMBER.fullmatch(text):
        found = Decimal(match[1]) * _MULTIPLES[match[2]]
        if low <= found <= high and found == int(found):
            return int(found)
    raise InputError(f"{what} cannot be {quoted(given)}: it must be a whole number from {low:,} to {high:,}{example}.")


def number(given: object, what: str, low: float, high: float, unit: str = "") -> float:
    with suppress(ValueError):
        if low <= (found := float(str(given))) <= high:
            return found
    kind = f"a number of {unit}," if unit else "a number"
    raise InputError(f"{what} cannot be {quoted(given)}: it must be {kind} from {low:g} to {high:,g}.")


def seconds_in(minutes: object) -> float:
    return 60 * number(minutes, "The number of minutes", 0.001, 100_000)


def decision_games(decisions: object) -> int:
    from bluffsim.analyses.rows import MOST_DECISION_GAMES

    return whole_number(decisions or 0, "The number of games with decision rows", 0, MOST_DECISION_GAMES)


def game_count(games: object, default: int | None = None) -> int:
    given = default if games is None else games
    return whole_number(given, "The number of games", 1, MOST_GAMES, ", such as 5000, 1e6 or 1M")


def games_for(precision: object, games: object) -> int:
    from bluffsim.analyses.stats.intervals import trials_for

    if games is not None:
        raise InputError("--precision picks the number of games, so leave out either it or --games.")
    return trials_for(margin(precision))


def margin(precision: object) -> float:
    """Takes `0.001` and `0.1%`."""
    text = str(precision).strip()
    with suppress(ValueError):
        if FINEST_PRECISION <= (found := float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)) <= 0.25:
            return found
    raise InputError(
        f"The precision cannot be {quoted(precision)}: it must be a margin from {FINEST_PRECISION:.7f} to 0.25, "
        "such as 0.001 or 0.1%."
    )


def check_distinct(**files: object) -> None:
    """Two outputs in one file would destroy each other."""
    seen: dict[str, str] = {}
    for option, file in files.items():
        if (
            isinstance(file, str | Path)
            and (first := seen.setdefault(os.path.realpath(Path(file).expanduser()), option)) != option
        ):
            raise InputError(f"--{first} and --{option} name the same file.")


def search_budget(games: object, minutes: object, usual_games: int) -> "Budget":
    from bluffsim.analyses.search.arena import Budget

    count = usual_games if games is None else whole_number(games, "The number of games", 100, MOST_GAMES)
    return Budget(count) if minutes is None else Budget(count, seconds_in(minutes), endless=games is None)


def seed_or_drawn(seed: object, saved: int | None = None) -> int:
    """`saved` is that of a result which is being resumed."""
    if seed is not None:
        return whole_number(seed, "The seed", 0, 2**64 - 1)
    return secrets.randbelow(10**9) if saved is None else saved


def thread_count(threads: object) -> int | None:
    return None if threads is None else whole_number(threads, "The number of threads", 1, MOST_THREADS)


def seat_index(seat: object, seats: int) -> int:
    """People count seats from 1."""
    return whole_number(seat, "The seat", 1, seats) - 1


def tolerance_share(points: object) -> float:
    """Points, as people say it, to a fraction. The floor refuses 0.05 meant as five points."""
    return number(str(points).removesuffix("%"), "The tolerance", 0.1, 99, "percentage points, such as 5") / 100


def pace_seconds(pace: object) -> float | None:
    return None if pace is None else number(pace, "The pace", 0.1, 3600, "seconds a turn")


def settings_given(settings: object, players: object = None) -> dict[str, object]:
    if not isinstance(settings, Mapping | None):
        raise InputError(f"The settings are a dict such as {{'passing': True}}, not {quoted(settings)}.")
    given = dict(settings or {})
    if players is not None and str(given.setdefault("players", players)) != str(players):
        raise InputError(f"The number of players is given twice, as {players} and as {given['players']}.")
    return given


def player_count(given: object, what: str = "The number of players") -> int:
    from bluffsim.analyses.balance.plan import MOST_PLAYERS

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
