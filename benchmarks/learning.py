"""Makes the shipped players, and prints the figures for docs/reference/learned-players.md.

    python benchmarks/learning.py SECTION [VARIANT ...] [--threads N] [--minutes M]

A section that goes by the clock needs a quiet machine. Every win rate is of one player against the rest, in each seat
in turn, on fresh deals.
"""

import argparse
import resource
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from best_response import best_wins

from bluffsim.analyses.run import Run
from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.analyses.training.evaluation import Matchup, measured, play_matchups, self_play_run
from bluffsim.analyses.training.ppo import TrainState, initial_state
from bluffsim.analyses.training.trainer import DEFAULT_SEED, Trainer, TrainingBudget, default_trainer
from bluffsim.reports.render.numbers import in_cell
from bluffsim.sim.core.variants import Ruleset, games
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.engine.jobs.runner import Runner, ThreadPool
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.learned import model_store
from bluffsim.strategies.learned.player import LearnedPlayer
from bluffsim.strategies.loading.loader import load, load_all
from bluffsim.strategies.loading.reading import roster
from bluffsim.strategies.loading.strategy_like import Strategy

TWO_PLAYER = "number-bluff:players=2"
PRINTED = [name for game in games().values() for name, variant in game.variants.items() if variant.printed]
SHIPPED = [*PRINTED, TWO_PLAYER]
UNPRINTED = ["same-rank+jokers:players=3", "clothing-bluff+open-season+judge:players=5", "multi-card+passing:players=6"]
SEED = 2  # of the deals, and of every player but the shipped ones
SCREEN, FINAL = 150_000, 2_000_000  # turns in a matchup
FINALISTS = 2
SETTLED = 0.05

Row = Sequence[str]


def points(estimate: Estimate) -> str:
    return in_cell(estimate, "points")


def shield(view: object) -> bool:
    return True


@dataclass(frozen=True)
class Benchmark:
    """Each method that `SECTIONS` names returns one variant's row, and its docstring is the table's header."""

    runner: Runner
    threads: int | None
    minutes: float | None

    def learned(self, rules: Ruleset, minutes: float, *against: Bot, start: LearnedPlayer | None = None) -> TrainState:
        state = TrainState(start, stage=1) if start else initial_state(rules)
        trainer = Trainer(rules, state, against, SEED, TrainingBudget(seconds=60 * (self.minutes or minutes)))
        return trainer.train(self.threads, self.runner.progress)

    def match(self, rules: Ruleset, one: Bot, others: Bot) -> Matchup:
        return play_matchups(rules, [(one, others)], SEED, FINAL, self.runner)[0]

    def table(self, rules: Ruleset, bot: Bot) -> Run:
        return self_play_run(rules, bot, SEED, FINAL, self.runner)

    def best_built_in(self, rules: Ruleset, bot: Bot) -> tuple[str, Matchup]:
        """Return the built-in that does best at the bot's table. All are screened, and the best few play again."""
        others = load_all(roster(rules.game), rules)
        screened = play_matchups(rules, [(other, bot) for other in others], SEED + 1, SCREEN, self.runner)
        ranked = sorted(zip(others, screened, strict=True), key=lambda pair: -pair[1].wins.value)
        finals = {other.label: self.match(rules, other, bot) for other, _ in ranked[:FINALISTS]}
        return max(finals.items(), key=lambda pair: pair[1].wins.value)

    def ship(self, variant: str) -> Row:
        """variant | games | player"""
        rules = ruleset(variant)
        state = default_trainer(rules).train(self.threads, self.runner.progress)
        file = f"{variant.partition(':')[0]}-{rules.rules.players}.json"
        model_store.write_player(
            measured(state, self.threads, self.runner), model_store.shipped_folder(rules.game) / file
        )
        return f"{state.games:,}", state.player.name

    def strength(self, variant: str) -> Row:
        """variant | it among `champion` | the best built-in among it | its seats | turns | unfinished"""
        rules = ruleset(variant)
        bot = load("learned", rules)
        (name, best), own = self.best_built_in(rules, bot), self.table(rules, bot)
        alone = play_matchups(rules, [(bot, load("champion", rules))], SEED, FINAL / 4, self.runner)[0]
        seats = " / ".join(f"{100 * rate:.0f}" for rate in own.seats["win_rate"])
        ending = in_cell(own.mean_turns, ""), in_cell(own.unfinished_share, "%")
        return in_cell(alone.wins, "%"), f"`{name}` {in_cell(best.wins, '%')}", seats, *ending

    def challenger(self, variant: str) -> Row:
        """variant | a challenger's games | its gain"""
        rules = ruleset(variant)
        player = model_store.learned_for(rules)
        state = self.learned(rules, 3, player.bot, start=player)
        match = self.match(rules, state.player.bot, player.bot)
        return f"{state.games:,}", points(match.gain(self.table(rules, player.bot)))

    def seeds(self, variant: str) -> Row:
        """variant | the shipped player's seat lead | another seed's | so it is"""
        rules = ruleset(variant)
        other = default_trainer(rules, DEFAULT_SEED + 1).train(self.threads, self.runner.progress).player.bot
        gaps = [self.table(rules, bot).seat_gap for bot in (load("learned", rules), other)]
        apart = abs(gaps[0][2].value - gaps[1][2].value)
        leads = (f"seat {best}: {points(lead)}" for best, _, lead in gaps)
        return *leads, "settled" if apart <= SETTLED else "unsettled"

    def fresh(self, variant: str) -> Row:
        """after 3 minutes | it among `champion` | `champion` among it | the best built-in's gain | seat 1 | memory"""
        rules = ruleset(variant)
        bot, champion = self.learned(rules, 3).player.bot, load("champion", rules)
        megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        alone, visited = play_matchups(rules, [(bot, champion), (champion, bot)], SEED, FINAL / 2, self.runner)
        (name, best), own = self.best_built_in(rules, bot), self.table(rules, bot)
        first = Estimate(*own.seats.loc[0, ["win_rate", "low", "high"]])
        wins = in_cell(alone.wins, "%"), in_cell(visited.wins, "%")
        return *wins, f"`{name}` {points(best.gain(own))}", in_cell(first, "%"), f"{megabytes} MB"

    def duel(self, variant: str) -> Row:
        """after 2 minutes | seat 1 | the exact best response's gain"""
        rules = ruleset(variant)
        player = self.learned(rules, 2).player
        first = Estimate(*self.table(rules, player.bot).seats.loc[0, ["win_rate", "low", "high"]])
        return in_cell(first, "%"), f"{100 * (sum(best_wins(player)) / 2 - 0.5):.1f}"

    def regular(self, variant: str) -> Row:
        """after 1 minute against `regular` | a challenger's gain"""
        rules = ruleset(variant)
        regular = load("regular", rules)
        match = self.match(rules, self.learned(rules, 1, regular).player.bot, regular)
        return [points(match.gain(self.table(rules, regular)))]

    def shield(self, variant: str) -> Row:
        """after 250 rounds | a copy that spends its shield at the first chance | its gain"""
        rules = ruleset(variant)
        trainer = Trainer(rules, initial_state(rules), [], SEED, TrainingBudget(rounds=250))
        player = trainer.train(self.threads, self.runner.progress).player
        model_store.store(player)
        match = self.match(rules, load(Strategy(shield, base=player.name), rules), player.bot)
        return in_cell(match.wins, "%"), points(match.gain(self.table(rules, player.bot)))

    def pace(self, variant: str) -> Row:
        """a second, on one core | decisions learned from | games played"""
        rules = ruleset(variant)
        trainer = Trainer(rules, initial_state(rules), [], SEED, TrainingBudget(seconds=20))
        next(steps := trainer.steps(1, self.runner.progress))
        before, started = trainer.state.choices, time.perf_counter()
        for _ in steps:
            pass
        decisions = (trainer.state.choices - before) / (time.perf_counter() - started)
        with Runner(ThreadPool(1)) as runner:
            started = time.perf_counter()
            played = self_play_run(rules, load("learned", rules), SEED, FINAL, runner).games
            return f"{decisions:,.0f}", f"{played / (time.perf_counter() - started):,.0f}"


SECTIONS = {
    "ship": SHIPPED,
    "strength": SHIPPED,
    "challenger": SHIPPED,
    "seeds": PRINTED,
    "fresh": ["multi-card", *UNPRINTED],
    "duel": [TWO_PLAYER],
    "regular": [TWO_PLAYER],
    "shield": [f"multi-card+{Path(__file__).parents[1] / 'examples' / 'rules' / 'shield.py'}"],
    "pace": ["multi-card"],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=(__doc__ or "").partition("\n")[0])
    parser.add_argument("section", choices=SECTIONS)
    parser.add_argument("variants", nargs="*", metavar="VARIANT", help="in place of the section's own")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--minutes", type=float, help="of learning, in place of the section's own")
    arguments = parser.parse_args()
    with Runner(ThreadPool(arguments.threads)) as runner:
        measure = getattr(Benchmark(runner, arguments.threads, arguments.minutes), arguments.section)
        print(f"| {measure.__doc__} |\n|{'---|' * (measure.__doc__.count('|') + 1)}")
        for variant in arguments.variants or SECTIONS[arguments.section]:
            print(f"| `{variant}` | {' | '.join(measure(variant))} |", flush=True)


if __name__ == "__main__":
    main()
