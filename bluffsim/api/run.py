"""`bluffsim.run`."""

from collections.abc import Generator, Mapping, Sequence
from contextlib import closing
from pathlib import Path

from bluffsim.analyses.resume.checkpoint import Played, check_same_play, differences, play_on, replay_rows
from bluffsim.analyses.rows import RowsJob, decision_rows
from bluffsim.analyses.run import Run, RunJob
from bluffsim.analyses.schedule import Schedule
from bluffsim.analyses.setup import Setup
from bluffsim.analyses.stats.intervals import trials_for
from bluffsim.api.arguments import check_distinct, decision_games, game_count, margin, running, seed_or_drawn
from bluffsim.api.keeping import Keeper
from bluffsim.reports.render.row_files import RowSink, row_sink
from bluffsim.reports.run import RunResult
from bluffsim.reports.saved.checkpoints import run_in
from bluffsim.sim.engine.runner import Runner
from bluffsim.sim.errors import InputError, Interrupted
from bluffsim.sim.rules.variants import ruleset
from bluffsim.sim.text import quoted
from bluffsim.strategies.loading.loader import line_up
from bluffsim.strategies.loading.spec import Spec

GAMES, GAMES_UNCOMPILED = 1_000_000, 200


def run(
    variant: str | Path = "classic",
    *,
    settings: Mapping[str, object] | None = None,
    players: int | str | None = None,
    strategy: Spec | Sequence[Spec] | None = None,
    games: int | float | str | None = None,
    precision: float | str | None = None,
    seed: int | str | None = None,
    fixed_seats: bool = False,
    compile: bool = True,
    rows: bool | str | Path | None = False,
    decisions: int = 0,
    out: str | Path | None = None,
    resume: bool = False,
    overwrite: bool = False,
    threads: int | str | None = None,
    scheduler: object = None,
    progress: bool = True,
) -> RunResult:
    """Play one variant many times, and say who wins, how long it takes and how they play.

    Args:
        variant: a name, names joined by `+`, or a TOML rule file; then optionally `:key=value,…`.
        settings: override the variant's, as in `{"passing": True}`.
        players: how many play.
        strategy: a name, a `.py` file, a function or a `Strategy`; or a list, whose last fills the remaining seats.
        games: exactly this many. A million by default, or 200 if not compiled.
        precision: instead of `games`, as many as put every win rate's interval within ± this.
        seed: drawn if left out; `result.seed` has it.
        fixed_seats: keep a mixed line-up in the order given, instead of moving it round the table.
        compile: if false, your own strategies run as plain Python, with the same result.
        rows: also give `result.rows`, a row for each game; or a .csv or .parquet file to stream them to.
        decisions: also give `result.decisions`, a row for each decision of this many games.
        out: a JSON file, which is saved every few seconds and at the end.
        resume: carry on from `out`, or extend it. A seed or a number of games left out is the file's.
        overwrite: start again, even if `out` holds an unfinished run.
        threads: all cores by default. It never changes the result.
        scheduler: play on a Dask cluster: "local", an address or a `Client`. It never changes the result.
        progress: say on stderr what compiles, and show a bar.

    Ctrl-C raises `Interrupted`, a `KeyboardInterrupt` whose `result` is that of the games so far.
    """
    rules = ruleset(variant, settings, players)
    keeper = Keeper(out, resume, overwrite, progress)
    earlier = run_in(keeper.earlier, keeper.path) if keeper.path and keeper.earlier else None
    count = _count(games, precision, earlier.planned if earlier else GAMES if compile else GAMES_UNCOMPILED)
    studied = min(decision_games(decisions), count)
    sink = row_sink(rows, count)
    check_distinct(out=out, rows=rows)
    seed = earlier.setup.seed if earlier and seed is None else seed_or_drawn(seed)
    schedule = Schedule.of(rules, line_up(strategy, rules, compile=compile), seed, fixed_seats=fixed_seats)
    setup, given = Setup.of(rules, schedule.bots, seed), schedule.seatings[0]
    played = Played(earlier.games, earlier.tally, earlier.probe) if earlier else Played()
    if earlier:
        keeper.refuse(differences(earlier.setup, setup) or _other_plan(earlier, given, fixed_seats, count))

    def steps() -> Generator[None, None, None]:
        with running(threads, progress, scheduler) as runner:
            job = RunJob(schedule)
            check_same_play(runner, [job], [played])
            yield from (
                _with_rows(runner, job, count, played, sink) if sink else play_on(runner, [(job, count)], [played])
            )

    def so_far() -> RunResult | None:
        return RunResult(Run(setup, given, fixed_seats, played.tally, count, played.probe)) if played.units else None

    try:
        result = keeper.follow(steps(), so_far)
    except Interrupted as stop:
        stop.result.rows = sink.frame() if sink else None
        raise
    try:
        result.rows = sink.frame() if sink else None
        result.decisions = decision_rows(schedule, studied) if studied else None
    except KeyboardInterrupt:
        raise Interrupted("Interrupted, with every game played but the rows unfinished.", result) from None
    return result


def _count(games: object, precision: object, default: int) -> int:
    if precision is None:
        return game_count(default if games is None else games)
    if games is not None:
        raise InputError("--precision picks the number of games, so leave out either it or --games.")
    return trials_for(margin(precision))


def _other_plan(earlier: Run, given: tuple[int, ...], fixed_seats: bool, count: int) -> list[str]:
    found = []
    if earlier.line_up != given:
        labels = (quoted(earlier.setup.strategies[index].label) for index in earlier.line_up)
        found.append(f"the line-up was {', '.join(labels)}")
    if earlier.fixed_seats != bool(fixed_seats) and len(set(given)) > 1:
        found.append(f"it was played {'with' if earlier.fixed_seats else 'without'} --fixed-seats")
    if earlier.games > count:
        found.append(f"it already holds {earlier.games:,} games, and only {count:,} are asked for")
    return found


def _with_rows(runner: Runner, job: RunJob, count: int, played: Played, sink: RowSink) -> Generator[None, None, None]:
    """Games that were counted earlier, but whose rows are missing, are first played again."""
    replay = RowsJob(job.schedule, sink.encode)
    with closing(sink):
        missing = range(sink.carry_on(played.units, lambda units: runner.add_up(replay, units).rows), played.units)
        replay_rows(runner, [(replay, missing)], sink.write)
        yield from play_on(runner, [(RowsJob(job.schedule, sink.encode, job.count), count)], [played], sink.write)
