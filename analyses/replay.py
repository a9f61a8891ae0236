"""One game of a run, found again to be told."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from bluffsim.analyses.resume.checkpoint import Played, PlaysDifferently, check_same_play
from bluffsim.analyses.run import Run, RunJob
from bluffsim.analyses.schedule import Schedule
from bluffsim.analyses.setup import Entrant
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.engine.runner import Progress, Runner
from bluffsim.sim.engine.table import Table
from bluffsim.sim.errors import InputError
from bluffsim.sim.play.story import Line, Story
from bluffsim.sim.text import quoted
from bluffsim.sim.version import VERSION
from bluffsim.strategies.loading.loader import load, load_all, roster
from bluffsim.strategies.loading.spec import Spec


def compiled_story(table: Table, seed: int, deal: int, seat: int | None, progress: Progress) -> Story:
    return Story(table.playable(progress.compiling), seed, deal, seat)


def lines_of(story: Story) -> Iterator[Line]:
    return (step for step in story.steps() if isinstance(step, Line))


def schedule_of(run: Run, given: Sequence[Spec]) -> Schedule:
    """The games that a run played. `given` has the user's own strategies."""
    bots = _bots_of(run, given)
    line_up = [bots[index] for index in run.line_up]
    return Schedule.of(run.setup.ruleset, line_up, run.setup.seed, fixed_seats=run.fixed_seats)


def _bots_of(run: Run, given: Sequence[Spec]) -> list[Bot]:
    """Nothing that a result names is run: a strategy is either built in, or given again and found to be the same."""
    rules = run.setup.ruleset
    offered = [(Entrant.of(bot, rules).fingerprint, bot) for bot in load_all(given, rules)]
    bots = []
    for entrant in run.setup.strategies:
        if entrant.built_in and entrant.name in roster(rules.game):
            bot = load(entrant.name, rules)
        elif same := [bot for fingerprint, bot in offered if fingerprint == entrant.fingerprint]:
            bot = same[0]
        elif any(Path(bot.name).name == Path(entrant.name).name for _, bot in offered):
            raise InputError(
                f"The strategy {quoted(entrant.name)} has changed since these games were played: its code, a helper "
                "or data that it reads. Give it as it was, or replay it as it is now with the run's arguments and "
                f"--seed {run.setup.seed}."
            )
        else:
            known = "built in or among those given" if given else "built in"
            raise InputError(
                f"These games used the strategy {quoted(entrant.name)}, which is not {known}. Opening a result never "
                "runs code: if you trust it, name it with --strategy (strategy=)."
            )
        kept = {name: value for name, value in entrant.parameters.items() if name in bot.parameters}
        bots.append(replace(bot.set_to(kept), label=entrant.label))
    for fingerprint, bot in offered:
        if all(fingerprint != entrant.fingerprint for entrant in run.setup.strategies):
            raise InputError(f"The strategy {quoted(bot.label)} did not play in these games. Leave it out.")
    return bots


def check_replayable(run: Run, schedule: Schedule, runner: Runner) -> None:
    """The engine and the built-in strategies may have changed since. The user's own are known to be the same."""
    has_own = not all(entrant.built_in for entrant in run.setup.strategies)
    if not run.probe or (has_own and run.setup.version == VERSION):  # not worth a thousand games in plain Python
        return
    bots = tuple(bot if bot.built_in else bot.uncompiled() for bot in schedule.bots)
    try:
        check_same_play(runner, [RunJob(replace(schedule, bots=bots))], [Played(run.games, probe=run.probe)])
    except PlaysDifferently:
        raise InputError(
            f"These games were played by bluffsim {quoted(run.setup.version)}, whose engine or strategies played "
            "differently, so they cannot be told again. Run them afresh, or use that release."
        ) from None
