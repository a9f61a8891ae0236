"""The arguments that the public functions share. Each may be given as Python would have it, or as typed."""

import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING

from bluffsim.sim.errors import InputError
from bluffsim.sim.text import quoted

if TYPE_CHECKING:
    from bluffsim.analyses.search.arena import Budget
    from bluffsim.sim.engine.runner import Pool, Runner

MOST_GAMES = 10**15
FINEST_PRECISION = 1e-7
MOST_THREADS = 1024
MOST_LOCAL_WORKERS = 256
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


def game_count(games: object) -> int:
    return whole_number(games, "The number of games", 1, MOST_GAMES, ", such as 5000, 1e6 or 1M")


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


def seed_or_drawn(seed: object) -> int:
    return secrets.randbelow(10**9) if seed is None else whole_number(seed, "The seed", 0, 2**64 - 1)


def thread_count(threads: object) -> int | None:
    return None if threads is None else whole_number(threads, "The number of threads", 1, MOST_THREADS)


@contextmanager
def running(threads: object, progress: bool, scheduler: object = None) -> Iterator["Runner"]:
    """`scheduler` is "local", an address or a Dask `Client`. A cluster is slow to start, so check the rest first."""
    from bluffsim.reports.render.progress import Bar
    from bluffsim.sim.engine.runner import Runner

    with Bar() if progress else nullcontext() as bar, Runner(_pool(thread_count(threads), scheduler), bar) as runner:
        yield runner


def _pool(threads: int | None, scheduler: object) -> "Pool":
    from bluffsim.sim.engine.runner import Threads

    if scheduler is None:
        return Threads(threads)
    try:
        from bluffsim.analyses.cluster.pool import Cluster
    except ImportError:
        raise InputError("A scheduler needs Dask, which is missing. Install the extra: bluffsim[dask].") from None
    if scheduler == "local" and (threads or 0) > MOST_LOCAL_WORKERS:
        raise InputError(f"A local cluster has a process for each thread, and at most {MOST_LOCAL_WORKERS}.")
    return Cluster(scheduler, threads)
