"""A real `dask scheduler` and `dask worker`s, on loopback, in a folder that holds no strategy."""

import json
from contextlib import contextmanager

import bluffsim
from bluffsim.analyses.run import RunJob
from bluffsim.analyses.scheduling.schedule import Schedule
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.loading.loader import line_up
from tests.processes import python, wait_for

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@contextmanager
def scheduler_in(folder):
    file = folder / "scheduler.json"
    # It needs no bluffsim of its own.
    with python(
        "-m", "dask", "scheduler", *LOOPBACK, "--port", 0, "--scheduler-file", file, cwd=folder, PYTHONPATH=""
    ) as process:
        wait_for(lambda: file.exists() and file.read_text().rstrip().endswith("}"), process)
        process.address = json.loads(file.read_text())["address"]
        yield process


def worker_in(folder, address, **environment):
    options = ("--no-nanny", "--nthreads", 1, "--local-directory", folder)
    return python("-m", "dask", "worker", address, *LOOPBACK, *options, cwd=folder, **environment)


def run(variant="multi-card", **changes):
    return bluffsim.run(variant, **{"games": 40_000, "seed": 8, "progress": False} | changes)


def job(*strategies):
    rules = ruleset("multi-card")
    return RunJob(Schedule.of(rules, line_up(strategies, rules), 1))
