"""What is sent to the workers, and what comes back."""

import asyncio
import pickle
import pickletools
import shutil
import sys
import threading
import zlib
from concurrent.futures import Future
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest

import bluffsim
from bluffsim import InputError, RunError, StrategyError
from bluffsim.analyses.balance import training_jobs
from bluffsim.analyses.execution.cluster import pool as cluster
from bluffsim.analyses.execution.cluster import task
from bluffsim.analyses.execution.cluster.payload import pack
from bluffsim.analyses.scheduling.game_rows import RowsJob
from bluffsim.reports.render.row_files import RowSink
from bluffsim.sim.compiler import cache
from bluffsim.sim.engine.jobs.runner import Progress, Runner, ThreadPool
from bluffsim.sim.engine.jobs.tally import Tally
from tests.clusters import job, run, worker_in
from tests.processes import PATIENCE, ROOT, wait_for

BOT = """import numpy as np
import nerves
WEIGHTS = np.loadtxt(__file__.replace("bot.py", "weights.txt"))

def doubt(view, extra=0.0):
    return view.luck < nerves.steadied(WEIGHTS[view.pile_size]) + extra
"""
NERVES = "import numba\n\n@numba.njit\ndef steadied(weight):\n    return weight + {}\n"


@pytest.fixture
def another_worker(shared):
    with ExitStack() as stack:

        def start(**environment):
            process = stack.enter_context(worker_in(shared.folder, shared.address, **environment))
            shared.client.wait_for_workers(2, PATIENCE)
            return process

        yield start
    wait_for(lambda: len(shared.client.nthreads()) == 1)


@pytest.fixture
def nothing_is_left(shared, monkeypatch):
    """Every future is kept, as a traceback might keep one, so no task goes unless bluffsim releases it."""
    client, submit, kept = shared.client, shared.client.submit, []

    def keeping(*arguments, **options):
        kept.append(submit(*arguments, **options))
        return kept[-1]

    def check():
        client.sync(asyncio.sleep, 0)  # a release is a callback on the client's loop
        assert kept and not client.futures
        wait_for(lambda: not client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks)))

    monkeypatch.setattr(client, "submit", keeping)
    return check


@pytest.fixture
def bot(tmp_path, monkeypatch):
    """New to every cache, with a neighbour module, and weights too large to go with each chunk."""
    monkeypatch.chdir(tmp_path)
    Path("bot.py").write_text(BOT)
    Path("nerves.py").write_text(NERVES.format(zlib.crc32(bytes(tmp_path)) / 2**40))
    Path("weights.txt").write_text("\n".join(str(1 / n) for n in range(2, 20_000)))
    return "bot.py:extra=0.01"


def test_a_worker_compiles_a_strategy_file_that_it_has_never_seen(shared, bot, monkeypatch):
    run(games=1)
    monkeypatch.setattr(cache, "save", lambda key, code: None)  # or the worker would find it compiled
    line = {"strategy": [bot, "simple"], "rows": True}
    there, here = run(scheduler=shared.address, **line), run(**line)
    assert there.to_json() == here.to_json()
    assert there.rows.equals(here.rows)


def test_the_result_survives_a_killed_worker(shared, another_worker, nothing_is_left, monkeypatch):
    victim = another_worker()
    monkeypatch.setattr(cluster, "_SMALL_PAYLOAD", 0)  # so that the job itself may be lost with the worker
    monkeypatch.setattr(cluster.DaskPool, "chunk_scale", 1)

    def advance(self, games):
        # No waiting here: meanwhile no new chunk would be sent.
        if victim.poll() is None and all(shared.client.processing().values()):
            victim.kill()
            victim.wait()

    with monkeypatch.context() as patch:
        patch.setattr(Progress, "advance", advance)
        there = run("classic", games=1_000_000, scheduler=shared.client)
    assert victim.poll() is not None
    assert there.to_json() == run("classic", games=1_000_000).to_json()
    assert shared.client.status == "running"
    nothing_is_left()


@pytest.mark.parametrize("ending", [None, KeyboardInterrupt, StrategyError])
def test_no_task_is_left_however_a_run_ends(shared, nothing_is_left, monkeypatch, ending):
    monkeypatch.setattr(cluster, "_SMALL_PAYLOAD", 0)
    chunks = iter(range(4))

    def advance(self, games):
        if ending and next(chunks) == 3:
            raise ending("on purpose")

    monkeypatch.setattr(Progress, "advance", advance)
    with pytest.raises(ending) if ending else ExitStack():
        bluffsim.compare("simple", "regular", variant="multi-card", games=9000, scheduler=shared.client, progress=False)
    nothing_is_left()


def test_functions_and_imported_modules_are_sent_by_value(shared, tmp_path, monkeypatch):
    (tmp_path / "only_here.py").write_text("class Nerve:\n    level = 0.2\n\ndef nerve():\n    return Nerve().level\n")
    monkeypatch.syspath_prepend(tmp_path)
    import only_here

    monkeypatch.setitem(sys.modules, "only_here", only_here)

    def doubt(view):
        return view.luck < only_here.nerve()

    line = {"strategy": [doubt, "simple"], "compile": False, "games": 20}
    assert run(scheduler=shared.client, **line).to_json() == run(**line).to_json()


def test_compare_takes_a_deck_along(shared, tmp_path):
    deck = shutil.copy(ROOT / "examples" / "deck.csv", tmp_path)
    line = {"variant": "animal-bluff", "settings": {"deck": deck}, "games": 2000, "seed": 1}
    there, here = (bluffsim.compare("simple", "simple:truth=0.9", scheduler=at, **line) for at in (shared.client, None))
    assert there.to_json() == here.to_json()


@pytest.mark.parametrize(
    "line",
    [
        "sweep --strategy simple --vary truth=0.2,0.6 --games 1500",
        "sweep --vary lives=2,3 --want turns=7..9 --games 500",
        "tune simple --against random --games 20k",
        "compare learned simple --games 2000",
        "report --strategy simple --players 3 --games 500 --out report",
    ],
    ids=lambda line: line.split()[0],
)
def test_other_commands_give_the_local_result(shared, cli, line, monkeypatch):
    line += " --variant number-bluff --seed 1 --format json"
    here = cli(line)
    monkeypatch.delattr(ThreadPool, "submit")
    assert cli(f"{line} --scheduler {shared.address}").stdout == here.stdout != ""
    if "report" in line:
        assert bluffsim.load("report/report.json").to_json() == here.stdout


def test_a_report_has_its_players_learned_by_the_workers(shared, own_model_store, monkeypatch):
    monkeypatch.setattr(training_jobs, "_estimated_seconds", lambda *_: 0)
    monkeypatch.delattr(ThreadPool, "run_all")

    def shorten_practice(is_short):
        from bluffsim.analyses.training import practice, trainer

        if is_short:
            trainer.usual = trainer.first_rounds, practice.CAP
        trainer.first_rounds, practice.CAP = (lambda rules: 1, 2) if is_short else trainer.usual

    shared.client.run(shorten_practice, True)
    try:
        result = bluffsim.report("animal-bluff:lives=2", players=3, games=50, learn=True, scheduler=shared.client)
    finally:
        shared.client.run(shorten_practice, False)
    assert list(result.tables["bluffing"].query("adapted").strategies) == ["learned"]


@pytest.mark.parametrize("compile", [True, False])
def test_a_rule_is_sent_with_its_settings(shared, tmp_path, compile):
    file = shutil.copy(ROOT / "examples" / "rules" / "eight_turns.py", tmp_path)
    line = {"variant": f"{file}:turns=6", "compile": compile, "games": 30}
    assert run(scheduler=shared.client, **line).to_json() == run(**line).to_json()


def test_a_strategys_error_on_a_worker_quotes_its_line(shared, tmp_path):
    (tmp_path / "bad.py").write_text("def doubt(view):\n    return 1 // (view.count - 1) > 0\n")
    with pytest.raises(StrategyError, match=r"(?s)ZeroDivisionError.*line 2:\s+return 1 // "):
        run(strategy=tmp_path / "bad.py", compile=False, scheduler=shared.client)


def test_a_worker_with_other_code_is_named(shared, another_worker, tmp_path):
    shutil.copytree(ROOT / "bluffsim", tmp_path / "bluffsim")
    version = tmp_path / "bluffsim" / "sim" / "version.py"
    version.write_text(version.read_text().replace(bluffsim.__version__, "0.0.7"))
    with Runner(cluster.DaskPool(shared.client)) as runner:  # which connects before the other joins
        another_worker(PYTHONPATH=tmp_path)
        with pytest.raises(RunError, match=r"A worker has bluffsim 0\.0\.7"):
            runner.tally(job("simple"), range(10**12))
    with pytest.raises(RunError, match=r"The worker 'tcp://127.0.0.1:\d+' has bluffsim 0\.0\.7, but this is bluffsim"):
        run(scheduler=shared.address)


def test_another_build_of_the_same_version_is_refused(shared, monkeypatch):
    monkeypatch.setattr(cluster.worker, "build", lambda: "edited")
    with pytest.raises(RunError, match=r"\(build \w{8}\), but this is .*\(build edited\)"):
        run(scheduler=shared.client)


def test_a_late_worker_on_another_python_is_named_and_gets_no_bytecode(shared, monkeypatch):
    with Runner(pool := cluster.DaskPool(shared.client)) as runner:
        assert b"cloudpickle" not in pickle.dumps((eval, pool._task()))  # plain pickle sends functions by name only
        monkeypatch.setattr(task, "python", lambda: "Python 3.99")
        with pytest.raises(RunError, match=r"A worker has Python 3\.\d+, but this is Python 3\.99"):
            runner.tally(job("simple"), range(10))


def test_rows_come_back_without_pandas():
    rows = RowsJob(job("simple", "regular").schedule, RowSink.encode)(range(50))
    assert not [text for _, text, _ in pickletools.genops(pickle.dumps(rows)) if str(text).startswith("pandas")]


class FromAnotherPandas:
    def __reduce__(self):
        return int, ("of another version",)


def test_other_versions_work_and_are_named_when_something_fails(shared, monkeypatch):
    monkeypatch.setattr("pandas.__version__", "9.9")
    monkeypatch.setattr("distributed.__version__", "1.1")
    assert run(scheduler=shared.client).to_json() == run().to_json()
    named = r"Dask [\d.]+ \(this is 1\.1\) and pandas [\d.]+ \(this is 9\.9\), which may be why"
    table = FromAnotherPandas()
    with pytest.raises(RunError, match=f"cannot read what it was sent.*{named}"):
        run(scheduler=shared.client, strategy=bluffsim.Strategy(doubt=lambda view: not table), compile=False)
    monkeypatch.setattr(shared.client, "submit", None)
    with pytest.raises(RunError, match=f"was lost.*{named}"):
        run(scheduler=shared.client)


def test_a_payload_keeps_each_programs_key_and_who_shares_a_bot(bot):
    sent = job(bot, "regular")
    arrived = pickle.loads(pack(sent))

    def keys(job):
        return [way.program.key for bot in job.schedule.bots for way in bot.decision_fns.values()]

    assert keys(arrived) == keys(sent)
    assert all(len(set(map(id, table.bots))) == 2 for table in arrived.matches)


def test_what_cannot_be_pickled_is_explained():
    lock = threading.Lock()
    with pytest.raises(InputError, match=r"cannot be sent to the workers: .*lock"):
        pack(job(bluffsim.Strategy(doubt=lambda view: lock.locked())))


def test_tasks_in_flight_are_bounded():
    submitted = []

    def submit(job, units):
        submitted.append(units)
        (future := Future()).set_result((Tally(), 0.1))
        return future

    runner = Runner(SimpleNamespace(size=5, chunk_scale=8, submit=submit))
    chunks = runner.chunks([(SimpleNamespace(matches=[], games_per_unit=1), range(10**12))])
    ahead = [len(submitted) - received for received, _ in zip(range(1000), chunks, strict=False)]
    assert max(ahead) == ahead[-1] == 15


def test_later_chunks_go_on_while_a_slow_one_holds_up_the_results():
    slow, submitted = Future(), []

    def submit(job, units):
        submitted.append(units)
        if len(submitted) == 100:
            slow.set_result((Tally(), 0.1))
        (future := Future()).set_result((Tally(), 0.1))
        return slow if len(submitted) == 30 else future

    runner = Runner(SimpleNamespace(size=5, chunk_scale=8, submit=submit))
    rescue = threading.Timer(20, slow.set_exception, [TimeoutError("The runner waited for the slow chunk.")])
    rescue.start()
    chunks = runner.chunks([(SimpleNamespace(matches=[], games_per_unit=1), range(10**12))])
    received = [units for _, (_, units, _) in zip(range(200), chunks, strict=False)]
    rescue.cancel()
    assert received == submitted[:200]
