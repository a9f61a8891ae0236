"""Rebuilds the games of a run, so that one can be narrated, and checks that they still play as they did.

`bluffsim.replay` and the `replay` command call it.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from bluffsim.analyses.execution.checkpoint import Played, probe_units
from bluffsim.analyses.run import Run, RunJob
from bluffsim.analyses.scheduling.game_rows import outcome, outcomes_in
from bluffsim.analyses.scheduling.schedule import Schedule
from bluffsim.analyses.setup import StrategyRecord
from bluffsim.sim.core.house_rule import HouseRule
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.batch.rows import GameRows
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.engine.jobs.runner import Runner
from bluffsim.sim.engine.match import Match
from bluffsim.sim.errors import InputError, RunError
from bluffsim.sim.interactive.narration import Line, Narration, narrate
from bluffsim.sim.util.parsing import split_options
from bluffsim.sim.util.text import counted, quoted
from bluffsim.strategies.learned.player import LEARNED, is_players_name
from bluffsim.strategies.loading.loader import load, load_all, split_player_name
from bluffsim.strategies.loading.reading import roster
from bluffsim.strategies.loading.strategy_like import StrategyLike


def checked_replay(played: Match, seed: int, deal: int, seat: int | None, compile: bool, rows: Any = None) -> Narration:
    """Start to tell a game. It ends with a warning if its outcome differs from its row's, or from the engine's own."""

    def check(told: GameRows) -> list[str]:
        if not (real := _original_outcome(played, seed, deal, rows)) or real == outcome(told):
            return []
        ending = f"seat {real[0]} won" if real[0] > 0 else "nobody had won"
        return [f"This is not the game that was played, in which {ending} after {counted(real[1], 'turn')}."]

    narration = narrate(played if compile else played.user_code_uncompiled(), seed, deal, seat)
    narration.check = check
    return narration


def _original_outcome(played: Match, seed: int, deal: int, rows: Any) -> list[int] | None:
    """Return the winner and the number of turns of the original game, or None if they cannot be had."""
    with suppress(KeyError, TypeError):  # there may be no rows, or the user may have changed them
        for found in outcomes_in(rows[rows["deal"] == deal + 1], played.ruleset).values():
            return found
    if played.in_python:  # playing it again would show nothing new
        return None
    with suppress(RunError):
        return outcome(played.play(seed, range(deal, deal + 1)))
    return None


def lines_of(narration: Narration) -> Iterator[Line]:
    """Yield the lines of a narration, leaving out its questions."""
    return (step for step in narration.steps() if isinstance(step, Line))


def check_as_played(run: Run, schedule: Schedule, runner: Runner) -> None:
    """Raise `InputError` unless the schedule's first games end as the run's did."""
    runner.compile(schedule.matches, schedule.seed)
    if schedule.matches[0].in_python and run.setup.is_current:
        return  # not worth a thousand games in plain Python, with their prints
    if _plays_as(run, schedule, runner):
        return
    raise InputError(
        f"These games were played by bluffsim {quoted(run.setup.version)}, whose engine or strategies played "
        "differently, so they cannot be replayed. Run them afresh, or use that release."
    )


def _plays_as(run: Run, schedule: Schedule, runner: Runner) -> bool:
    """Return whether the schedule's first games match the run's probe. A run with no probe passes."""
    if not run.probe:
        return True
    job = RunJob(schedule)
    first_games = range(min(run.games, probe_units(job)))
    runner.progress.expect(len(first_games))
    try:
        return Played(run.games, run.tally, run.probe).matches_probe(runner.tally(job, first_games))
    except RunError:
        return False


def with_rule_files(run: Run, supplied: Sequence[HouseRule]) -> Run:
    """Return the run with the code of its rule files, which a saved result does not hold, taken from `supplied`.

    Raise `InputError` if one is missing, has changed, or was not in force.
    """
    ruleset, unmatched = run.setup.ruleset, {rule.fingerprint: rule for rule in supplied}
    rules = []
    for rule in ruleset.rules.house_rules:
        kind = "game file" if rule.is_game else "rule"
        if same := unmatched.pop(rule.fingerprint, None):
            rules.append(replace(same, name=rule.name).set_to(rule.values))
        elif any(other.name == rule.name for other in supplied):
            raise InputError(
                f"The {kind} {quoted(rule.name)} has changed since these games were played. Give it as it was, or "
                f"replay it as it is now with the run's arguments and --seed {run.setup.seed}."
            )
        elif rule.decision_fns:  # the result was never saved
            rules.append(rule)
        else:
            raise InputError(
                f"These games used the {kind} {quoted(rule.name)}. Opening a result never runs code: if you trust "
                "it, name it with --variant (variant=)."
            )
    for rule in unmatched.values():
        raise InputError(f"The rule {quoted(rule.name)} was not in force in these games. Leave it out.")
    ruleset = replace(ruleset, rules=ruleset.rules.with_house_rules(rules))
    return replace(run, setup=replace(run.setup, ruleset=ruleset))


def schedule_of(run: Run, supplied: Sequence[StrategyLike]) -> Schedule:
    """Return the schedule that a run played. `supplied` has the user's own strategies."""
    setup = run.setup
    bots = [
        _with_saved_parameters(*pair, setup.ruleset)
        for pair in zip(_bots_of(run, supplied), setup.strategies, strict=True)
    ]
    line_up = [bots[index] for index in run.line_up]
    return Schedule.of(setup.ruleset, line_up, setup.seed, fixed_seats=run.fixed_seats, rotate_dealer=run.rotate_dealer)


def _with_saved_parameters(bot: Bot, record: StrategyRecord, rules: Ruleset) -> Bot:
    """Return the bot with the label and the parameters that it had in the run."""
    fns = dict(bot.decision_fns)
    for decision in rules.rules.decisions():
        values, fn = record.values_in(decision), fns[decision]
        parameters = (old.set_to(values.get(old.name, old.value), quoted(bot.name)) for old in fn.parameters)
        fns[decision] = replace(fn, parameters=tuple(parameters))
    return replace(bot, label=record.label, person=record.person, typed=record.typed, decision_fns=fns)


def _bots_of(run: Run, supplied: Sequence[StrategyLike]) -> list[Bot]:
    """Return a bot for each of the run's strategies, or raise `InputError`.

    No file that a result names is run. A strategy is either built in, or supplied again and found to be the same.
    """
    rules = run.setup.ruleset
    specs = [split_player_name(spec, rules.game)[1] for spec in supplied]  # the result has the names, and the values
    unset = [split_options(spec)[0] if isinstance(spec, str) else spec for spec in specs]
    offered = [(StrategyRecord.of(bot, rules), bot) for bot in load_all(unset, rules)]
    bots = []
    for record in run.setup.strategies:
        if record.built_in and record.name in roster(rules.game):
            bot = load(record.name, rules)
        elif same := [(now.fingerprint == record.fingerprint, bot) for now, bot in offered if record.may_be(now)]:
            _, bot = max(same, key=lambda pair: (pair[0], pair[1].label == record.spec))
        elif is_players_name(record.name):
            # A rotating dealer moves a handicap round the table, so each seating has another learned player.
            varies_by_seating = run.rotate_dealer and rules.rules.given_by_seat() and record.spec == LEARNED
            bot = load(LEARNED if varies_by_seating else record.name, rules)
        elif any(Path(bot.name).name == Path(record.name).name for _, bot in offered):
            raise InputError(
                f"The strategy {quoted(record.name)} has changed since these games were played: its code, a helper "
                "or data that it reads. Give it as it was, or replay it as it is now with the run's arguments and "
                f"--seed {run.setup.seed}."
            )
        else:
            known = "built in or among those given" if supplied else "built in"
            raise InputError(
                f"These games used the strategy {quoted(record.name)}, which is not {known}. Opening a result never "
                "runs code: if you trust it, name it with --strategy (strategy=)."
            )
        bots.append(bot)
    for now, bot in offered:
        if not any(record.may_be(now) for record in run.setup.strategies):
            raise InputError(f"The strategy {quoted(bot.label)} did not play in these games. Leave it out.")
    return bots
