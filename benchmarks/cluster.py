"""Measures what Dask costs over threads on the same cores, for docs/internals/speed.md.

    python benchmarks/cluster.py [--seconds 60] [--rounds 2]

It times the real `bluffsim run`, start-up and all, on as many games as take threads about that long. The two take
turns, and the best round of each counts. It also times how fast one client can hand out chunks and add them up.
"""

import argparse
import json
import subprocess
import sys
import time

from bluffsim.analyses.execution.cluster.pool import DaskPool
from bluffsim.analyses.run import RunJob
from bluffsim.analyses.scheduling.schedule import Schedule
from bluffsim.sim.engine.jobs.runner import Runner, cores
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.loading.loader import line_up

VARIANT, STRATEGY = "multi-card", "simple"
DASK = ("--scheduler", "local")


def run(games: int, *options: str) -> tuple[float, str]:
    line = f"run --variant {VARIANT} --strategy {STRATEGY} --seed 1 --games {games} --format json"
    start = time.perf_counter()
    printed = subprocess.check_output([sys.executable, "-m", "bluffsim", *line.split(), *options], text=True)
    return time.perf_counter() - start, json.loads(printed)["checksum"]


def seconds_per_chunk(chunks: int = 300) -> float:
    """Return this process's CPU time per chunk, the scheduler's included. That is what bounds a large cluster."""
    rules = ruleset(VARIANT)
    job = RunJob(Schedule.of(rules, line_up(STRATEGY, rules), 1))
    with Runner(DaskPool("local")) as runner:
        runner.tally(job, range(1))
        start = time.process_time()
        runner.tally_each([(job, range(2000))] * chunks)
        return (time.process_time() - start) / chunks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--rounds", type=int, default=2)
    arguments = parser.parse_args()

    run(1)  # compiles, if need be
    start_up, dask_start_up, trial = run(1)[0], run(1, *DASK)[0], 3_000_000 * cores()
    games = int(trial * arguments.seconds / (run(trial)[0] - start_up))
    rounds = [(run(games), run(games, *DASK)) for _ in range(arguments.rounds)]
    if len({checksum for pair in rounds for _, checksum in pair}) > 1:
        sys.exit("The results differ.")
    threads, dask = (min(seconds for seconds, _ in column) for column in zip(*rounds, strict=True))
    print(f"{games:,} games of {VARIANT} on {cores()} cores, with identical results\n")
    print("| measure | figure |\n|---|---|")
    print(f"| threads | {threads:.1f} s |")
    print(f"| `--scheduler local` | {dask:.1f} s |")
    print(f"| overhead (goal: under 15%) | {dask / threads - 1:.1%} |")
    print(f"| starting the local cluster, which is part of that | {dask_start_up - start_up:.1f} s |")
    print(f"| CPU time of the client and the scheduler, for each chunk | {seconds_per_chunk() * 1000:.1f} ms |")


if __name__ == "__main__":
    main()
