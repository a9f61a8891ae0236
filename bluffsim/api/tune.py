"""`bluffsim.tune`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from bluffsim.analyses.search import tune as analysis
from bluffsim.analyses.search.arena import Arena
from bluffsim.analyses.search.knobs import Span, knobs_of
from bluffsim.api.arguments import running, search_budget, seed_or_drawn
from bluffsim.reports.tune import TuneResult
from bluffsim.sim.errors import InputError
from bluffsim.sim.rules.variants import ruleset
from bluffsim.sim.text import quoted
from bluffsim.strategies.loading.loader import listed, load, load_all
from bluffsim.strategies.loading.spec import DEFAULT, Spec

GAMES, GAMES_UNCOMPILED = 2_000_000, 2_000


def tune(
    strategy: Spec,
    *,
    against: Spec | Sequence[Spec] | None = None,
    variant: str | Path = "classic",
    settings: Mapping[str, object] | None = None,
    players: int | str | None = None,
    parameters: str | Sequence[str] | Mapping[str, tuple[float, float] | None] | None = None,
    games: int | float | str | None = None,
    minutes: float | str | None = None,
    seed: int | str | None = None,
    compile: bool = True,
    threads: int | str | None = None,
    scheduler: object = None,
    progress: bool = True,
) -> TuneResult:
    """Search a strategy's parameters, and measure the gain on fresh deals. Ctrl-C gives the best so far.

    Args:
        strategy: a name, a `.py` file, a function or a `Strategy`. The search starts from its values.
        against: who takes the other seats; the default strategy if left out. With a list, a table of each.
        variant: a name, names joined by `+`, or a TOML rule file; then optionally `:key=value,…`.
        settings: override the variant's, as in `{"passing": True}`.
        players: how many play.
        parameters: search only these: `["nerve", "fear=0..5"]` or `{"nerve": None, "fear": (0, 5)}`.
        games: about this many in all; long games count for more. By default 2M, or 2,000 if not compiled.
        minutes: stop after about this long. Without `games`, search for all that time.
        seed: drawn if left out; `result.seed` has it.
        compile: if false, your own strategies run as plain Python, with the same result.
        threads: all cores by default. Unless time runs out, it never changes the result.
        scheduler: play on Dask: "local", an address or a `Client`.
        progress: say on stderr what compiles, and show a bar.
    """
    rules = ruleset(variant, settings, players)
    budget, drawn = search_budget(games, minutes, GAMES if compile else GAMES_UNCOMPILED), seed_or_drawn(seed)
    bot, fields = load(strategy, rules, compile=compile), load_all(listed(against) or [DEFAULT], rules, compile=compile)
    if not (knobs := knobs_of(bot, rules, _chosen(parameters))):
        raise InputError(
            f"The strategy {quoted(bot.name)} has no parameter to tune in {rules.name}. A parameter is a keyword "
            "default of one of its decisions, such as `nerve: Chance = 0.3`."
        )
    with running(threads, progress, scheduler) as runner:
        tuning = analysis.tune(Arena(rules, fields, drawn, runner, budget), bot, knobs)
    return TuneResult(tuning, typed=isinstance(strategy, str | Path))


def _chosen(parameters: Any) -> dict[str, Span | None]:
    """The ends of a range stay as given: the parameter itself checks them."""
    pairs = parameters.items() if isinstance(parameters, Mapping) else map(_split, listed(parameters))
    chosen: dict[str, Any] = {}
    for name, span in pairs:
        if span is not None and not (isinstance(span, list | tuple) and len(span) == 2):
            raise InputError(f"The range of {quoted(name)} must have two ends, as in {name}=0..5.")
        chosen[str(name)] = span and (span[0], span[1])
    return chosen


def _split(typed: object) -> tuple[str, list[str] | None]:
    name, equals, span = str(typed).partition("=")
    return name.strip(), span.split("..") if equals else None
