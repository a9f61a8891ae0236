"""Times what users call, through the command line and the API, and prints that table of docs/internals/speed.md.

    python benchmarks/commands.py [--warm] [--threads N] [WORD ...]

Words choose the rows that contain one of them. The bots, the rule and the game in `samples/` are written as a user
would write them, with no thought for speed. Each figure is one run, in seconds on the clock.
"""

import argparse
import json
import os
import sys
import tempfile
from typing import Any, NamedTuple

from speed import HERE, timed

TIME_API = """
import json, sys, time, bluffsim
command, given, sizes = json.loads(sys.argv[1])
for options in (sizes[0], *sizes):  # the first call loads the code
    start = time.perf_counter()
    getattr(bluffsim, command)(*given, **options)
    print(time.perf_counter() - start)
"""


class Case(NamedTuple):
    command: str
    variant: str
    given: tuple[str, ...] = ()  # the arguments that have no name
    options: dict[str, Any] = {}  # noqa: RUF012
    games: tuple[int, ...] = ()  # small and large

    def __str__(self) -> str:
        return " ".join([self.command, *self.given, "--variant", self.variant, *arguments(self.options)])


def arguments(options: dict[str, Any]) -> list[str]:
    texts = {name: "=".join(*value.items()) if isinstance(value, dict) else value for name, value in options.items()}
    return [word for name, text in texts.items() for word in (f"--{name}", str(text))]


def run(variant: str, strategy: str, large: int) -> Case:
    return Case("run", variant, options={"strategy": strategy}, games=(1000, large))


CASES = [
    run("multi-card", "regular", 1_000_000),
    run("number-bluff", "regular", 1_000_000),
    *(run("multi-card", name, 100_000) for name in ("champion", "learned")),
    *(run("multi-card", f"{name}.py", 100_000) for name in ("rank_cycle", "hypergeometric", "profiler", "scorer")),
    run("number-bluff", "bayes.py", 1_000_000),
    run("multi-card+mercy.py", "regular", 100_000),
    run("coup_lite.py", "random", 1_000_000),
    Case("compare", "multi-card", ("scorer.py", "regular", "expert"), games=(2000, 200_000)),
    Case("sweep", "multi-card", options={"vary": {"players": "3..6"}}, games=(1000, 200_000)),
    Case("tune", "multi-card", ("hypergeometric.py",), games=(20_000, 500_000)),
    Case("exploit", "number-bluff", ("bayes.py",), games=(50_000, 1_000_000)),
    Case("explain", "multi-card", ("expert",), games=(50_000, 1_000_000)),
    Case("learn", "multi-card+mercy.py", games=(10_000, 200_000)),
    Case("report", "coup_lite.py", options={"players": 4}, games=(2000, 50_000)),
    Case("report", "multi-card+mercy.py", options={"players": 4}, games=(2000, 20_000)),
    Case("advise", "multi-card", options={"hand": "2,2,7,K", "due": 8}),
    Case("solve", "number-bluff:lives=1", options={"players": 2}),
    Case("replay", "multi-card", options={"strategy": "scorer.py", "game": 1}),
]


def row(case: Case, threads: int | None, is_cold: bool) -> list[float | None]:
    """Return the seconds for a small size: cold, warm, and by the API; and then for a large one, warm and by API."""
    common = {"seed": 1} | ({"threads": threads} if threads and case.command not in ("advise", "replay") else {})
    sizes = [common | {"games": games} for games in case.games] or [common]
    with tempfile.TemporaryDirectory() as folder:
        cache = {"BLUFFSIM_CACHE": folder} if is_cold else {}

        def typed(options: dict[str, Any]) -> float:
            with tempfile.TemporaryDirectory() as output:
                out = ["--out", f"{output}/{'report' if case.command == 'report' else 'result.json'}"]
                line = [*str(case).split(), *arguments(options), *out]
                return timed(sys.executable, "-m", "bluffsim", *line, **cache).seconds

        first, *warm = map(typed, [sizes[0], *sizes])
        calls = [{"variant": case.variant, **case.options, **size} for size in sizes]
        request = json.dumps([case.command, case.given, calls])
        _, *called = map(float, timed(sys.executable, "-c", TIME_API, request, **cache).printed.split())
    large = [warm[1], called[1]] if case.games else [None, None]
    return [first if is_cold else None, warm[0], called[0], *large]


def main() -> None:
    parser = argparse.ArgumentParser(description=(__doc__ or "").partition("\n")[0])
    parser.add_argument("words", nargs="*", metavar="WORD")
    parser.add_argument("--warm", action="store_true", help="use your own cache, and leave out the cold runs")
    parser.add_argument("--threads", type=int)
    chosen = parser.parse_args()
    os.chdir(HERE / "samples")
    print("| command | games | small: cold | warm | API | large: warm | API |\n|" + "---|" * 7)
    for case in CASES:
        if not chosen.words or any(word in str(case) for word in chosen.words):
            cells = (f"{seconds:.2f}" if seconds else "" for seconds in row(case, chosen.threads, not chosen.warm))
            print(f"| `{case}` | {'; '.join(f'{games:,}' for games in case.games)} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
