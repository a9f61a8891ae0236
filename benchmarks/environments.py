"""Measures steps per second in the vector and the PettingZoo environment, side by side. It needs the `rl` extra.

python benchmarks/environments.py [variant ...]

In both, an agent takes a legal action at random against three `regular`. Only the environment's own calls are timed, in
CPU time and on the clock. They take turns, and each figure is the median of the rounds.
"""

import sys
import time
from collections.abc import Callable, Iterator
from statistics import median
from typing import Any

import numpy as np

from bluffsim import rl

VARIANTS = ["classic", "multi-card", "same-rank", "number-bluff", "judge"]
SIZES, ROUNDS = [64, 1024, 4096], 5
SINGLE_STEPS, VECTOR_STEPS = 2000, 400_000


class Stopwatch:
    def __init__(self) -> None:
        self.cpu = self.clock = 0.0

    def __call__(self, function: Callable[..., Any], *arguments: Any) -> Any:
        cpu, clock = time.process_time(), time.perf_counter()
        result = function(*arguments)
        self.clock += time.perf_counter() - clock
        self.cpu += time.process_time() - cpu
        return result


def single(variant: str) -> Iterator[tuple[float, float]]:
    """Yield the PettingZoo environment's steps per second in each round, by CPU time and by the clock."""
    env, generator = rl.env(variant, players=4, strategy=[None, "regular"]), np.random.default_rng(1)
    env.reset(seed=1)
    mask = env.last()[0]["action_mask"]

    def step(action: int) -> Any:
        env.step(action)
        while any((seen := env.last())[2:4]):
            env.reset()
        return seen[0]["action_mask"]

    while True:
        watch = Stopwatch()
        for _ in range(SINGLE_STEPS):
            mask = watch(step, generator.choice(np.flatnonzero(mask)))
        yield SINGLE_STEPS / watch.cpu, SINGLE_STEPS / watch.clock


def vector(variant: str, games: int) -> Iterator[tuple[float, float]]:
    """Yield the same for a vector environment. It resets in the same step, so every step counted is an action."""
    env = rl.vector_env(variant, players=4, num_envs=games, autoreset_mode="SameStep")
    masks, generator = env.reset(seed=1)[1]["action_mask"], np.random.default_rng(1)
    while True:
        watch, calls = Stopwatch(), VECTOR_STEPS // games
        for _ in range(calls):
            actions = (generator.integers(1, 2**16, masks.shape, np.uint16) * masks).argmax(axis=1)
            masks = watch(env.step, actions)[4]["action_mask"]
        yield calls * games / watch.cpu, calls * games / watch.clock


def main(variants: list[str]) -> None:
    print(f"{'variant':14}{'environment':>14}{'CPU':>12}{'':7}{'clock':>12}")
    for variant in variants:
        runs = {"PettingZoo": single(variant), **{f"{games:,} games": vector(variant, games) for games in SIZES}}
        rounds = [{name: next(run) for name, run in runs.items()} for _ in range(ROUNDS)]
        for name in runs:
            cells = (
                f"{median(rates[name][by] for rates in rounds):12,.0f}"
                f"{median(rates[name][by] / rates['PettingZoo'][by] for rates in rounds):6.0f}×"
                for by in range(2)
            )
            print(f"{variant:14}{name:>14}{''.join(cells)}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or VARIANTS)
