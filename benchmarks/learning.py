"""Makes the shipped players, and prints the figures for docs/reference/learned-players.md.

    python benchmarks/learning.py SECTION [VARIANT ...] [--threads N] [--earlier FOLDER]

Every win rate is of one player against the rest, in each seat in turn, on fresh deals.
"""

import argparse
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from best_response import best_wins

from bluffsim.analyses.run import Run
from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.analyses.training.challengers import COPY, OUTSIDER, challenge
from bluffsim.analyses.training.evaluation import Evaluation, trained_to_hold
from bluffsim.analyses.training.matchups import Matchup, play_matchups, self_play_run
from bluffsim.analyses.training.ppo import TrainState, initial_state
from bluffsim.analyses.training.practice import Practice, seat_shift
from bluffsim.analyses.training.trainer import (
    DEFAULT_SEED,
    Trainer,
    TrainingBudget,
    first_rounds,
    starting_state,
    state_from,
)
from bluffsim.cheat import ACE
from bluffsim.reports.render.numbers import in_cell
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.engine.jobs.runner import Runner, ThreadPool
from bluffsim.sim.games.cheat.critic_features import JOKER_PLACE
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.learned import model_store
from bluffsim.strategies.learned.player import LearnedPlayer
from bluffsim.strategies.learned.player_file import read_player
from bluffsim.strategies.loading.loader import load
from bluffsim.strategies.loading.strategy_like import Strategy

TWO_PLAYER = "number-bluff:players=2"
# Each shipped player, after any that it starts from. Some first train for so many rounds, and then by evidence.
PARENTS = {
    **dict.fromkeys(["classic", "multi-card", "number-bluff", TWO_PLAYER], ""),
    **dict.fromkeys(["descending", "miscount", "repeat", "passing", "up-down"], "classic"),
    **dict.fromkeys(["animal-bluff", "clothing-bluff", "alternating", "donut-round"], "number-bluff"),
    **dict.fromkeys(["open-season", "judge", "animal-activity"], "number-bluff"),
}
FIRST_ROUNDS = {"passing": 8000, "number-bluff": 3000, "animal-bluff": 4000, "donut-round": 4000, TWO_PLAYER: 6000}
CAPS = dict.fromkeys(PARENTS, 32) | {"passing": 64, "repeat": 64}
EXAMPLES = Path(__file__).parents[1] / "examples" / "rules"
SEED = 2  # of the deals, and of every player but the shipped ones
FINAL = 4_000_000  # turns in a matchup
TRANSFER_ROUNDS, SECOND_SEED_ROUNDS = 500, 4000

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
    earlier: Path | None

    def trained(self, start: TrainState, budget: TrainingBudget, *against: Bot, seed: int = SEED) -> TrainState:
        return Trainer(start.player.ruleset, start, against, seed, budget).train(self.threads, self.runner.progress)

    def table(self, rules: Ruleset, bot: Bot) -> Run:
        return self_play_run(rules, bot, SEED, FINAL, self.runner)

    def match(self, rules: Ruleset, one: Bot, others: Bot) -> Matchup:
        return play_matchups(rules, [(one, others)], SEED, FINAL, self.runner)[0]

    def gain(self, rules: Ruleset, one: Bot, others: Bot) -> str:
        return points(self.match(rules, one, others).gain(self.table(rules, others)))

    def ship(self, variant: str) -> Row:
        """variant | rounds | last doubling's gain | seat shift | best challenger | holds"""
        rules, parent = ruleset(variant), PARENTS[variant]
        if variant == "descending":
            model_store.write_player(
                player := self.mirrored(read_player(shipped_file(parent)), rules), shipped_file(variant)
            )
            return evidence_row(player)
        start = state_from(read_player(shipped_file(parent)), rules) if parent else initial_state(rules)
        if variant in FIRST_ROUNDS:
            start = self.trained(start, TrainingBudget(rounds=FIRST_ROUNDS[variant]), seed=DEFAULT_SEED)
        player = trained_to_hold(Practice(start, DEFAULT_SEED, cap=CAPS[variant]), self.threads, self.runner)
        model_store.write_player(player, shipped_file(variant))
        return evidence_row(player)

    def mirrored(self, classic: LearnedPlayer, rules: Ruleset) -> LearnedPlayer:
        """Return the player of `classic` with the order of the ranks reversed, which is all that `descending` changes.

        So its last doubling of practice is that player's. It meets challengers of its own.
        """
        places = -np.arange(JOKER_PLACE) % JOKER_PLACE
        byte_of = np.arange(JOKER_PLACE) // 2 + 8 * (np.arange(JOKER_PLACE) % 2)  # as `put_counts` writes them
        networks = [[(weights.copy(), biases.copy()) for weights, biases in layers] for layers in classic.networks]
        for layers, sets_of_counts, rank_feature in zip(networks, (4, 3), (8 * 11 + 6, 8 * 11 + 5), strict=True):
            weights, biases = layers[0]
            for first in range(0, 16 * sets_of_counts, 16):
                weights[first + byte_of] = weights[first + byte_of[places]]
            biases += (2 + ACE) * weights[rank_feature].astype(np.int32)
            weights[rank_feature] *= -1
        for numbers in networks[0][-1]:
            numbers[..., :JOKER_PLACE] = numbers[..., places]
        assert classic.evidence
        practice = Practice(TrainState(LearnedPlayer(rules, networks), rounds=classic.evidence.rounds), DEFAULT_SEED)
        practice.table = self.table(rules, practice.state.player.bot)
        practice.challenge(self.threads, self.runner)
        (evaluation := Evaluation(practice)).try_built_ins(self.runner)
        assert evaluation.evidence
        doubling = {"improvement": classic.evidence.improvement, "seat_shift": classic.evidence.seat_shift}
        return replace(evaluation.player, evidence=evaluation.evidence.model_copy(update=doubling))

    def evidence(self, variant: str) -> Row:
        """variant | rounds | last doubling's gain | seat shift | best challenger | holds"""
        return evidence_row(model_store.learned_for(ruleset(variant)))

    def versus(self, variant: str) -> Row:
        """variant | its gain among the player of the same name in the folder `--earlier`"""
        rules = ruleset(variant)
        earlier = read_player((self.earlier or Path()) / shipped_file(variant).name)
        return [self.gain(rules, load("learned", rules), earlier.bot)]

    def challengers(self, file: str) -> Row:
        """a player's file | a trained copy's gain | a trained outsider's"""
        player = read_player(Path(file))
        state = replace(state_from(player, player.ruleset), rounds=2 * first_rounds(player.ruleset))
        table = self.table(player.ruleset, player.bot)
        return [
            points(challenge(state, table, each, SEED, self.threads, self.runner).gain) for each in (COPY, OUTSIDER)
        ]

    def seeds(self, variant: str) -> Row:
        """variant | the shipped player's seats | those of another seed, from scratch | seat shift"""
        rules, player = ruleset(variant), read_player(shipped_file(variant))
        rounds = SECOND_SEED_ROUNDS if rules.game.name == "cheat" else first_rounds(rules)
        other = self.trained(initial_state(rules), TrainingBudget(rounds=rounds)).player.bot
        tables = [self.table(rules, bot) for bot in (player.bot, other)]
        assert player.evidence
        evidence = player.evidence.model_copy(update={"seed_shift": (shift := seat_shift(*tables))})
        model_store.write_player(replace(player, evidence=evidence), shipped_file(variant))
        return *map(seats, tables), f"{100 * shift:.1f}"

    def transfer(self, variant: str) -> Row:
        """variant | a player from the nearest rules, among one from scratch | the reverse"""
        rules, budget = ruleset(variant), TrainingBudget(rounds=TRANSFER_ROUNDS)
        warm, cold = (self.trained(start(rules), budget).player.bot for start in (starting_state, initial_state))
        return self.gain(rules, warm, cold), self.gain(rules, cold, warm)

    def examples(self, variant: str) -> Row:
        """variant | rounds | last doubling's gain | seat shift | best challenger | holds | CPU seconds"""
        started, practice = time.process_time(), Practice(starting_state(ruleset(variant)), SEED)
        return *evidence_row(
            trained_to_hold(practice, self.threads, self.runner)
        ), f"{time.process_time() - started:.0f}"

    def duel(self, variant: str) -> Row:
        """variant | seat 1 | the exact best response's gain"""
        player = model_store.learned_for(rules := ruleset(variant))
        first = Estimate(*self.table(rules, player.bot).seats.loc[0, ["win_rate", "low", "high"]])
        return in_cell(first, "%"), f"{100 * (sum(best_wins(player)) / 2 - 0.5):.1f}"

    def regular(self, variant: str) -> Row:
        """after 1,000 rounds against `regular` | its gain"""
        regular = load("regular", rules := ruleset(variant))
        return [
            self.gain(
                rules, self.trained(initial_state(rules), TrainingBudget(rounds=1000), regular).player.bot, regular
            )
        ]

    def shield(self, variant: str) -> Row:
        """after 500 rounds | the gain of a copy that spends its shield at the first chance"""
        rules = ruleset(variant)
        model_store.store(player := self.trained(starting_state(rules), TrainingBudget(rounds=500)).player)
        return [self.gain(rules, load(Strategy(shield, base=player.name), rules), player.bot)]

    def pace(self, variant: str) -> Row:
        """a second of CPU time | decisions learned from | turns played"""
        rules = ruleset(variant)
        player = model_store.learned_for(rules)
        start = replace(state_from(player, rules), rounds=first_rounds(rules))  # the first rounds take more steps
        trainer = Trainer(rules, start, [], SEED, TrainingBudget(rounds=100))
        next(steps := trainer.steps(1, self.runner.progress))
        before, started = trainer.state.choices, time.process_time()
        for _ in steps:
            pass
        decisions = (trainer.state.choices - before) / (time.process_time() - started)
        with Runner(ThreadPool(1)) as runner:
            started = time.process_time()
            run = self_play_run(rules, player.bot, SEED, FINAL, runner)
            return f"{decisions:,.0f}", f"{run.games * run.mean_turns.value / (time.process_time() - started):,.0f}"


def shipped_file(variant: str) -> Path:
    rules = ruleset(variant)
    return model_store.shipped_folder(rules.game) / f"{variant.partition(':')[0]}-{rules.rules.players}.json"


def seats(table: Run) -> str:
    return " / ".join(f"{100 * rate:.0f}" for rate in table.seats["win_rate"])


def evidence_row(player: LearnedPlayer) -> Row:
    evidence = player.evidence
    assert evidence and evidence.improvement and evidence.best_challenger and evidence.seat_shift is not None
    name, gain = evidence.best_challenger
    figures = points(Estimate(*evidence.improvement)), f"{100 * evidence.seat_shift:.1f}"
    return f"{evidence.rounds:,}", *figures, f"{name}: {points(Estimate(*gain))}", "yes" if evidence.holds else "no"


def with_example(name: str) -> str:
    """Return the variant for an example rule file, which names its game in its imports."""
    is_cheat = "bluffsim.cheat" in (EXAMPLES / name).read_text()
    return f"{'multi-card' if is_cheat else 'number-bluff'}+{EXAMPLES / name}"


SECTIONS = {
    **{name: list(PARENTS) for name in ("ship", "evidence", "versus")},
    "seeds": [variant for variant in PARENTS if (player := model_store.shipped(ruleset(variant))) and player.holds],
    "challengers": [str(shipped_file("classic"))],
    "transfer": ["multi-card:players=5", with_example("soft_call.py"), "number-bluff:lives=5"],
    "examples": [with_example(path.name) for path in sorted(EXAMPLES.glob("*.py"))],
    "duel": [TWO_PLAYER],
    "regular": [TWO_PLAYER],
    "shield": [with_example("shield.py")],
    "pace": ["multi-card", "classic", "number-bluff"],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=(__doc__ or "").partition("\n")[0])
    parser.add_argument("section", choices=SECTIONS)
    parser.add_argument("variants", nargs="*", metavar="VARIANT", help="in place of the section's own")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--earlier", type=Path, help="a folder of earlier players, for the section `versus`")
    arguments = parser.parse_args()
    with Runner(ThreadPool(arguments.threads)) as runner:
        measure = getattr(Benchmark(runner, arguments.threads, arguments.earlier), arguments.section)
        print(f"| {measure.__doc__} |\n|{'---|' * (measure.__doc__.count('|') + 1)}")
        for variant in arguments.variants or SECTIONS[arguments.section]:
            print(f"| `{variant}` | {' | '.join(measure(variant))} |", flush=True)


if __name__ == "__main__":
    main()
