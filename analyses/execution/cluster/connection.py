"""Connects `pool.py` to a Dask scheduler, and turns each way of failing into a message that names the cause."""

import ssl
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from importlib.metadata import version
from typing import Any

from distributed import Client, Security
from distributed.comm.core import CommClosedError

from bluffsim.sim.errors import InputError, RunError
from bluffsim.sim.util.text import quoted

CONNECT_SECONDS = 10
_TLS_SETTINGS = "distributed.comm.tls in Dask's configuration: ca-file, client.cert and client.key"


def checked_address(address: str) -> str:
    """Return the address, or raise `InputError` if a TCP or TLS address lacks a host or a valid port."""
    scheme, _, place = address.rpartition("://")
    host, _, port = place.rpartition(":")
    if scheme in ("", "tcp", "tls") and not (host and port.isascii() and port.isdigit() and int(port[:6]) < 2**16):
        raise InputError(f"The scheduler cannot be {quoted(address)}: it must be local, or as in tcp://HOST:8786.")
    return address


def connect(address: str) -> Any:
    """Return a Dask `Client` of the scheduler at this address, or raise `RunError`."""
    _check_tls(address)
    try:
        return within(CONNECT_SECONDS, lambda: Client(address, timeout=CONNECT_SECONDS, set_as_default=False))
    except Exception as error:  # each transport has its own errors
        raise RunError(_failure_message(address, error)) from None


def _check_tls(address: str) -> None:
    try:
        security = Security().get_connection_args("client")
    except (OSError, ValueError) as error:
        raise RunError(f"Dask's TLS files cannot be used: {error}. Check {_TLS_SETTINGS}.") from None
    if address.startswith("tls://") and not security["ssl_context"]:
        raise RunError(f"{quoted(address)} needs TLS certificates, and Dask has none. Set {_TLS_SETTINGS}.")
    if address.startswith("tcp://") and security["require_encryption"]:
        raise RunError(f"Dask's configuration requires TLS, so the address must start tls://, not {quoted(address)}.")


def _failure_message(address: str, error: BaseException) -> str:
    where, causes = quoted(address), list(_causes(error))
    if untrusted := next((cause for cause in causes if isinstance(cause, ssl.SSLCertVerificationError)), None):
        return f"The TLS certificate of {where} is not trusted: {untrusted.verify_message}. Check {_TLS_SETTINGS}."
    unreached = any(isinstance(cause, TimeoutError | ConnectionRefusedError) for cause in causes)
    if any(isinstance(cause, ssl.SSLError) for cause in causes) or not unreached:
        if address.startswith("tls://") and isinstance(error, OSError | ValueError):
            return (
                f"TLS with {where} failed: {causes[-1]}. Either the scheduler has no TLS, and its address starts "
                f"tcp://, or it refuses this client's certificate. Check {_TLS_SETTINGS}."
            )
        if isinstance(error, CommClosedError):
            return f"{where} answered, but hung up. If it is a Dask scheduler with TLS, its address starts tls://."
        if isinstance(error, TypeError | KeyError | AttributeError):  # the two ends disagree on a message
            return (
                f"The scheduler at {where} seems to have another version of Dask than this {version('distributed')}: "
                f"{error}. Install the same version everywhere."
            )
    return (
        f"No Dask scheduler answered at {where} within {CONNECT_SECONDS} seconds. "
        "Check the address, and that `dask scheduler` is running there."
    )


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__


def within(seconds: float, function: Callable[[], Any]) -> Any:
    """Return the function's result, or raise `TimeoutError` after `seconds`.

    Dask's own time limits miss a server that accepts a connection and then says nothing.
    """
    future: Future[Any] = Future()

    def call() -> None:
        try:
            future.set_result(function())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=call, daemon=True).start()
    return future.result(seconds)
