"""Reads the values that the public functions are given. Each may be given as Python would have it, or as typed."""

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


def _number(given: object, what: str, low: float, high: float, kind: str, suffixes: Mapping[str, int]) -> float:
    """`kind` has a {} for the limits."""
    with parse_context(what, given, kind.format(f"from {low:.7f}".rstrip("0") + f" to {high:,g}")):
        if not low <= (found := parse_float(given, suffixes)) <= high:
            raise ParseError
    return found


def seconds_in(minutes: object) -> float:
    return 60 * _number(minutes, "The number of minutes", 0.001, MAX_MINUTES, "a number {}", {})


def target_share(target: object) -> float | None:
    return None if target is None else _number(target, "The target", 0.0002, 0.5, "a number {}", PERCENT)


def decision_games(decisions: object) -> int:
    from bluffsim.analyses.scheduling.game_rows import MAX_DECISION_GAMES

    return parse_int_in_range(decisions or 0, "The number of games with decision rows", 0, MAX_DECISION_GAMES)


def game_count(games: object, default: int | None = None) -> int:
    given = default if games is None else games
    return parse_int_in_range(given, "The number of games", 1, MAX_GAMES, ", such as 5000, 1e6 or 1M")


def games_for(precision: object, games: object) -> int:
    from bluffsim.analyses.stats.intervals import trials_for

    if games is not None:
        raise InputError("--precision picks the number of games, so leave out either it or --games.")
    return trials_for(margin(precision))


def margin(precision: object) -> float:
    """Takes `0.001` and `0.1%`."""
    return _number(precision, "The precision", FINEST_PRECISION, 0.25, "a margin {}, such as 0.001 or 0.1%", PERCENT)


def search_budget(games: object, minutes: object, usual_games: int) -> "Budget":
    from bluffsim.analyses.tuning.evaluator import Budget

    count = usual_games if games is None else parse_int_in_range(games, "The number of games", 100, MAX_GAMES)
    return Budget(count) if minutes is None else Budget(count, seconds_in(minutes), endless=games is None)


def seed_or_drawn(seed: object, saved: int | None = None) -> int:
    """`saved` is that of a result which is being resumed."""
    if seed is not None:
        return parse_int_in_range(seed, "The seed", 0, 2**64 - 1)
    return secrets.randbelow(10**9) if saved is None else saved


def thread_count(threads: object) -> int | None:
    return None if threads is None else parse_int_in_range(threads, "The number of threads", 1, MAX_THREADS)


def seat_index(seat: object, seats: int) -> int:
    """People count seats from 1."""
    return parse_int_in_range(seat, "The seat", 1, seats) - 1


def tolerance_share(points: object) -> float:
    """Points, as people say it, to a fraction. The floor refuses 0.05 meant as five points."""
    return _number(points, "The tolerance", 0.1, 99, "a number of percentage points, such as 5, {}", {"%": 0}) / 100


def pace_seconds(pace: object) -> float | None:
    return None if pace is None else _number(pace, "The pace", 0.1, 3600, "a number of seconds a turn, {}", {})


def within_minutes(within: object) -> tuple[float, float] | None:
    """The least and the most. Takes `20`, `20 min`, `<20`, `1.5h`, `5..15`, `5-15`, `5 to 15 minutes` and `(5, 15)`."""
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
        most, unit = _minutes(ends[-1], 1)
        least = _minutes(ends[0], unit)[0] if len(ends) == 2 else 0.0
        if least > most > 0:
            raise ParseError("A range goes upwards.")
        if least < 0 or not 0 < most <= MAX_MINUTES:
            raise ParseError
    return least, most


def _minutes(given: object, unit: float) -> tuple[float, float]:
    """And the minutes in its unit, which is `unit` unless it names one."""
    for spelling, size in _TIME_UNITS.items():
        if isinstance(given, str) and (match := re.fullmatch(rf"(.*\d)\s*(?:{spelling})\.?\s*", given.lower())):
            return parse_float(match[1], {}) * size, size
    return parse_float(given, {}) * unit, unit


def player_count(given: object, what: str = "The number of players") -> int:
    from bluffsim.analyses.balance.plan import MAX_PLAYERS

    return parse_int_in_range(given, what, 2, MAX_PLAYERS)


def player_counts(players: object) -> list[int]:
    """Takes `4`, `3,5`, `3-6`, `3..6`, and Python's lists and ranges."""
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
