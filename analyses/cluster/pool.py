"""Chunks played by a Dask cluster. Import it only when one is asked for."""

import logging
import os
import pickle
import subprocess
import sys
import tempfile
import threading
import time
import uuid
import warnings
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack, suppress
from importlib import import_module
from queue import SimpleQueue
from typing import Any

import dask
from distributed import Client, KilledWorker, LocalCluster

from bluffsim.analyses.cluster import worker
from bluffsim.analyses.cluster.parcel import pack
from bluffsim.sim.engine.runner import Job, cores
from bluffsim.sim.engine.tally import Tally
from bluffsim.sim.errors import InputError, RunError
from bluffsim.sim.text import quoted
from bluffsim.sim.version import VERSION

CONNECT_SECONDS = 10
WORKERLESS_SECONDS = 20
_SMALL_PARCEL = 100_000  # bytes


class Cluster:
    """A `Pool`. `scheduler` is "local", an address, or the caller's own `Client`, which is left open."""

    def __init__(self, scheduler: object, local_workers: int | None = None) -> None:
        self.size = 1
        self._release = f"bluffsim {VERSION} (build {worker.build()})"
        self._task = _task()
        self._packed: tuple[Job, Any] | None = None
        self._sent: SimpleQueue[tuple[Any, Future[Any]] | None] = SimpleQueue()
        self._in_flight: dict[str, Any] = {}
        self._local: list[subprocess.Popen[bytes]] = []
        self._closed = False
        self._cleanup = ExitStack()
        try:
            self._client = self._connect(scheduler, local_workers or cores())
            self._where = quoted(self._client.scheduler.address)
            self._await_workers()
            if not self._local:
                self._check_workers()
        except BaseException:
            self._cleanup.close()
            raise
        threading.Thread(target=self._collect, daemon=True).start()

    @property
    def chunk_scale(self) -> int:
        """Two seconds' worth, and more on a large cluster, so that about 50 chunks a second come back at most."""
        return max(8, self.size // 12)

    def _connect(self, scheduler: object, local_workers: int) -> Any:
        if isinstance(scheduler, Client):
            if scheduler.status != "running" or scheduler.asynchronous:
                raise InputError("The Dask client must be open, and not asynchronous.")
            return scheduler
        if not isinstance(scheduler, str) or not scheduler.strip():
            raise InputError(f"A scheduler is 'local', an address or a Dask Client, not {quoted(scheduler)}.")
        self._hush()
        address = self._start_local(local_workers) if scheduler == "local" else _checked_address(scheduler)
        try:
            with warnings.catch_warnings(action="ignore"):  # of versions, which are checked below
                client = _within(
                    CONNECT_SECONDS, lambda: Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
                )
        except Exception:  # each transport has its own errors
            raise RunError(
                f"No Dask scheduler answered at {quoted(scheduler)} within {CONNECT_SECONDS} seconds. "
                "Check the address, and that `dask scheduler` is running there."
            ) from None
        self._cleanup.callback(_close, client)
        return client

    def _hush(self) -> None:
        """Dask logs a traceback for what is said here in a sentence."""
        for logger in map(logging.getLogger, ("distributed", "distributed.client", "tornado.application")):
            self._cleanup.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL + 1)

    def _start_local(self, workers: int) -> str:
        """Workers are programs of their own: Dask's would import the caller's script again, and hear Ctrl-C."""
        folder = self._cleanup.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        with dask.config.set({"distributed.scheduler.http.routes": [], "temporary-directory": folder}):
            cluster = LocalCluster(
                n_workers=0,
                host="127.0.0.1",
                dashboard_address="127.0.0.1:0",
                scheduler_kwargs={"dashboard": False},
                silence_logs=False,
            )
        self._cleanup.callback(_close, cluster)
        self._cleanup.callback(self._stop_local)
        command = [sys.executable, "-P", "-m", worker.__name__, cluster.scheduler_address, folder]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        for _ in range(workers):  # what a strategy prints goes to stderr
            self._local.append(
                subprocess.Popen(command, stdin=subprocess.PIPE, stdout=2, env=environment, start_new_session=True)
            )
        return str(cluster.scheduler_address)

    def _stop_local(self) -> None:
        for process in self._local:
            process.kill()
        for process in self._local:
            process.communicate()

    def _await_workers(self) -> None:
        """Also follows the cluster's size, which may change at any time."""
        deadline = time.monotonic() + WORKERLESS_SECONDS
        while not (threads := sum(self._ask("ncores").values())):
            starting = any(process.poll() is None for process in self._local)
            if self._closed or (not starting and (self._local or time.monotonic() > deadline)):
                raise RunError(
                    "Every worker of the local cluster has died."
                    if self._local
                    else f"The scheduler at {self._where} has had no worker for {WORKERLESS_SECONDS} seconds. "
                    "Start one with `dask worker ADDRESS`."
                )
            time.sleep(0.1)
        self.size = max(threads, len(self._local))

    def _ask(self, question: str) -> Any:
        try:
            return self._client.sync(getattr(self._client.scheduler, question), callback_timeout=WORKERLESS_SECONDS)
        except Exception:  # a closed client fails in many ways
            raise self._lost() from None

    def _lost(self) -> RunError:
        return RunError(f"The connection to the scheduler at {self._where} was lost.")

    def _check_workers(self) -> None:
        ours = sys.version_info[:2]
        found = self._ask_workers(self._client.get_versions)
        for name, versions in {self._client.scheduler.address: found["scheduler"], **found["workers"]}.items():
            python = versions.get("host", {}).get("python", "").split(".")[:2]  # a lost worker gives none
            if all(python) and tuple(map(int, python)) != ours:  # first, for it would crash on a function of ours
                raise RunError(
                    f"The cluster has Python {'.'.join(python)} at {quoted(name)}, but this is Python "
                    f"{ours[0]}.{ours[1]}. They must be the same."
                )
        answers = self._ask_workers(lambda: self._client.run(self._task, self._release, on_error="ignore"))
        for name, answer in answers.items():
            if answer:
                raise self._other_release(f"The worker {quoted(name)}", answer)

    def _ask_workers(self, question: Callable[[], Any]) -> Any:
        try:
            return _within(WORKERLESS_SECONDS, question)
        except OSError:
            raise RunError(f"A worker of the scheduler at {self._where} does not answer. Restart it.") from None

    def _other_release(self, who: str, theirs: str) -> RunError:
        return RunError(f"{who} has {theirs}, but this is {self._release}. Install the same version on every worker.")

    def submit(self, job: Job, units: range) -> "Future[tuple[Tally, float]]":
        try:
            parcel = self._parcel(job)
            sent = self._client.submit(self._task, self._release, parcel, units, key=f"bluffsim-{uuid.uuid4().hex}")
        except InputError:
            raise
        except Exception as error:
            raise self._lost() from error
        future: Future[tuple[Tally, float]] = Future()
        self._in_flight[sent.key] = sent
        self._sent.put((sent, future))
        return future

    def _parcel(self, job: Job) -> Any:
        """A large one is sent once, as a task: scattered data would be lost with the worker that held it."""
        if self._packed is None or self._packed[0] is not job:
            parcel = pack(job)
            if len(parcel) > _SMALL_PARCEL:
                with warnings.catch_warnings(action="ignore"):
                    parcel = self._client.submit(bytes, parcel, key=f"parcel-{uuid.uuid4().hex}")
            self._packed = job, parcel
        return self._packed[1]

    def _collect(self) -> None:
        checked = time.monotonic()
        while item := self._sent.get():
            sent, future = item
            try:
                while not future.done():
                    with suppress(TimeoutError):
                        future.set_result(self._fetch(sent))
                    if time.monotonic() - checked > 1 and not future.done():
                        self._await_workers()
                        checked = time.monotonic()
            except BaseException as error:  # whatever it is, the main thread must hear of it
                future.set_exception(error)
            self._in_flight.pop(sent.key, None)
            sent.release()  # a timeout's traceback may hold it, and the scheduler its task, until Python next collects

    def _fetch(self, sent: Any) -> tuple[Tally, float]:
        try:
            answer = sent.result(timeout=1)
        except KilledWorker:
            raise RunError("Several workers died in turn while playing the same games. See their logs.") from None
        except CancelledError:
            raise self._lost() from None
        except TimeoutError:
            raise
        except Exception as error:
            if self._client.status != "running":
                raise self._lost() from None
            raise RunError(f"A worker failed: {type(error).__name__}: {error}") from error
        if isinstance(answer, str):
            raise self._other_release("A worker", answer)
        result: tuple[Tally, float] | Exception = pickle.loads(answer)
        if isinstance(result, Exception):
            raise result
        return result

    def close(self) -> None:
        self._closed = True
        self._sent.put(None)
        for sent in list(self._in_flight.values()):
            sent.release()
        self._packed = None
        self._cleanup.close()


def _task() -> Callable[..., Any]:
    """Nested, so that it travels by value, and can say what is wrong with a worker that has no bluffsim, or another."""

    def play(release: str, *work: Any) -> str | bytes:
        try:
            package = import_module("bluffsim")  # whichever the worker has
        except ImportError:
            return "no bluffsim"
        here = f"bluffsim {getattr(package, '__version__', 'of no version')}"
        if release.startswith(f"{here} "):
            from bluffsim.analyses.cluster import worker

            here += f" (build {worker.build()})"
        if here != release:
            return here
        return worker.play(*work) if work else ""

    return play


def _checked_address(address: str) -> str:
    scheme, _, place = address.rpartition("://")
    host, _, port = place.rpartition(":")
    if scheme in ("", "tcp", "tls") and not (host and port.isascii() and port.isdigit() and int(port[:6]) < 2**16):
        raise InputError(f"The scheduler cannot be {quoted(address)}: it must be local, or as in tcp://HOST:8786.")
    return address


def _within(seconds: float, function: Callable[[], Any]) -> Any:
    """Dask's own time limits miss a server that accepts a connection and then says nothing."""
    future: Future[Any] = Future()

    def call() -> None:
        try:
            future.set_result(function())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=call, daemon=True).start()
    return future.result(seconds)


def _close(thing: Any) -> None:
    with suppress(Exception):  # the result stands, whatever has become of the cluster
        thing.close(timeout=2)
