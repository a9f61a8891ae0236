"""For the tests that need real processes."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parent.parent
PATIENCE = 180  # seconds; only a hang takes so long


@contextmanager
def python(*arguments, cwd, **environment):
    """A process that finds this checkout, and is killed at the end. Its output goes to files in its folder."""
    variables = {name: str(value) for name, value in (os.environ | {"PYTHONPATH": ROOT} | environment).items()}
    out, err = (Path(cwd, f"{time.monotonic_ns()}.{kind}") for kind in ("out", "err"))
    with out.open("w") as stdout, err.open("w") as stderr:
        command = [sys.executable, *map(str, arguments)]
        process = subprocess.Popen(command, cwd=cwd, env=variables, stdout=stdout, stderr=stderr)
    process.said = lambda: (out.read_text(encoding="utf-8"), err.read_text(encoding="utf-8"))
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def wait_for(condition, process=None):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        assert process is None or process.poll() is None, process.said()
        time.sleep(0.02)
