"""Tunes the numbers of Cheat's `champion`, and writes them into its file.

    nice python benchmarks/tune_champion_cheat.py [--minutes 30] [--seed 1] [--stage NAME ...]

It carries on from the numbers now in the file. Each stage moves some of them by CMA-ES, with the champion alone against
tables of other strategies. A generation plays its candidates on the same deals, and no deal is used twice. A stage
ends after a fixed number of generations, so a seed repeats its result unless the time runs out first.
"""

import argparse
import re
import time
from collections.abc import Container
from dataclasses import dataclass, replace
from functools import cache
from itertools import cycle, islice
from pathlib import Path
from random import Random

import cma
import numpy as np

from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.engine.match import Match
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.cheat import champion
from bluffsim.strategies.loading.loader import load

CANDIDATES = 24
MAX_TURNS = 300  # a longer game counts as lost, which keeps the search quick
FIELD = ("simple", "casual", "regular", "expert", "expert", "planner", "planner", "counter", "adaptive", "honest")
ODDITIES = ("liar", "suspicious", "trusting", "random")


@dataclass(frozen=True)
class Matchup:
    variant: str
    opponents: str  # they fill the other seats in turn, if there are several with spaces between
    games: int
    players: int = 4


MULTI_CARD = Matchup("multi-card", "simple", 600)
UNCHECKED = Matchup("multi-card:opening_rank=A,callers=random", "simple:doubt_last=0,doubt_proven=0,random_lie=1", 400)
PASSERS = Matchup("same-rank", "honest", 100)
EXPERTS = Matchup("classic", "expert", 200)
SETS = ("multi-card", "multi-card", "multi-card+jokers", "multi-card+miscount", "multi-card+discard-fours")
SINGLES = ("classic", "classic", "descending", "miscount", "jokers", "discard-fours")
LOOSE = ("passing", "up-down", "repeat", "same-rank", "multi-card+up-down", "multi-card+passing")


@dataclass(frozen=True)
class Stage:
    moves: str  # the `kind_of` the parameters that it tunes
    always: tuple[Matchup, ...]
    variants: tuple[str, ...]  # each generation draws further matches from these
    drawn: int
    generations: int
    step: float = 1.0
    mixed: bool = False  # whether a drawn table seats several strategies


STAGES = {
    "singles": Stage("singles", (EXPERTS,), SINGLES, drawn=3, generations=30),
    "loose": Stage("loose", (PASSERS,), LOOSE, drawn=6, generations=24),
    "sets": Stage("sets", (MULTI_CARD, UNCHECKED), SETS, drawn=2, generations=40, step=0.6),
    "mixed": Stage("singles", (EXPERTS,), SINGLES, drawn=7, generations=30, mixed=True),
    "yardstick": Stage("sets", (replace(MULTI_CARD, games=1600), UNCHECKED), SETS, drawn=1, generations=45, step=0.6),
}


def kind_of(name: str, names: Container[str]) -> str:
    """Return which stages tune this parameter. One that serves every kind of game is tuned where sets are laid."""
    if re.search("loose|pass|lead|choice", name):
        return "loose"
    has_twin = f"set_{name}" in names or (name.startswith("call_") and f"call_set_{name[5:]}" in names)
    return "singles" if has_twin or name == "hunch_slip" else "sets"


@cache
def opponent(name: str) -> Bot:
    return load(name, ruleset("classic"))


def wins(bot: Bot, match: Matchup, seed: int) -> int:
    rules = ruleset(match.variant, {"players": match.players, "max_turns": MAX_TURNS})
    per_seat, won = match.games // match.players, 0
    for seat in range(match.players):
        bots = [opponent(name) for name in islice(cycle(match.opponents.split()), match.players - 1)]
        bots.insert(seat, bot)
        won += int(np.sum(Match(rules, bots).play(seed, range(seat * per_seat, (seat + 1) * per_seat)).winner == seat))
    return won


def draw_match(stage: Stage, random: Random) -> Matchup:
    variant = random.choice(stage.variants)
    opponents = " ".join(random.sample((*FIELD, *ODDITIES), 3)) if stage.mixed else random.choice(FIELD)
    return Matchup(variant, opponents, 72, random.choice((3, 4, 4, 6)))


def tune(bot: Bot, stage: Stage, random: Random, deadline: float) -> Bot:
    every = bot.parameters
    moved = [one for one in every.values() if kind_of(one.name, every) == stage.moves]
    start, low, high = np.array([(one.value, one.low, one.high) for one in moved]).T
    scale = np.maximum(0.4 * abs(start), 0.12)

    def at(point: np.ndarray) -> Bot:
        values = np.clip(start + scale * point, low, high).round(3)
        return bot.set_to({one.name: float(value) for one, value in zip(moved, values, strict=True)})

    options = {"popsize": CANDIDATES, "CMA_diagonal": True, "seed": random.randrange(1, 2**31), "verbose": -9}
    search, means = cma.CMAEvolutionStrategy(np.zeros(len(moved)), stage.step, options), [np.zeros(len(moved))]
    while len(means) <= stage.generations and time.monotonic() < deadline:
        drawn = [draw_match(stage, random) for _ in range(stage.drawn)]
        seed, points = random.randrange(2**62), search.ask()
        won = np.array([[wins(one, match, seed) for match in (*stage.always, *drawn)] for one in map(at, points)])
        search.tell(points, list(-won.sum(axis=1).astype(float)))
        means.append(search.mean.copy())
        rates = " ".join(f"{rate:.0%}" for rate in won.mean(axis=0) / [m.games for m in (*stage.always, *drawn)])
        print(f"  generation {len(means) - 1}: won {rates}", flush=True)
    return at(np.mean(means[-max(len(means) // 3, 1) :], axis=0))  # the mean wanders with the luck of the deals


def write(bot: Bot) -> None:
    path = Path(champion.__file__)
    text = path.read_text(encoding="utf-8")
    for name, parameter in bot.parameters.items():
        text, replaced = re.subn(rf"(?m)^(    {name}: \w+ = )[-\d.]+", rf"\g<1>{parameter.value + 0.0}", text)
        if replaced != 1:
            raise SystemExit(f"{path} must give the default of {name} once, on a line of its own.")
    path.write_text(text, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--minutes", type=float, default=30, help="stop after this long, and keep what was found")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--stage", nargs="+", choices=STAGES, default=list(STAGES))
    arguments = parser.parse_args()
    bot, deadline = opponent("champion"), time.monotonic() + 60 * arguments.minutes
    for name in arguments.stage:
        print(name, flush=True)
        bot = tune(bot, STAGES[name], Random(f"{name} {arguments.seed}"), deadline)
        write(bot)


if __name__ == "__main__":
    main()
