"""`learned`, the first time that it is seated under some rules."""

import time
from contextlib import nullcontext

from bluffsim.analyses.learning.course import full_course
from bluffsim.analyses.learning.exam import measured
from bluffsim.api.arguments import thread_count
from bluffsim.reports.render.progress import Bar
from bluffsim.sim.engine.runner import Progress, Runner, Threads
from bluffsim.sim.rules.variants import Ruleset
from bluffsim.sim.streams import say
from bluffsim.sim.text import counted, printable
from bluffsim.strategies.loading import shelf
from bluffsim.strategies.loading.learned import Player

_ROUNDS_TO_TIME = 10


def teach(ruleset: Ruleset, threads: object, progress: bool) -> Player:
    course, started = full_course(ruleset), 0.0
    with Bar() if progress else nullcontext(Progress()) as bar:
        bar.begin("Learning")
        if progress:
            say(f"There is no learned player yet for {printable(ruleset.rules.sentence())}")
        for _ in course.steps(thread_count(threads), bar):
            started = started or time.monotonic()
            if progress and course.rounds == _ROUNDS_TO_TIME:
                minutes = max(round((time.monotonic() - started) / course.done / 60), 1)
                say(f"Learning one takes about {counted(minutes, 'minute')} (kept for next time)...")
        shelf.keep(course.attained.player, as_learned=True)  # so that Ctrl-C now loses only the measuring
        with Runner(Threads(thread_count(threads)), bar) as runner:
            player = measured(course.attained, thread_count(threads), runner)
        shelf.keep(player, as_learned=True)
    if progress and player.is_weak:
        say("Warning: the new player is weak. `bluffsim learn --minutes 10 --out FILE` may make a better one.")
    return player
