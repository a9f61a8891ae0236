"""Defines `bluffsim.learn`, which trains a player. The command of the same name calls it."""

from collections.abc import Sequence
from math import inf
from pathlib import Path
from typing import Unpack

from bluffsim.analyses.execution.learn import ResumableLearn
from bluffsim.analyses.training.evaluation import Evaluation
from bluffsim.analyses.training.trainer import TrainingBudget
from bluffsim.api.common.arguments import game_count, seconds_in, seed_or_drawn, thread_count
from bluffsim.api.common.options import Players, PlayOptions, SaveOptions, Settings, Variant, with_shared_options
from bluffsim.api.common.running import in_steps, plays_in_python
from bluffsim.reports.checkpointer import Checkpointer
from bluffsim.reports.results.learn import LearnResult
from bluffsim.reports.storage.training import training_in
from bluffsim.sim.engine.match import Match
from bluffsim.sim.errors import InputError, RunError
from bluffsim.sim.util.streams import print_stderr
from bluffsim.sim.util.text import quoted
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.learned import model_store
from bluffsim.strategies.learned.player import LearnedPlayer
from bluffsim.strategies.loading.loader import listed, load, load_all
from bluffsim.strategies.loading.reading import roster
from bluffsim.strategies.loading.strategy_like import StrategyLike

MAX_TABLES = 6


class Options(PlayOptions, SaveOptions): ...


@with_shared_options
def learn(
    variant: Variant = "classic",
    *,
    settings: Settings = None,
    players: Players = None,
    against: StrategyLike | Sequence[StrategyLike] | None = None,
    minutes: float | str | None = None,
    games: int | float | str | None = None,
    from_scratch: bool = False,
    **options: Unpack[Options],
) -> LearnResult:
    """Train a player for these rules by self-play, then measure how strong it is and how it plays.

    With no limit, it trains until more practice no longer changes the player, or until a cap. That takes some
    minutes. Only measuring uses a cluster. Ctrl-C raises `Interrupted`, a `KeyboardInterrupt` whose `result` has the
    player so far.

    Args:
        against: Train against this strategy instead of by self-play. With a list, it faces a table of each.
        minutes: Train for this long. With `resume`, train for this much longer.
        games: Train for this many games instead. The same seed then gives the same player, on the same machine.
        from_scratch: Start from an untrained player, and not from the shipped player of the nearest rules.
    """
    rules = ruleset(variant, settings, players, compile=options["compile"])
    threads = thread_count(options["threads"])
    limit = TrainingBudget(inf if minutes is None else seconds_in(minutes), inf if games is None else game_count(games))
    if len(listed(against)) > MAX_TABLES:
        raise InputError(f"A player learns against at most {MAX_TABLES} tables, not {len(listed(against))}.")
    checkpointer = Checkpointer(
        options["out"], options["resume"], options["overwrite"], options["progress"], command="learn"
    )
    earlier = checkpointer.earlier_as(training_in)
    seed = seed_or_drawn(options["seed"], earlier.setup.seed if earlier else None)
    others = list({id(bot): bot for bot in load_all(listed(against), rules, compile=options["compile"])}.values())
    for taken in (bot.person for bot in others if bot.person in roster(rules.game) and bot.person != bot.spec):
        raise InputError(f"The player is also measured against the built-in {quoted(taken)}. Choose another name.")
    notify = print_stderr if options["progress"] else lambda message: None
    given_limit = None if limit == TrainingBudget() else limit
    work = ResumableLearn(rules, others, seed, given_limit, from_scratch, threads, notify, options["progress"])
    if earlier:
        checkpointer.refuse(work.restore(earlier))
        model_store.store(earlier.state.player)  # so that results which name it can still be replayed
    # The learner's own table cannot be checked against plain Python, since it changes as it plays.
    checked = others or [load(rules.game.default_strategy, rules)]
    plays_in_python([Match(rules, [bot] * rules.rules.players) for bot in checked], seed, options)
    evaluation = work.evaluation
    if not earlier and checkpointer.path and (replaced := _back_up_player(checkpointer.path, options["overwrite"])):
        notify(
            f"This replaces the player in {quoted(checkpointer.path)}, which --strategy {replaced.name} still seats."
        )

    def so_far() -> LearnResult | None:
        return LearnResult(evaluation, work.stopped_by) if work.so_far() else None

    try:
        result = checkpointer.run(in_steps(work, options), so_far)
    except RunError as error:  # such as a lost cluster. Without `out`, only the result names the player
        error.result = so_far()
        raise
    if not others and model_store.is_saved(evaluation.state.player):
        notify(_describe_default_player(evaluation))
    return result


def _back_up_player(path: Path, overwrite: bool) -> LearnedPlayer | None:
    """Copy the player in a file to the cache and return it. Only `overwrite` lets a failure to do so pass."""
    try:
        return model_store.rescue(path)
    except InputError:
        if overwrite:
            return None
        raise


def _describe_default_player(evaluation: Evaluation) -> str:
    """Say which player `learned` now means. That depends on this machine's cache, so it is not in the result."""
    state = evaluation.state
    if (learned := model_store.found_for(evaluation.ruleset)) is None:
        why = "Most of its games have no winner" if evaluation.seldom_won else "It is not shown to hold"
        return (
            f"{why}, so this player does not become `learned` for these rules, and --strategy learned trains another."
        )
    if learned.name == state.player.name:
        return "Under these rules, --strategy learned and a report's learned level now use this player."
    return f"Under these rules, --strategy learned still seats {learned.name}, not this player."
