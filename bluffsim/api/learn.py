"""`bluffsim.learn`."""

from collections.abc import Sequence
from math import inf
from pathlib import Path
from typing import Unpack

from bluffsim.analyses.learning.course import Course, Effort, first_footing, full_effort, has_practised_enough
from bluffsim.analyses.learning.exam import Exam
from bluffsim.analyses.learning.under_way import LearnUnderWay
from bluffsim.analyses.setup import Setup
from bluffsim.api.arguments import game_count, seconds_in, seed_or_drawn, thread_count
from bluffsim.api.options import Players, Playing, Saving, Settings, Variant, with_shared_options
from bluffsim.api.running import in_steps, plays_in_python
from bluffsim.reports.checkpointer import Checkpointer
from bluffsim.reports.learn import LearnResult
from bluffsim.reports.saved.learning import learning_in
from bluffsim.sim.engine.table import Table
from bluffsim.sim.errors import InputError, RunError
from bluffsim.sim.streams import say
from bluffsim.sim.text import quoted
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.loading import shelf
from bluffsim.strategies.loading.learned import Player
from bluffsim.strategies.loading.loader import listed, load, load_all, roster
from bluffsim.strategies.loading.spec import DEFAULT, Spec

MINUTES = 3
MOST_TABLES = 6


class Options(Playing, Saving): ...


@with_shared_options
def learn(
    variant: Variant = "classic",
    *,
    settings: Settings = None,
    players: Players = None,
    against: Spec | Sequence[Spec] | None = None,
    minutes: float | str | None = None,
    games: int | float | str | None = None,
    **options: Unpack[Options],
) -> LearnResult:
    """Learn a player for these rules by self-play, and say how good it is and how it plays.

    Measuring it takes up to a minute more, and only that uses a cluster. Ctrl-C raises `Interrupted`, a
    `KeyboardInterrupt` whose `result` has the player so far.

    Args:
        against: Learn to beat a table of this strategy instead. With a list, a table of each.
        minutes: Learn for this long; 3 by default. With `resume`, for this much longer.
        games: Learn until so many are played instead. Then a seed gives the same player again, on one machine.
    """
    rules = ruleset(variant, settings, players, compile=options["compile"])
    threads = thread_count(options["threads"])
    seconds = seconds_in(MINUTES if minutes is None else minutes) if minutes is not None or games is None else inf
    effort = Effort(seconds, inf if games is None else game_count(games))
    if len(listed(against)) > MOST_TABLES:
        raise InputError(f"A player learns against at most {MOST_TABLES} tables, not {len(listed(against))}.")
    checkpointer = Checkpointer(
        options["out"], options["resume"], options["overwrite"], options["progress"], command="learn"
    )
    earlier = checkpointer.earlier_as(learning_in)
    seed = seed_or_drawn(options["seed"], earlier.setup.seed if earlier else None)
    others = list({id(bot): bot for bot in load_all(listed(against), rules, compile=options["compile"])}.values())
    for taken in (bot.person for bot in others if bot.person in roster(rules.game) and bot.person != bot.spec):
        raise InputError(f"The player is also measured against the built-in {quoted(taken)}. Choose another name.")
    if earlier:
        checkpointer.refuse(earlier.differences(Setup.of(rules, others, seed)))
    # The learner's own table cannot be checked against plain Python, since it changes as it plays.
    checked = others or [load(DEFAULT, rules)]
    plays_in_python([Table(rules, [bot] * rules.rules.players) for bot in checked], seed, options)
    course = Course(rules, earlier.attained if earlier else first_footing(rules, others), others, seed, effort)
    exam = Exam(rules, course.attained, others, seed, earlier.curve if earlier else [])
    under_way = LearnUnderWay(course, exam, threads)
    tell = say if options["progress"] else lambda words: None
    if not earlier and checkpointer.path and (replaced := _rescued(checkpointer.path, options["overwrite"])):
        tell(f"This replaces the player in {quoted(checkpointer.path)}, which --strategy {replaced.name} still seats.")

    def so_far() -> LearnResult | None:
        return LearnResult(exam, under_way.stopped_by) if course.rounds else None

    def before_measuring() -> None:
        checkpointer.save(so_far())
        if course.done < 1:
            tell("Measuring the player so far. Ctrl-C again skips that.")

    try:
        result = checkpointer.follow(in_steps(lambda runner: under_way.play(runner, before_measuring), options), so_far)
    except RunError as error:  # such as a lost cluster. Without `out`, only the result names the player
        error.result = so_far()
        raise
    if not others and shelf.is_saved(exam.attained.player):
        tell(_who_is_learned(exam))
    return result


def _rescued(path: Path, overwrite: bool) -> Player | None:
    """The player in the file, once it is safe in the cache. Only `overwrite` allows one to be lost."""
    try:
        return shelf.rescue(path)
    except InputError:
        if overwrite:
            return None
        raise


def _who_is_learned(exam: Exam) -> str:
    """That depends on this machine's cache, so it is no part of the result."""
    attained = exam.attained
    if (learned := shelf.found_for(exam.ruleset)) is None:
        share = int(100 * attained.rounds / full_effort(exam.ruleset).rounds)
        why = "most of its games have no winner" if exam.seldom_won else "it is weak"
        why = why if has_practised_enough(attained) else f"that takes half a full course, and it has had {share}%"
        return (
            f"This player does not become `learned` for these rules: {why}. "
            "So --strategy learned would start another from nothing."
        )
    if learned.name == attained.player.name:
        return "Under these rules, --strategy learned and a report's self-play level now use this player."
    return f"Under these rules, --strategy learned still seats {learned.name}, not this player."
