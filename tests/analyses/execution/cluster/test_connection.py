"""Finding, starting and losing a cluster."""

import shutil
import socket
import subprocess
import sys
from itertools import count
from types import SimpleNamespace

import dask
import psutil
import pytest
from distributed import Client, LocalCluster, Security

from bluffsim import InputError, RunError
from bluffsim.analyses.execution.cluster import connection
from bluffsim.analyses.execution.cluster import pool as cluster
from bluffsim.sim.engine.jobs.runner import Progress
from tests.clusters import run, scheduler_in, worker_in
from tests.processes import PATIENCE, python, wait_for


def test_no_workers_and_then_no_scheduler_end_a_run_with_a_message(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "WORKERLESS_SECONDS", 1)
    with scheduler_in(tmp_path) as scheduler:
        with pytest.raises(RunError, match="has had no worker"):
            run(scheduler=scheduler.address)
        monkeypatch.setattr(cluster, "WORKERLESS_SECONDS", PATIENCE)
        monkeypatch.setattr(Progress, "advance", lambda self, games: scheduler.kill())
        with worker_in(tmp_path, scheduler.address), pytest.raises(RunError, match=r"connection .* was lost"):
            run(scheduler=scheduler.address, games="1T", out=tmp_path / "r.json")


def test_a_local_cluster_listens_on_loopback_and_leaves_nothing(monkeypatch):
    me, listening = psutil.Process(), []
    before = set(me.children())

    def advance(self, games):
        for process in (me, *set(me.children()) - before):
            listening.extend(link.laddr.ip for link in process.net_connections() if link.status == psutil.CONN_LISTEN)

    with monkeypatch.context() as patch:
        patch.setattr(Progress, "advance", advance)
        there = run(scheduler="Local", threads=1)
    assert there.to_json() == run().to_json()
    assert set(listening) == {"127.0.0.1"}
    assert set(me.children()) == before


def test_a_local_worker_reads_no_stdin_and_leaves_with_its_parent(shared, tmp_path):
    """On Windows, a thread that waits on stdin blocks the import of numpy."""
    deaf = (
        "import os, runpy, sys; os.close(0); sys.stdin = None; runpy.run_module(sys.argv.pop(1), run_name='__main__')"
    )
    with python("-c", "import time; time.sleep(999)", cwd=tmp_path) as parent:
        arguments = (cluster.worker.__name__, shared.address, tmp_path, parent.pid)
        with python("-c", deaf, *arguments, cwd=tmp_path) as worker:
            wait_for(lambda: len(shared.client.nthreads()) == 2, worker)
            parent.kill()
            assert worker.wait(PATIENCE) == 0
    wait_for(lambda: len(shared.client.nthreads()) == 1)


def loopback_cluster(folder, **options):
    """In this process."""
    quiet = {"dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}, "local_directory": folder}
    return LocalCluster(
        n_workers=0, threads_per_worker=1, processes=False, host="127.0.0.1", **{"protocol": "tcp"} | quiet | options
    )


def test_an_adaptive_cluster_starts_for_the_work(tmp_path):
    with loopback_cluster(tmp_path) as adaptive, Client(adaptive, set_as_default=False) as client:
        adaptive.adapt(minimum=0, maximum=1, interval="50ms")
        assert run(scheduler=client).to_json() == run().to_json()


def test_a_worker_that_has_been_asked_for_is_awaited(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "_WATCH_SECONDS", 0.01)
    with loopback_cluster(tmp_path) as queue, Client(queue, set_as_default=False) as client:
        looks = iter(range(3))

        def coming(self, coming=cluster.DaskPool._workers_coming):
            if next(looks, None) == 2:
                queue.scale(1)
            return coming(self)

        monkeypatch.setattr(type(queue), "requested", {"in the queue"})
        monkeypatch.setattr(cluster.DaskPool, "_workers_coming", coming)
        monkeypatch.setattr(cluster, "time", SimpleNamespace(monotonic=count(step=1000).__next__))
        assert run(scheduler=client).games == 40_000


def test_a_scheduler_that_misunderstands_this_dask_is_no_wrong_address(tmp_path):
    with loopback_cluster(tmp_path) as older:
        older.scheduler.handlers["identity"] = lambda other_arguments: None
        with pytest.raises(RunError, match="another version of Dask"):
            run(scheduler=older.scheduler_address)


@pytest.mark.skipif(not shutil.which("openssl"), reason="makes its certificates with openssl")
def test_tls_works_and_each_fault_of_it_is_named(shared, tmp_path):
    def settings(own, trusted="ours"):
        files = {f"{role}.{part}": f"{own}.{part}" for role in ("client", "worker", "scheduler") for part in parts}
        files["ca-file"] = f"{trusted}.cert"
        return {f"distributed.comm.tls.{key}": str(tmp_path / file) for key, file in files.items()}

    parts = ("cert", "key")
    for name in ("ours", "theirs"):
        line = f"openssl req -x509 -newkey rsa:2048 -nodes -keyout {name}.key -out {name}.cert -subj /CN={name}"
        subprocess.run(line.split(), cwd=tmp_path, check=True, capture_output=True)
    with dask.config.set(settings("ours")):
        security = Security()
    with loopback_cluster(tmp_path, protocol="tls", security=security) as secure:
        secure.scale(1)
        address = secure.scheduler_address
        with dask.config.set(settings("ours")):
            assert run(scheduler=address).to_json() == run().to_json()
        for there, chosen, cause in [
            (address, {}, "needs TLS certificates"),
            (address, settings("missing"), "TLS files cannot be used"),
            (address, settings("ours", "theirs"), "TLS certificate .* is not trusted"),
            (address, settings("theirs"), "refuses this client's certificate"),
            (address.replace("tls:", "tcp:"), {}, "its address starts tls://"),
            (shared.address.replace("tcp:", "tls:"), settings("ours"), "the scheduler has no TLS"),
            (shared.address, settings("ours") | {"distributed.comm.require-encryption": True}, "requires TLS"),
        ]:
            with dask.config.set(chosen), pytest.raises(RunError, match=cause):
                run(scheduler=there)


@pytest.mark.parametrize("listens", [False, True])
def test_a_scheduler_that_does_not_answer_gets_a_message(cli, monkeypatch, listens):
    monkeypatch.setattr(connection, "CONNECT_SECONDS", 1)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        if listens:
            ours.listen()
        failed = cli(f"run --scheduler tcp://127.0.0.1:{ours.getsockname()[1]}")
    assert failed.exit_code == 1 and failed.stderr.startswith("Error: No Dask scheduler answered")


@pytest.mark.parametrize("scheduler", ["", "locl", "tcp://127.0.0.1", "127.0.0.1:99999", 8786, True])
def test_what_is_no_address_is_refused(scheduler, monkeypatch):
    monkeypatch.setattr(Client, "__init__", lambda *arguments, **options: pytest.fail("it tried to connect"))
    with pytest.raises(InputError, match="scheduler"):
        run(scheduler=scheduler)


def test_a_missing_extra_is_named(cli, monkeypatch):
    monkeypatch.delitem(sys.modules, cluster.__name__)
    monkeypatch.setitem(sys.modules, "distributed", None)
    refused = cli("run --scheduler local")
    assert refused.exit_code == 2 and 'pip install "dask[distributed]"' in refused.stderr
