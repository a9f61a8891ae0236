"""`bluffsim.replay`."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from bluffsim.analyses.resume.checkpoint import Played, PlaysDifferently, check_same_play
from bluffsim.analyses.run import Run, RunJob
from bluffsim.analyses.schedule import Schedule
from bluffsim.analyses.setup import Entrant
from bluffsim.api.arguments import MOST_GAMES, running, seed_or_drawn, whole_number
from bluffsim.reports.render.progress import Bar
from bluffsim.reports.replay import ReplayResult
from bluffsim.reports.run import RunResult
from bluffsim.reports.saved.checkpoints import open_run
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.engine.table import Table
from bluffsim.sim.errors import InputError
from bluffsim.sim.play.story import Line, Story
from bluffsim.sim.rules.variants import ruleset
from bluffsim.sim.text import quoted
from bluffsim.sim.version import VERSION
from bluffsim.strategies.loading.loader import line_up, listed, load, load_all, roster
from bluffsim.strategies.loading.spec import Spec


def replay(
    result: RunResult | str | Path | None = None,
    *,
    variant: str | Path | None = None,
    settings: Mapping[str, object] | None = None,
    players: int | str | None = None,
    strategy: Spec | Sequence[Spec] | None = None,
    fixed_seats: bool = False,
    seed: int | str | None = None,
    game: int | str | None = None,
    seat: int | str | None = None,
) -> ReplayResult:
    """Tell one game of a run, turn by turn: `print(bluffsim.replay(variant="multi-card", seed=1, game=42))`.

    Args:
        result: of `run`, or the file that it was saved in. Your own strategies must be given again, as `strategy`.
        variant, settings, players, strategy, fixed_seats, seed: without a result, the arguments of that `run`.
        game: which of its games, from 1.
        seat: tell only what this seat could know. By default all hands are shown.
    """
    story = find_story(result, variant, settings, players, strategy, fixed_seats, seed, game, seat)
    return ReplayResult(story, lines_of(story))


def lines_of(story: Story) -> Iterator[Line]:
    return (step for step in story.steps() if isinstance(step, Line))


def compiled_story(table: Table, seed: int, deal: int, seat: int | None) -> Story:
    """A story needs only the engine compiled, but the first time that is worth a word."""
    Table(table.ruleset, []).compile(Bar().compiling)
    return Story(table, seed, deal, seat)


def find_story(
    result: RunResult | str | Path | None,
    variant: str | Path | None,
    settings: Mapping[str, object] | None,
    players: int | str | None,
    strategy: Spec | Sequence[Spec] | None,
    fixed_seats: bool,
    seed: int | str | None,
    game: int | str | None,
    seat: int | str | None,
) -> Story:
    run = None
    if result is None:
        rules = ruleset("classic" if variant is None else variant, settings, players)
        if seed is None and game is not None:
            raise InputError("To find that game, give the run's seed too (--seed), or the result that it saved.")
        schedule = Schedule.of(rules, line_up(strategy, rules), seed_or_drawn(seed), fixed_seats=fixed_seats)
    else:
        fixed = {"variant": variant, "set": settings or None, "players": players, "seed": seed}
        for name, given in (fixed | {"fixed-seats": fixed_seats or None}).items():
            if given is not None:
                raise InputError(f"The result already says how its games were played. Leave out --{name}.")
        run = _run_of(result)
        bots = _bots_of(run, listed(strategy))
        seated = [bots[index] for index in run.line_up]
        schedule = Schedule.of(run.setup.ruleset, seated, run.setup.seed, fixed_seats=run.fixed_seats)
    deal = whole_number(1 if game is None else game, "The game", 1, run.games if run else MOST_GAMES) - 1
    listener = None if seat is None else whole_number(seat, "The seat", 1, schedule.ruleset.rules.players) - 1
    if run:
        _check_same_play(run, schedule)
    return compiled_story(schedule.tables[deal % len(schedule.tables)], schedule.seed, deal, listener)


def _run_of(result: object) -> Run:
    if isinstance(result, RunResult):
        return result._run
    if not isinstance(result, str | Path):
        raise InputError(f"Only a result of 'run', or its file, can be replayed, not a {type(result).__name__}.")
    if not (Path(result).suffix or str(result).startswith("~") or os.path.lexists(result)):
        meant = "a game, use --game (game=)" if str(result).isdigit() else "a variant, use --variant (variant=)"
        raise InputError(f"There is no result file {quoted(result)}. To name {meant}.")
    return open_run(result)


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
            raise InputError(
                f"These games used the strategy {quoted(entrant.name)}, which is not built in"
                f"{' or among those given' * bool(given)}. Opening a result never runs code: if you trust it, name "
                "it with --strategy (strategy=)."
            )
        kept = {name: value for name, value in entrant.parameters.items() if name in bot.parameters}
        bots.append(replace(bot.set_to(kept), label=entrant.label))
    for fingerprint, bot in offered:
        if all(fingerprint != entrant.fingerprint for entrant in run.setup.strategies):
            raise InputError(f"The strategy {quoted(bot.label)} did not play in these games. Leave it out.")
    return bots


def _check_same_play(run: Run, schedule: Schedule) -> None:
    """The engine and the built-in strategies may have changed since. The user's own are known to be the same."""
    if not run.probe or (not all(entrant.built_in for entrant in run.setup.strategies) and _same_release(run)):
        return
    bots = tuple(bot if bot.built_in else bot.uncompiled() for bot in schedule.bots)
    try:
        with running(None, progress=True) as runner:
            check_same_play(runner, [RunJob(replace(schedule, bots=bots))], [Played(run.games, probe=run.probe)])
    except PlaysDifferently:
        raise InputError(
            f"These games were played by bluffsim {quoted(run.setup.version)}, whose engine or strategies played "
            "differently, so they cannot be told again. Run them afresh, or use that release."
        ) from None


def _same_release(run: Run) -> bool:
    """Then it isn't worth playing a thousand games in plain Python."""
    return run.setup.version == VERSION
