"""Trains the strategy `learned` the first time that it is used under some rules. `training_on_demand` calls it."""

from contextlib import nullcontext

from bluffsim.analyses.training import trainer
from bluffsim.analyses.training.evaluation import trained_to_hold
from bluffsim.analyses.training.practice import Practice, time_to_settle
from bluffsim.api.common.arguments import thread_count
from bluffsim.reports.render.progress import ProgressBar
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.jobs.runner import Progress, Runner, ThreadPool
from bluffsim.sim.util.streams import print_stderr
from bluffsim.sim.util.text import printable
from bluffsim.strategies.learned import model_store
from bluffsim.strategies.learned.player import LearnedPlayer


def train_player(ruleset: Ruleset, threads: object, progress: bool) -> LearnedPlayer:
    """Train a player for these rules until it holds or reaches the cap, store it in the cache and return it."""
    start, count = trainer.starting_state(ruleset), thread_count(threads)
    with ProgressBar() if progress else nullcontext(Progress()) as bar, Runner(ThreadPool(count), bar) as runner:
        if progress:
            print_stderr(f"There is no learned player yet for {printable(ruleset.rules.sentence())}")
            print_stderr(f"Training one takes {time_to_settle(start, count, bar)} (kept for next time)...")
        player = trained_to_hold(Practice(start, trainer.DEFAULT_SEED), count, runner)
    model_store.store(player, as_learned=True)
    return player
