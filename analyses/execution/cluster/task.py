"""The task that `pool.py` gives a worker. It is sent as source text, as another Python would crash on our bytecode.

So it can report a worker that has another Python, no bluffsim, or another release of it.
"""

import sys
from importlib import import_module


def python() -> str:
    return f"Python {sys.version_info[0]}.{sys.version_info[1]}"


def play(client_python: str, client_release: str, *work: object) -> "str | bytes":
    """Return the pickled result of the work; or, as text, how this worker differs from the client.

    With no work it only checks, and returns "" if all is well.
    """
    if python() != client_python:
        return f"has {python()}, but this is {client_python}"
    try:
        release = f"bluffsim {getattr(import_module('bluffsim'), '__version__', 'of no version')}"
    except ImportError:
        release = "no bluffsim"
    if client_release.startswith(f"{release} "):
        worker = import_module("bluffsim.analyses.execution.cluster.worker")
        release += f" (build {worker.build()})"
    if release != client_release:
        return f"has {release}, but this is {client_release}"
    return worker.play(*work) if work else ""
