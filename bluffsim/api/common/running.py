"""Sets up the runner, the progress bar and the row sink for the public functions."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from bluffsim.analyses.execution.resumable import Resumable
from bluffsim.api.common.arguments import thread_count
from bluffsim.api.common.options import PlayOptions
from bluffsim.reports.render.progress import ProgressBar
from bluffsim.reports.render.row_files import RowSink, row_sink
from bluffsim.reports.storage.result_file import check_replaceable
from bluffsim.sim.engine.jobs.runner import Pool, Progress, Runner, ThreadPool
from bluffsim.sim.engine.match import Match
from bluffsim.sim.errors import InputError, Interrupted, RunError
from bluffsim.sim.util.parsing import match_choice

MAX_LOCAL_WORKERS = 256


@contextmanager
def running(options: PlayOptions) -> Iterator[Runner]:
    """Yield a runner on local threads or a Dask cluster. A cluster is slow to start, so check other input first."""
    threads, scheduler = thread_count(options.get("threads")), options.get("scheduler")
    with (
        ProgressBar() if options["progress"] else nullcontext() as bar,
        Runner(_pool(threads, scheduler), bar, options.get("require_compile", False)) as runner,
    ):
        yield runner


def plays_in_python(matches: Iterable[Match], seed: int, options: PlayOptions) -> bool:
    """Compile and check the user's code in these matches, and return whether any of it runs as plain Python.

    If so, a command plays fewer games by default.
    """
    with_user_code = [match for match in matches if match.users]
    if with_user_code and options["compile"]:
        with running(options | {"scheduler": None}) as runner:
            runner.compile(with_user_code, seed)
    return not options["compile"] or any(user.problems for match in with_user_code for user in match.users)


@contextmanager
def listing_decisions(games: int, options: PlayOptions) -> Iterator[Progress]:
    with ProgressBar() if options["progress"] else nullcontext(Progress()) as progress:
        progress.begin("Listing decisions")
        progress.expect(games)
        yield progress


def in_steps(work: Resumable[Any, Any], options: PlayOptions) -> Generator[bool, None, None]:
    """Run `play` as a generator for a `Checkpointer`. Closing it stops the games, before the last save."""
    with running(options) as runner:
        yield from work.play(runner)


def sink_for(rows: object, games: int) -> RowSink | None:
    """Return the sink for the `rows` option, after checking that its file may be replaced."""
    sink = row_sink(rows, games)
    if isinstance(rows, str | Path):
        check_replaceable(Path(rows).expanduser())
    return sink


@contextmanager
def finishing_rows(result: object) -> Iterator[None]:
    """Attach the finished result to any error or interruption that occurs while its rows are written."""
    try:
        yield
    except KeyboardInterrupt:
        raise Interrupted("Interrupted, with every game played but the rows unfinished.", result) from None
    except RunError as error:
        error.result = result
        raise


def _pool(threads: int | None, scheduler: object) -> Pool:
    if scheduler is None:
        return ThreadPool(threads)
    try:
        from bluffsim.analyses.execution.cluster.pool import DaskPool
    except ImportError:
        raise InputError(
            'A scheduler needs Dask, which is missing. Install it with: pip install "dask[distributed]" psutil'
        ) from None
    scheduler = match_choice(scheduler.strip(), ["local"]) if isinstance(scheduler, str) else scheduler
    if scheduler == "local" and (threads or 0) > MAX_LOCAL_WORKERS:
        raise InputError(f"A local cluster has a process for each thread, and at most {MAX_LOCAL_WORKERS}.")
    return DaskPool(scheduler, threads)
