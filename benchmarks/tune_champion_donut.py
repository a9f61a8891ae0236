"""Tunes Dog Hat Donut's champion with CMA-ES: `python benchmarks/tune_champion_donut.py --write`.

A candidate sits alone, in every seat, at tables of each other strategy and at mixed ones. Its score is the mean
logarithm of its wins over its fair share, less a penalty for each table where it barely gets that share. The search
starts from the middle of every range, and each generation gets fresh deals.
"""

import os
import re
import time
from pathlib import Path
from random import Random

import click
import cma
import numpy as np

from bluffsim.donut import HIGHER, LOWER, NUMBER, Claim, View
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.engine.match import Match
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.donut import champion
from bluffsim.strategies.donut.helpers.claims import believable
from bluffsim.strategies.donut.helpers.deception import lopsidedness, sly_number
from bluffsim.strategies.donut.helpers.odds import best, odds_of
from bluffsim.strategies.loading.loader import load
from bluffsim.strategies.loading.reading import roster
from bluffsim.strategies.loading.strategy_like import Strategy, StrategyLike

VARIANTS = [
    "number-bluff",
    "clothing-bluff",
    "animal-bluff",
    "alternating+donut-round",
    "number-bluff+donut-round:players=2",
    "clothing-bluff+donut-round:players=2",
    "animal-bluff:players=2",
    "clothing-bluff:lives=1",
    "clothing-bluff:players=3,recall=0",
]
MIXED_TABLES = 4
GAMES_A_SEAT = 300
MARGIN, SHORTFALL = 0.1, 4  # what a table lacks of this gain counts this many times more

Tables = list[tuple[Ruleset, list[Bot]]]


def claim(view: View) -> Claim:
    return sly_number(view) if view.style == NUMBER else believable(view, 0.3)


def guess(view: View) -> int:
    odds = odds_of(view, 0.35)
    if view.style == NUMBER and odds[1] > 0 and odds[2] > 0:
        return LOWER if lopsidedness(view.claim, view.unseen) > 0 else HIGHER
    return best(view, odds)


# The roster is trusting and falls for sly numbers. These keep the champion from counting on that.
SPARRING: list[StrategyLike] = [Strategy(claim, guess, name="fox", base="expert"), "regular:honesty=0.35,trust=0.35"]


def tables() -> Tables:
    random, opponents = Random(1), []
    for rules in map(ruleset, VARIANTS):
        names = [name for name in roster(rules.game) if name != "champion"]
        bots, others = [load(spec, rules) for spec in [*names, *SPARRING]], rules.rules.players - 1
        opponents += [(rules, [bot] * others) for bot in bots]
        opponents += [(rules, random.sample(bots, others)) for _ in range(MIXED_TABLES if others > 1 else 0)]
    return opponents


def score(bot: Bot, opponents: Tables, seed: int, games: int = GAMES_A_SEAT) -> float:
    shares = []
    for rules, others in opponents:
        seatings = [Match(rules, [*others[:seat], bot, *others[seat:]]) for seat in range(len(others) + 1)]
        wins = sum(np.sum(match.play(seed, range(games)).winner == seat) for seat, match in enumerate(seatings))
        shares.append((wins + 1) / games)
    gains = np.log(shares)
    return float(np.mean(gains - SHORTFALL * np.maximum(MARGIN - gains, 0)))


def write_defaults(values: dict[str, float]) -> None:
    file = Path(champion.__file__)
    text = file.read_text()
    for name, value in values.items():
        text = re.sub(rf"\b({name}: \w+ = )-?[\d.]+", rf"\g<1>{value}", text)
    file.write_text(text)


@click.command(help=__doc__)
@click.option("--minutes", type=click.FloatRange(0, min_open=True), default=10.0, help="Stop after this long.")
@click.option("--generations", type=click.IntRange(1), default=100, help="Or after this many generations.")
@click.option("--refine", is_flag=True, help="Start from the numbers in the champion's file, with small steps.")
@click.option("--write", is_flag=True, help="Put the numbers into that file, if they do better on fresh deals.")
def main(minutes: float, generations: int, refine: bool, write: bool) -> None:
    if hasattr(os, "nice"):
        os.nice(10)
    opponents, bot = tables(), load("champion", ruleset(VARIANTS[0]))
    own = [parameter for fn in bot.decision_fns.values() if fn.owner == "champion" for parameter in fn.parameters]

    def values(point: list[float]) -> dict[str, float]:
        return {p.name: round(float(p.low + x * (p.high - p.low)), 2) for p, x in zip(own, point, strict=True)}

    before = score(bot, opponents, 0, 2000)
    start = [(p.value - p.low) / (p.high - p.low) if refine else 0.5 for p in own]
    search = cma.CMAEvolutionStrategy(start, 0.08 if refine else 0.2, {"bounds": [0, 1], "seed": 1, "verbose": -9})
    deadline = time.monotonic() + 60 * minutes
    while search.countiter < generations and time.monotonic() < deadline:
        points = search.ask()
        scores = [score(bot.set_to(values(point)), opponents, search.countiter + 1) for point in points]
        search.tell(points, [-value for value in scores])
        click.echo(f"generation {search.countiter}: {np.median(scores):.3f}", err=True)
    tuned = values(search.result.xfavorite)
    after = score(bot.set_to(tuned), opponents, 0, 2000)
    click.echo(f"On fresh deals these numbers score {after:.3f}, and those in the file {before:.3f}.")
    click.echo("champion:" + ",".join(f"{name}={value}" for name, value in tuned.items()))
    if write and after > before:
        write_defaults(tuned)


if __name__ == "__main__":
    main()
