"""Trains the strategy `learned` the first time that it is used under some rules. `training_on_demand` calls it."""

import time
from contextlib import nullcontext

from bluffsim.analyses.training.evaluation import measured
from bluffsim.analyses.training.trainer import default_trainer
from bluffsim.api.common.arguments import thread_count
from bluffsim.reports.render.progress import ProgressBar
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.jobs.runner import Progress, Runner, ThreadPool
from bluffsim.sim.util.streams import print_stderr
from bluffsim.sim.util.text import counted, printable
from bluffsim.strategies.learned import model_store
from bluffsim.strategies.learned.player import LearnedPlayer

_ROUNDS_TO_TIME = 10


def train_player(ruleset: Ruleset, threads: object, progress: bool) -> LearnedPlayer:
    """Train a player for these rules, evaluate it, store it in the cache and return it."""
    trainer, started = default_trainer(ruleset), 0.0
    with ProgressBar() if progress else nullcontext(Progress()) as bar:
        bar.begin("Training")
        if progress:
            print_stderr(f"There is no learned player yet for {printable(ruleset.rules.sentence())}")
        for _ in trainer.steps(thread_count(threads), bar):
            started = started or time.monotonic()
            if progress and trainer.rounds == _ROUNDS_TO_TIME:
                minutes = max(round((time.monotonic() - started) / trainer.fraction_done / 60), 1)
                print_stderr(f"Training one takes about {counted(minutes, 'minute')} (kept for next time)...")
        model_store.store(trainer.state.player, as_learned=True)  # so that Ctrl-C now loses only the measuring
        with Runner(ThreadPool(thread_count(threads)), bar) as runner:
            player = measured(trainer.state, thread_count(threads), runner)
        model_store.store(player, as_learned=True)
    if progress and player.is_weak:
        print_stderr("Warning: the new player is weak. `bluffsim learn --minutes 10 --out FILE` may make a better one.")
    return player
