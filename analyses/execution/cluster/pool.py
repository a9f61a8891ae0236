"""`DaskPool`, which plays a `Runner`'s chunks on a Dask cluster.

`bluffsim/api/common/running.py` imports it only when a scheduler is asked for, since Dask is optional.
"""

import inspect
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
from concurrent.futures import CancelledError, Future, InvalidStateError
from contextlib import ExitStack, suppress
from importlib import import_module
from queue import SimpleQueue
from typing import Any

import dask
from distributed import Client, KilledWorker, LocalCluster
from distributed.versions import VersionMismatchWarning

from bluffsim.analyses.execution.cluster import task, worker
from bluffsim.analyses.execution.cluster.connection import checked_address, connect, within
from bluffsim.analyses.execution.cluster.payload import pack
from bluffsim.sim.engine.jobs.runner import Job, cores
from bluffsim.sim.engine.jobs.tally import Tally
from bluffsim.sim.errors import InputError, RunError
from bluffsim.sim.util.interrupts import uninterrupted
from bluffsim.sim.util.text import join_words, quoted
from bluffsim.sim.version import VERSION

WORKERLESS_SECONDS = 20
_WATCH_SECONDS = 0.5
_SMALL_PAYLOAD = 100_000  # bytes
_LIBRARIES = {"distributed": "Dask", "numpy": "numpy", "pandas": "pandas"}  # whose versions may have to agree


class DaskPool:
    """A `Pool` on Dask. `scheduler` is "local", an address, or the caller's own `Client`, which is left open.

    It needs no worker to begin with: an adaptive cluster starts one only when it is given work.
    """

    def __init__(self, scheduler: object, local_workers: int | None = None) -> None:
        self.size = 1
        self._release = f"bluffsim {VERSION} (build {worker.build()})"
        self._task_source = inspect.getsource(task)
        self._packed: tuple[Job, Any] | None = None
        self._sent: SimpleQueue[tuple[Any, Future[Any]] | None] = SimpleQueue()
        self._held: dict[str, Any] = {}  # our tasks, released by hand, since a traceback could keep one alive
        self._awaited: set[Future[Any]] = set()
        self._other_versions: set[str] = set()
        self._local: list[subprocess.Popen[bytes]] = []
        self._closed = threading.Event()
        self._cleanup = ExitStack()
        try:
            self._client = self._connect(scheduler, local_workers or cores())
            self._where = quoted(self._client.scheduler.address)
            if not self._local:
                self._check_workers()
            self._count_threads()
        except BaseException:
            self._cleanup.close()
            raise
        for target in (self._collect, self._watch):
            threading.Thread(target=target, daemon=True).start()

    @property
    def chunk_scale(self) -> int:
        """How many times longer a chunk is than on threads: two seconds, or more on a large cluster.

        That keeps the chunks that come back to about 50 a second at most.
        """
        return max(8, self.size // 12)

    def _connect(self, scheduler: object, local_workers: int) -> Any:
        if isinstance(scheduler, Client):
            if scheduler.status != "running" or scheduler.asynchronous:
                raise InputError("The Dask client must be open, and not asynchronous.")
            return scheduler
        if not isinstance(scheduler, str) or not scheduler.strip():
            raise InputError(f"A scheduler is 'local', an address or a Dask Client, not {quoted(scheduler)}.")
        self._silence_logs()
        client = connect(self._start_local(local_workers) if scheduler == "local" else checked_address(scheduler))
        self._cleanup.callback(_close, client)
        return client

    def _silence_logs(self) -> None:
        """Silence Dask until the pool closes. It logs tracebacks for failures that are reported here in a sentence."""
        for logger in map(logging.getLogger, ("distributed", "distributed.client", "tornado.application")):
            self._cleanup.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL + 1)
        self._cleanup.enter_context(warnings.catch_warnings(action="ignore", category=VersionMismatchWarning))

    def _start_local(self, workers: int) -> str:
        """Start a scheduler and worker processes on this machine, and return the scheduler's address.

        The workers are separate programs, because Dask's own would import the caller's script again and receive Ctrl-C.
        """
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
        command = [sys.executable, "-P", "-m", worker.__name__, cluster.scheduler_address, folder, str(os.getpid())]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        for _ in range(workers):
            process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=2,  # what a strategy prints goes to stderr
                env=environment,
                start_new_session=True,  # keeps Ctrl-C away on POSIX, as the next line does on Windows
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
            self._local.append(process)
        return str(cluster.scheduler_address)

    def _stop_local(self) -> None:
        for process in self._local:
            process.kill()
        for process in self._local:
            process.wait()

    def _watch(self) -> None:
        """Track the cluster's size, and fail the pending futures if no worker is there or on its way."""
        last_alive = time.monotonic()
        while not self._closed.wait(_WATCH_SECONDS):
            try:
                if self._count_threads() or not self._awaited or self._workers_coming():
                    last_alive = time.monotonic()
                elif self._local:
                    raise RunError("Every worker of the local cluster has died.")
                elif time.monotonic() - last_alive > WORKERLESS_SECONDS:
                    raise self._failure(
                        f"The scheduler at {self._where} has had no worker for {WORKERLESS_SECONDS} seconds. Start one "
                        "with `dask worker ADDRESS`. One that leaves at once may have another version of Dask."
                    )
            except RunError as error:
                for future in list(self._awaited):
                    _complete(future.set_exception, error)

    def _count_threads(self) -> int:
        try:
            threads = sum(
                self._client.sync(self._client.scheduler.ncores, callback_timeout=WORKERLESS_SECONDS).values()
            )
        except Exception:  # a closed client fails in many ways
            raise self._lost() from None
        self.size = max(threads, len(self._local), 1)
        return int(threads)

    def _workers_coming(self) -> bool:
        """Return whether a worker is starting. A caller's cluster may wait hours in a batch queue for one."""
        requested = getattr(self._client.cluster, "requested", None)
        return bool(requested) or any(process.poll() is None for process in self._local)

    def _lost(self) -> RunError:
        return self._failure(f"The connection to the scheduler at {self._where} was lost.")

    def _failure(self, message: str) -> RunError:
        """Return an error that also names any library versions that differ.

        Those often work, so only a failure does.
        """
        if self._other_versions:
            message += (
                f" The cluster has {join_words(sorted(self._other_versions))}, which may be why. "
                "Install the same versions everywhere."
            )
        return RunError(message)

    def _check_workers(self) -> None:
        self._check_versions()
        answers = self._ask_workers(lambda: self._client.run(eval, *self._task(), on_error="ignore"))
        for name, answer in answers.items():
            if answer:
                raise _mismatch(f"The worker {quoted(name)}", answer)

    def _check_versions(self) -> None:
        reported = self._ask_workers(self._client.get_versions)
        for name, versions in {self._client.scheduler.address: reported["scheduler"], **reported["workers"]}.items():
            python = ".".join(versions.get("host", {}).get("python", "").split(".")[:2])  # a lost worker gives none
            if python and f"Python {python}" != task.python():
                raise RunError(
                    f"The cluster has Python {python} at {quoted(name)}, but this is {task.python()}. "
                    "They must be the same."
                )
            for library in _LIBRARIES if name in reported["workers"] else ["distributed"]:
                theirs, ours = versions.get("packages", {}).get(library), import_module(library).__version__
                if theirs and theirs != ours:
                    self._other_versions.add(f"{_LIBRARIES[library]} {theirs} (this is {ours})")

    def _ask_workers(self, question: Callable[[], Any]) -> Any:
        try:
            return within(WORKERLESS_SECONDS, question)
        except OSError:
            raise self._failure(f"A worker of the scheduler at {self._where} does not answer. Restart it.") from None
        except Exception as error:
            raise self._failure(f"The cluster at {self._where} failed: {type(error).__name__}: {error}.") from None

    def _task(self, *work: object) -> tuple[str, dict[str, Any]]:
        """Return the arguments with which `eval` runs `task.play` from its source text."""
        names = {"source": self._task_source, "scope": {}, "arguments": [task.python(), self._release, *work]}
        return "exec(source, scope) or scope['play'](*arguments)", names

    def submit(self, job: Job, units: range) -> "Future[tuple[Tally, float]]":
        sent = self._send("bluffsim", eval, *self._task(self._payload(job), units))
        future: Future[tuple[Tally, float]] = Future()
        self._awaited.add(future)
        future.add_done_callback(self._awaited.discard)
        self._sent.put((sent, future))
        return future

    def _send(self, name: str, function: Callable[..., Any], *arguments: object) -> Any:
        try:
            with uninterrupted():
                sent = self._client.submit(function, *arguments, key=f"{name}-{uuid.uuid4().hex}")
                self._held[sent.key] = sent
        except Exception as error:
            raise self._lost() from error
        return sent

    def _release_task(self, key: str) -> None:
        if sent := self._held.pop(key, None):
            sent.release()

    def _payload(self, job: Job) -> Any:
        """Return the pickled job, or if that is large a Dask future of it.

        A large one is sent once, as a task, because scattered data would be lost with the worker that held it.
        """
        if self._packed is None or self._packed[0] is not job:
            if self._packed and not isinstance(self._packed[1], bytes):
                self._release_task(self._packed[1].key)  # the scheduler keeps it for the chunks that need it
            payload = pack(job)
            if len(payload) > _SMALL_PAYLOAD:
                with warnings.catch_warnings(action="ignore"):
                    payload = self._send("payload", bytes, payload)
            self._packed = job, payload
        return self._packed[1]

    def _collect(self) -> None:
        """Pass each submitted chunk's result or error to its future, in order. It runs on a thread of its own."""
        while (item := self._sent.get()) and not self._closed.is_set():
            sent, future = item
            try:
                try:
                    result = self._fetch(sent)
                finally:
                    self._release_task(sent.key)
                _complete(future.set_result, result)
            except BaseException as error:  # whatever it is, the main thread must get it
                _complete(future.set_exception, error)

    def _fetch(self, sent: Any) -> tuple[Tally, float]:
        try:
            answer = sent.result()  # with a time limit, a large answer on a slow line would never arrive
        except KilledWorker:
            raise self._failure("Several workers died in turn while playing the same games. See their logs.") from None
        except CancelledError:
            raise self._lost() from None
        except Exception as error:
            if self._client.status != "running":
                raise self._lost() from None
            raise self._worker_failed(f"A worker failed: {type(error).__name__}: {error}.") from error
        if isinstance(answer, str):
            raise _mismatch("A worker", answer)
        try:
            result: tuple[Tally, float] | Exception = pickle.loads(answer)
        except Exception as error:
            raise self._worker_failed(f"A worker's answer cannot be read: {type(error).__name__}: {error}.") from None
        if isinstance(result, worker.UnpackError):
            raise self._worker_failed(str(result))
        if isinstance(result, Exception):
            raise result
        return result

    def _worker_failed(self, message: str) -> RunError:
        with suppress(RunError):
            self._check_versions()  # it may have joined late
        return self._failure(message)

    def close(self) -> None:
        with uninterrupted():
            self._closed.set()
            self._sent.put(None)
            for key in list(self._held):
                self._release_task(key)
        self._cleanup.close()


def _mismatch(who: str, difference: str) -> RunError:
    return RunError(f"{who} {difference}. Install the same version on every worker.")


def _complete(setter: Callable[[Any], None], outcome: object) -> None:
    with suppress(InvalidStateError):  # the other thread was first
        setter(outcome)


def _close(resource: Any) -> None:
    with suppress(Exception):  # the result stands, whatever has become of the cluster
        resource.close(timeout=2)
