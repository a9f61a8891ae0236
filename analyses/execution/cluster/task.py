"""The task that a worker is given. It travels as text, since another Python would crash on this one's bytecode.

So it can say what is wrong with a worker that has another Python, no bluffsim, or another.
"""

import sys
from importlib import import_module


def python() -> str:
    return f"Python {sys.version_info[0]}.{sys.version_info[1]}"


def play(their_python: str, their_release: str, *work: object) -> "str | bytes":
    """What the games gave, as bytes; or as text, how this worker differs from the client, if it does."""
    if python() != their_python:
        return f"has {python()}, but this is {their_python}"
    try:
        release = f"bluffsim {getattr(import_module('bluffsim'), '__version__', 'of no version')}"
    except ImportError:
        release = "no bluffsim"
    if their_release.startswith(f"{release} "):
        worker = import_module("bluffsim.analyses.execution.cluster.worker")
        release += f" (build {worker.build()})"
    if release != their_release:
        return f"has {release}, but this is {their_release}"
    return worker.play(*work) if work else ""
