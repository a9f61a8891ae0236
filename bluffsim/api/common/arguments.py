"""Parses and checks the public functions' arguments. Each may be a Python value, or text from the command line."""

import re
import secrets
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from bluffsim.sim.errors import InputError
from bluffsim.sim.util.parsing import PERCENT, ParseError, parse_context, parse_float, parse_int_in_range, range_ends
from bluffsim.sim.util.text import quoted

if TYPE_CHECKING:
    from bluffsim.analyses.tuning.evaluator import Budget

MAX_GAMES = 10**15
FINEST_PRECISION = 1e-7
MAX_THREADS = 1024
MAX_MINUTES = 100_000
_TIME_UNITS = {"m|mins?|minutes?": 1, "h|hrs?|hours?": 60, "s|secs?|seconds?": 1 / 60}


def _number(value: object, what: str, low: float, high: float, kind: str, suffixes: Mapping[str, int]) -> float:
    """Return a number from `low` to `high`, or raise `InputError`. `kind` describes it, with {} for the limits."""
    with parse_context(what, value, kind.format(f"from {low:.7f}".rstrip("0") + f" to {high:,g}")):
        if not low <= (number := parse_float(value, suffixes)) <= high:
            raise ParseError
    return number


def seconds_in(minutes: object) -> float:
    return 60 * _number(minutes, "The number of minutes", 0.001, MAX_MINUTES, "a number {}", {})


def target_share(target: object) -> float | None:
    return None if target is None else _number(target, "The target", 0.0002, 0.5, "a number {}", PERCENT)


def decision_games(decisions: object) -> int:
    from bluffsim.analyses.scheduling.game_rows import MAX_DECISION_GAMES

    return parse_int_in_range(decisions or 0, "The number of games with decision rows", 0, MAX_DECISION_GAMES)


def game_count(games: object, default: int | None = None) -> int:
    value = default if games is None else games
    return parse_int_in_range(value, "The number of games", 1, MAX_GAMES, ", such as 5000, 1e6 or 1M")


def games_for(precision: object, games: object) -> int:
    """Return the number of games that puts every win rate within ± `precision`."""
    from bluffsim.analyses.stats.intervals import trials_for

    if games is not None:
        raise InputError("--precision picks the number of games, so leave out either it or --games.")
    return trials_for(margin(precision))


def margin(precision: object) -> float:
    """Parse a precision such as `0.001` or `0.1%`."""
    return _number(precision, "The precision", FINEST_PRECISION, 0.25, "a margin {}, such as 0.001 or 0.1%", PERCENT)


def search_budget(games: object, minutes: object, default_games: int) -> "Budget":
    from bluffsim.analyses.tuning.evaluator import Budget

    count = default_games if games is None else parse_int_in_range(games, "The number of games", 100, MAX_GAMES)
    return Budget(count) if minutes is None else Budget(count, seconds_in(minutes), endless=games is None)


def seed_or_drawn(seed: object, saved: int | None = None) -> int:
    """Return the seed that was given, or else the `saved` seed of a resumed result, or else a random one."""
    if seed is not None:
        return parse_int_in_range(seed, "The seed", 0, 2**64 - 1)
    return secrets.randbelow(10**9) if saved is None else saved


def thread_count(threads: object) -> int | None:
    return None if threads is None else parse_int_in_range(threads, "The number of threads", 1, MAX_THREADS)


def seat_index(seat: object, seats: int) -> int:
    """Convert a seat's number, counted from 1, to an index from 0."""
    return parse_int_in_range(seat, "The seat", 1, seats) - 1


def tolerance_share(points: object) -> float:
    """Convert percentage points to a fraction. The lower limit rejects 0.05 meant as five points."""
    return _number(points, "The tolerance", 0.1, 99, "a number of percentage points, such as 5, {}", {"%": 0}) / 100


def pace_seconds(pace: object) -> float | None:
    return None if pace is None else _number(pace, "The pace", 0.1, 3600, "a number of seconds a turn, {}", {})


def within_minutes(within: object) -> tuple[float, float] | None:
    """Return the lower and upper limit of a time, in minutes.

    It accepts `20`, `20 min`, `<20`, `1.5h`, `5..15`, `5-15`, `5 to 15 minutes` and `(5, 15)`.
    """
    if within is None:
        return None
    kind = f"a number of minutes up to {MAX_MINUTES:,}, such as 20, or a range, such as 5..15"
    with parse_context("The time to finish within", within, kind):
        if isinstance(within, list | tuple):
            ends = list(within)
        elif not isinstance(within, str):
            ends = [within]
        elif re.search(r"\d:\d", within):
            raise ParseError("A colon is ambiguous: it may mark hours, seconds or a range.")
        else:
            ends = re.split(r"(?<=\S)\s*(?:\.{2,3}|[-–—…]|to)\s*", re.sub(r"^\s*(<=?|≤)", "", within.lower()))
        if not 1 <= len(ends) <= 2:
            raise ParseError
        high, unit = _minutes(ends[-1], 1)
        low = _minutes(ends[0], unit)[0] if len(ends) == 2 else 0.0
        if low > high > 0:
            raise ParseError("A range goes upwards.")
        if low < 0 or not 0 < high <= MAX_MINUTES:
            raise ParseError
    return low, high


def _minutes(value: object, unit: float) -> tuple[float, float]:
    """Return a time in minutes, and the minutes in its unit, which is `unit` unless the text names one."""
    for pattern, size in _TIME_UNITS.items():
        if isinstance(value, str) and (match := re.fullmatch(rf"(.*\d)\s*(?:{pattern})\.?\s*", value.lower())):
            return parse_float(match[1], {}) * size, size
    return parse_float(value, {}) * unit, unit


def player_count(value: object, what: str = "The number of players") -> int:
    from bluffsim.analyses.balance.plan import MAX_PLAYERS

    return parse_int_in_range(value, what, 2, MAX_PLAYERS)


def player_counts(players: object) -> list[int]:
    """Return the sorted table sizes in `4`, `3,5`, `3-6`, `3..6`, a list or a range."""
    if players is None:
        return []
    counts: set[int] = set()
    for part in players if isinstance(players, Iterable) and not isinstance(players, str) else str(players).split(","):
        low, high, step = range_ends(str(part)) or (part, part, None)
        low, high = player_count(low), player_count(high)
        if low > high:
            raise InputError(f"The range of players {quoted(part)} must go upwards, as in {high}-{low}.")
        counts.update(range(low, high + 1, parse_int_in_range(step or 1, "The step", 1, high)))
    if not counts:
        raise InputError("The list of player counts is empty.")
    return sorted(counts)
