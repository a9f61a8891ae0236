"""Times the real `bluffsim run` beside the plain C baselines, and prints the table of docs/internals/speed.md.

    python benchmarks/speed.py [--quick] [--target CPU ...] [--earlier FOLDER] [SECTION ...]

Start-up is set aside by running one game first, in the same process. The two sides of a ratio take turns, and the
median round counts, so that a busy moment on the machine favours neither.
"""

import argparse
import json
import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple
from unittest.mock import patch

from bluffsim.sim.core.variants import games
from bluffsim.sim.variant_loader import resolve_variant
from bluffsim.strategies.cheat import simple
from bluffsim.strategies.donut import simple as donut_simple

HERE = Path(__file__).parent
SAMPLES = HERE / "samples"
MULTI_CARD = "--variant multi-card --strategy simple --set opening_rank=2"
WITHOUT_START_UP = """
import sys, time
from bluffsim.commands import cli
for games in ("1", sys.argv[1]):
    print("RUN")
    start = time.perf_counter()
    cli(["run", *sys.argv[2:], "--games", games, "--seed", "1", "--format", "json"], standalone_mode=False)
print("RUN", time.perf_counter() - start)
"""
# This uses only the public API, so that an earlier release can run it too.
BY_API = """
import sys, time, bluffsim
for games in (1, int(sys.argv[3])):
    start = time.perf_counter()
    result = bluffsim.run(sys.argv[1], strategy=sys.argv[2], games=games, seed=1, threads=1, progress=False)
print(time.perf_counter() - start, result.to_dict()["turns"]["mean"] * games)
"""
DECISION_ROWS = """
import sys, time, bluffsim
variant, count = sys.argv[1], int(sys.argv[2])
bluffsim.run(variant, strategy="simple", games=1, decisions=1, progress=False)
start = time.process_time()
rows = bluffsim.run(variant, strategy="simple", games=count, seed=1, decisions=count, progress=False).decisions
print(len(rows) / (time.process_time() - start))
"""


class Timing(NamedTuple):
    seconds: float
    megabytes: float
    printed: str


class Pace(NamedTuple):
    seconds: float
    games: int
    turns: float
    decisions: float = 0


Line = tuple[str, str]  # measure, figure


def timed(*command: str | Path, **environment: str) -> Timing:
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | environment)
    printed = child.stdout.read() if child.stdout else ""
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{' '.join(map(str, command))} failed")
    return Timing(
        time.perf_counter() - start, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10), printed
    )


def run(arguments: str, count: int, **environment: str) -> Timing:
    line = f"-m bluffsim run {arguments} --games {count} --seed 1 --format json"
    return timed(sys.executable, *line.split(), **environment)


def _faster(now: float, earlier: list[float]) -> str:
    return "".join(f" ({each / now:.1f}× as fast as the earlier release)" for each in earlier)


class Benchmark:
    """Each method that `SECTIONS` names yields rows of the table."""

    def __init__(self, folder: Path, quick: bool, target: str, earlier: Path | None) -> None:
        self.folder, self.target = folder, target
        self.releases: list[dict[str, str]] = [{}, *([{"PYTHONPATH": str(earlier.resolve())}] if earlier else [])]
        self.rounds, self.million = (1, 200_000) if quick else (5, 1_000_000)

    def bluffsim(self, arguments: str, millions: float, threads: int = 1) -> Callable[[], Pace]:
        def measure() -> Pace:
            line = f"{int(millions * self.million)} {arguments} --threads {threads}".split()
            *_, printed, seconds = timed(sys.executable, "-c", WITHOUT_START_UP, *line).printed.split("RUN")
            result: dict[str, Any] = json.loads(printed)
            turns = result["turns"]["mean"] * result["games"]
            asked = sum(rate["of"] for rate in result["rates"] if rate["measure"] == "calls")
            return Pace(float(seconds), result["games"], turns, turns + asked)

        return measure

    def c(self, name: str, millions: float) -> Callable[[], Pace]:
        program = self.folder / name
        flags = "-O3", f"-march={self.target}"
        subprocess.run([os.environ.get("CC", "cc"), *flags, HERE / f"{name}.c", "-o", program], check=True)

        def measure() -> Pace:
            result = json.loads(timed(program, str(int(millions * self.million))).printed)
            return Pace(result["seconds"], result["games"], result["turns"])

        return measure

    def medians(self, unit: str, *measures: Callable[[], Pace], rounds: int | None = None) -> list[float]:
        """Run the measures in turn for some rounds, and return each one's median nanoseconds per `unit`."""
        paces = [[measure() for measure in measures] for _ in range(rounds or self.rounds)]
        return [median(p.seconds / getattr(p, unit) * 1e9 for p in column) for column in zip(*paces, strict=True)]

    def cheat(self) -> Iterator[Line]:
        ours, theirs = self.medians("turns", self.bluffsim(MULTI_CARD, 2), self.c("cheat", 2))
        figure = f"{theirs / ours:.2f}× ({ours:.1f} ns a turn; C {theirs:.1f})"
        yield "multi-card, four `simple`, one core, over plain C", figure

    def donut(self) -> Iterator[Line]:
        ours, theirs = self.medians(
            "games", self.bluffsim("--variant number-bluff --strategy simple", 10), self.c("donut", 10)
        )
        figure = f"{theirs / ours:.2f}× ({ours:.0f} ns a game; C {theirs:.0f})"
        yield "`number-bluff`, four `simple`, one core, over plain C", figure

    def threads(self) -> Iterator[Line]:
        one, two = self.medians("turns", self.bluffsim(MULTI_CARD, 2), self.bluffsim(MULTI_CARD, 4, threads=2))
        yield "two threads over one", f"{one / two:.2f}×"

    def variants(self) -> Iterator[Line]:
        names = [name for name, variant in games()["cheat"].variants.items() if variant.printed]
        tables = {name: f"--variant {name} --strategy simple" for name in names}
        tables["ten"] = "--variant multi-card --strategy simple --players 10"
        # Some of these last ten or fifty times as long as others, so each gets about the same number of turns.
        turns = {name: json.loads(run(table, 2000).printed)["turns"]["mean"] for name, table in tables.items()}
        measures = [self.bluffsim(table, 80 / turns[name]) for name, table in tables.items()]
        times = dict(zip(tables, self.medians("decisions", *measures, rounds=min(self.rounds, 3)), strict=True))
        slowest, baseline = max(names, key=times.__getitem__), times["multi-card"]
        figure = f"{times[slowest] / baseline:.2f}× (`{slowest}`)"
        yield "a decision in the slowest printed Cheat variant, against multi-card", figure
        yield "a decision with ten players, against four", f"{times['ten'] / baseline:.2f}×"

    def strategies(self) -> Iterator[Line]:
        copy = self.folder / "copy.py"
        copy.write_text(Path(simple.__file__).read_text() + "\n")
        tables = [f"--variant multi-card{strategy}" for strategy in (" --strategy simple", f" --strategy {copy}", "")]
        built_in, users, default = self.medians("turns", *(self.bluffsim(table, 1) for table in tables))
        yield "a turn of a user's copy of `simple`, against the built-in", f"{users / built_in:.2f}×"
        yield "a turn of the default strategy, against `simple`: multi-card", f"{default / built_in:.2f}×"
        tables = ["--variant number-bluff --strategy simple", "--variant number-bluff"]
        built_in, default = self.medians("turns", *(self.bluffsim(table, 4) for table in tables))
        yield "the same in `number-bluff`", f"{default / built_in:.2f}×"
        whole = median(run("--variant multi-card", 1_000_000).seconds for _ in range(self.rounds))
        yield "a million multi-card games of the default strategy, all cores, with start-up", f"{whole:.1f} s"

    def strong(self) -> Iterator[Line]:
        millions = {"simple": 2, "regular": 1, "expert": 0.5, "champion": 0.02, f"{SAMPLES}/rank_cycle.py": 0.2}
        measures = [self.bluffsim(f"--variant multi-card --strategy {name}", millions[name]) for name in millions]
        baseline, *times = self.medians("turns", *measures)
        for name, taken in zip(list(millions)[1:], times, strict=True):
            yield (
                f"a multi-card turn of `{Path(name).name}`, in turns of `simple`",
                f"{taken / baseline:.1f} ({taken:,.0f} ns)",
            )

    def samples(self) -> Iterator[Line]:
        def measure(variant: str, name: str, millions: float, release: dict[str, str]) -> Pace:
            command = sys.executable, "-P", "-c", BY_API, variant, SAMPLES / name, str(int(millions * self.million))
            seconds, turns = map(float, timed(*command, **release).printed.split())
            return Pace(seconds, 0, turns)

        cheat = {"hypergeometric.py": 0.04, "profiler.py": 0.02, "scorer.py": 0.05, "rank_cycle.py": 0.1}
        for case in [*(("multi-card", *each) for each in cheat.items()), ("number-bluff", "bayes.py", 0.3)]:
            measures = (partial(measure, *case, release) for release in self.releases)
            now, *before = self.medians("turns", *measures, rounds=min(self.rounds, 3))
            yield f"a `{case[0]}` turn of `{case[1]}`", f"{now:,.0f} ns{_faster(now, before)}"

    def report(self) -> Iterator[Line]:
        def seconds(release: dict[str, str]) -> float:
            out = Path(tempfile.mkdtemp(dir=self.folder)) / "report"
            return timed(
                sys.executable, "-P", "-m", "bluffsim", "report", "--seed", "1", "--out", out, **release
            ).seconds

        _, *rounds = ([seconds(release) for release in self.releases] for _ in range(1 + min(self.rounds, 2)))
        now, *before = map(median, zip(*rounds, strict=True))
        yield "the default report, once everything is compiled, on all cores", f"{now:.0f} s{_faster(now, before)}"

    def python(self) -> Iterator[Line]:
        for variant, module, millions in (("multi-card", simple, 0.001), ("number-bluff", donut_simple, 0.01)):
            copy = self.folder / f"{variant.replace('-', '_')}.py"
            copy.write_text(Path(str(module.__file__)).read_text() + "\n")
            (taken,) = self.medians(
                "turns", self.bluffsim(f"--variant {variant} --strategy {copy} --no-compile", millions)
            )
            yield (
                f"`--no-compile`, with a user's copy of `simple` in every seat: `{variant}`",
                f"{1e9 / taken:,.0f} turns a second",
            )

    def decisions(self) -> Iterator[Line]:
        for variant, count in (("multi-card", 2000), ("number-bluff", 8000)):
            command = sys.executable, "-c", DECISION_ROWS, variant, str(count)
            pace = median(float(timed(*command).printed) for _ in range(self.rounds))
            yield f"rows of decisions, four `simple`: `{variant}`", f"{pace:,.0f} a second"

    def rules(self) -> Iterator[Line]:
        examples = HERE.parent / "examples" / "rules"
        for variant, millions in (("multi-card", 0.5), ("number-bluff", 3)):
            files = [
                file
                for file in sorted(examples.glob("*.py"))
                if resolve_variant(file).game is resolve_variant(variant).game
            ]
            tables = [f"--variant {variant}{joined} --strategy simple" for joined in ("", *(f"+{f}" for f in files))]
            baseline, *times = self.medians("turns", *(self.bluffsim(table, millions) for table in tables))
            for file, taken in zip(files, times, strict=True):
                yield f"a turn under `{file.name}`, against `{variant}`", f"{taken / baseline:.2f}×"
        edited, seconds = self.folder / "edited_rule.py", []
        for _ in range(self.rounds):  # never the same twice, or the cache would have it
            edited.write_text(
                f"{(examples / 'soft_call.py').read_text().rstrip()} if table.turn < {time.time_ns()} else table.pile"
            )
            seconds.append(run(f"--variant multi-card+{edited} --strategy simple", 1000).seconds)
        yield "first run of an edited rule file", f"{median(seconds):.1f} s"

    def start_up(self) -> Iterator[Line]:
        rounds = []
        for _ in range(self.rounds):
            cache = {"BLUFFSIM_CACHE": tempfile.mkdtemp(dir=self.folder)}
            edited = self.folder / "edited.py"
            edited.write_text(source := Path(simple.__file__).read_text())
            tables = ["--variant multi-card", "--variant multi-card", f"--variant multi-card --strategy {edited}"]
            imports = timed(sys.executable, "-c", "import numba, pandas")
            rounds.append([imports.seconds, *(run(table, 1000, **cache).seconds for table in tables)])
            edited.write_text(source.replace("view.luck <", "view.luck + 0.01 <"))  # which is in both decisions
            rounds[-1].append(run(tables[-1], 1000, **cache).seconds)
        imports, first, later, written, changed = map(median, zip(*rounds, strict=True))
        yield (
            "first `run` on an empty cache, over importing numba and pandas",
            f"{first / imports:.1f}× ({first:.1f} s)",
        )
        yield "a later `run --games 1000`, over the same", f"{later / imports:.2f}× ({later:.2f} s)"
        yield (
            "first run of a strategy file with both decisions, over a later run",
            f"{written / later:.1f}× ({written:.1f} s)",
        )
        yield "first run after an edit to both, over the same", f"{changed / later:.1f}× ({changed:.1f} s)"

    def compare(self) -> Iterator[Line]:
        command = sys.executable, *["-m", "bluffsim", "compare", "--variant", "multi-card", "--seed", "1"]
        caches = (tempfile.mkdtemp(dir=self.folder) for _ in range(min(self.rounds, 3)))
        rounds = [[timed(*command, BLUFFSIM_CACHE=cache).seconds for _ in range(2)] for cache in caches]
        first, later = map(median, zip(*rounds, strict=True))
        yield "first `compare` of the Cheat roster, over a later one", f"{first / later:.1f}× ({first:.0f} s)"

    def scale(self) -> Iterator[Line]:
        for name, table in (("multi-card", MULTI_CARD), ("`number-bluff`", "--variant number-bluff")):
            start_up = median(run(table, 1).seconds for _ in range(3))
            one, ten, hundred = (run(table, self.million * times) for times in (1, 10, 100))
            sizes = f"{self.million / 1e6:g}M, {self.million / 1e5:g}M and {self.million / 1e4:g}M games"
            growth = (hundred.seconds - start_up) / (ten.seconds - start_up)
            yield f"{name}: time at ten times the games", f"{growth:.1f}×"
            yield (
                f"{name}: memory at {sizes}",
                ", ".join(f"{t.megabytes:.0f}" for t in (one, ten, hundred)) + " MB",
            )


SECTIONS = ("cheat", "donut", "threads", "strong", "samples", "start_up", "compare", "report")
SECTIONS += ("variants", "strategies", "python", "decisions", "rules", "scale")


def lines(benchmark: Benchmark, section: str) -> list[Line]:
    chosen = {} if benchmark.target == "native" else {"NUMBA_CPU_NAME": benchmark.target, "NUMBA_CPU_FEATURES": ""}
    with patch.dict(os.environ, chosen):
        return list(getattr(benchmark, section)())


def main() -> None:
    parser = argparse.ArgumentParser(description=(__doc__ or "").partition("\n")[0])
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"of {', '.join(SECTIONS)}; all by default")
    parser.add_argument("--quick", action="store_true", help="one short round: to see that it works, not to quote")
    parser.add_argument(
        "--target", action="append", help="a CPU to compile both sides for; native and x86-64-v3 if none"
    )
    parser.add_argument("--earlier", type=Path, help="a checkout of an earlier release, for `samples` and `report`")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(SECTIONS):
        parser.error(f"no such section: {', '.join(unknown)}")
    targets = arguments.target or ["native", *["x86-64-v3"] * (platform.machine() in ("x86_64", "AMD64"))]
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
    print(f"| measure | {' | '.join(targets)} |\n|---|{'---|' * len(targets)}")
    with tempfile.TemporaryDirectory() as folder:
        benchmarks = [Benchmark(Path(folder), arguments.quick, target, arguments.earlier) for target in targets]
        for section in arguments.sections or SECTIONS:
            for row in zip(*(lines(benchmark, section) for benchmark in benchmarks), strict=True):
                print(f"| {row[0][0]} | {' | '.join(figure for _, figure in row)} |", flush=True)


if __name__ == "__main__":
    main()
