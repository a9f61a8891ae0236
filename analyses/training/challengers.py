"""Trains *challengers*: players that learn to beat a table of one player, and so show how far it can be beaten."""

from dataclasses import dataclass, replace
from operator import itemgetter

from bluffsim.analyses.run import Run
from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.analyses.training import trainer
from bluffsim.analyses.training.matchups import play_matchups, turns_for
from bluffsim.analyses.training.ppo import TrainState, initial_state
from bluffsim.analyses.training.trainer import Trainer, TrainingBudget
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.engine.jobs.runner import Runner

COPY, OUTSIDER = "a trained copy", "a trained outsider"

_CANDIDATES = slice(-3, None, 2)  # the two late snapshots of its training that are tried, beside its start and its end
_CLEARLY_WORSE = 0.02  # a challenger that ends this far below its start was trained at too high a rate
_LOWER_RATE = 1 / 3
_MIN_ROUNDS = 2


@dataclass(frozen=True)
class Challenger:
    games: int  # of training against the player
    gain: Estimate  # on fresh deals


def best_response(
    start: TrainState, target: Bot, seed: int, rounds: int, threads: int | None, runner: Runner, handicap: str = ""
) -> TrainState:
    """Train against a table of `target`, and return the state that did best there, which may be `start` itself.

    If training leaves it clearly worse, it is tried once more at a lower learning rate.
    """
    start = replace(start, rounds=0, games=0, stage=1)
    scored: list[tuple[float, TrainState]] = []
    for rate in (1, _LOWER_RATE):
        runner.progress.begin("A challenger is learning")
        training = Trainer(start.player.ruleset, start, [target], seed, TrainingBudget(rounds=rounds), handicap, rate)
        last = training.train(threads, runner.progress)
        scored += _scored(training, target, seed, runner, handicap)
        if scored[-1][0] > scored[0][0] - _CLEARLY_WORSE:
            break
    return replace(max(scored, key=itemgetter(0))[1], games=last.games)


def best_state(training: Trainer, target: Bot, seed: int, runner: Runner) -> TrainState:
    """Return the state of a finished training that does best at a table of `target`, which may be its start."""
    return max(_scored(training, target, seed, runner), key=itemgetter(0))[1]


def _scored(
    training: Trainer, target: Bot, seed: int, runner: Runner, handicap: str = ""
) -> list[tuple[float, TrainState]]:
    """Return a training's start, some late snapshots and its end, each after its score on deals of their own."""
    start, *later = training.snapshots
    states, ruleset = [start, *later[_CANDIDATES], training.state], start.player.ruleset
    bots = [state.player.bot.barred_from(handicap) if handicap else state.player.bot for state in states]
    played = play_matchups(ruleset, [(bot, target) for bot in bots], seed + 1, turns_for(training.rounds), runner)
    scores = [(each.beaten if ruleset.rules.plays_for_place else each.wins).value for each in played]
    return list(zip(scores, states, strict=True))


def challenge(state: TrainState, table: Run, name: str, seed: int, threads: int | None, runner: Runner) -> Challenger:
    """Train a challenger for a player, and measure it. `table` is a run with that player in every seat.

    A `COPY` starts as the player. It shares the player's blind spots, so an `OUTSIDER` first learns the game from
    nothing, with another seed. Both train for less if the player has had little practice.
    """
    ruleset, target = state.player.ruleset, state.player.bot
    rounds = max(min(trainer.first_rounds(ruleset), state.rounds // 2), 2 * _MIN_ROUNDS)
    if name == OUTSIDER:
        runner.progress.begin("A challenger is learning")
        beginner = Trainer(ruleset, initial_state(ruleset), [], seed + 1, TrainingBudget(rounds=rounds))
        state = beginner.train(threads, runner.progress)
    best = best_response(state, target, seed, rounds // 2, threads, runner)
    [matchup] = play_matchups(ruleset, [(best.player.bot, target)], seed, turns_for(2 * rounds), runner)
    return Challenger(best.games, matchup.gain(table))
