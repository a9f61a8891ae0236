"""`report --learn`: a player for each table that has none, and rivals that learn to do without bluffing or calling."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from bluffsim.analyses.balance.candidate import Candidate
from bluffsim.analyses.balance.case import UNBARRED, Case
from bluffsim.analyses.balance.jobs import SwapJob
from bluffsim.analyses.learning import course
from bluffsim.analyses.learning.course import USUAL_SEED, Course, Effort
from bluffsim.analyses.learning.exam import measured
from bluffsim.analyses.learning.pupil import Attainment, beginner
from bluffsim.analyses.schedule import Schedule
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.engine.runner import Progress, Runner, Threads
from bluffsim.sim.engine.table import Table
from bluffsim.sim.engine.tally import Tally
from bluffsim.sim.rules.game import HANDICAPS
from bluffsim.sim.rules.variants import Ruleset
from bluffsim.strategies.loading import shelf
from bluffsim.strategies.loading.learned import Layers, Player

# A rival gains by studying the table, barred or not. So what a bar costs is measured against one that is not barred.
RIVALS = (UNBARRED, *HANDICAPS)
_RIVALS_SHARE = 0.25  # of a full course
_TRIAL_GAMES_A_ROUND = 20  # to see whether a rival has improved at all
_ROUNDS_TO_TIME = 6


@dataclass(frozen=True)
class Lesson:
    """One player to learn. As a job, it has one unit, whose only row is the player's networks."""

    ruleset: Ruleset
    rounds: int
    rival: str = ""  # one of RIVALS, if it learns against a table of the `learned` player
    learned: Sequence[Layers] = ()

    @property
    def games_per_unit(self) -> int:
        """Progress is counted in rounds."""
        return self.rounds

    @property
    def _start(self) -> Attainment:
        return Attainment(Player(self.ruleset, self.learned), stage=1) if self.learned else beginner(self.ruleset)

    @property
    def tables(self) -> Sequence[Table]:
        return [Table(self.ruleset, [self._start.player.bot] * self.ruleset.rules.players)]

    def course(self) -> Course:
        against, handicap = [self._start.player.bot] if self.rival else [], "" if self.rival == UNBARRED else self.rival
        return Course(self.ruleset, self._start, against, USUAL_SEED, Effort(rounds=self.rounds), handicap)

    def take(self, threads: int, progress: Progress) -> Sequence[Layers]:
        lessons = self.course()
        for _ in lessons.steps(threads, Progress()):
            progress.advance(1)
        player = lessons.attained.player
        return self.learned if self.rival and not self._has_improved(player) else player.networks

    def _has_improved(self, player: Player) -> bool:
        """In long games, a short course can leave it worse than it began."""
        learned = self._start.player.bot
        schedule = Schedule.of(self.ruleset, [learned] * self.ruleset.rules.players, USUAL_SEED)
        job = SwapJob(schedule, {"wins": (_as_rival(player.bot, self.rival),)}, (_as_rival(learned, self.rival),))
        _, before, after, *_ = job(range(_TRIAL_GAMES_A_ROUND * self.rounds)).sums["wins"]
        return after >= before

    def __call__(self, units: range) -> Tally:
        return Tally(rows=[self.take(1, Progress())])

    def keep(self, networks: Sequence[Layers]) -> None:
        player = Player(self.ruleset, networks)
        if self.rival:
            shelf.keep_rival(self._start.player, self.rival, player)
        else:
            shelf.keep(player, as_learned=True)


def _as_rival(bot: Bot, kind: str) -> Bot:
    return bot if kind == UNBARRED else bot.barred_from(kind)


def teach(candidates: Sequence[Candidate], runner: Runner, announce: Callable[[int, float], None]) -> None:
    """`announce` hears first how many players there are to learn, and in about how many seconds."""
    tables = _distinct([case for candidate in candidates for case in candidate.cases.values()])
    players = [Lesson(rules, _full(rules)) for rules in tables if not shelf.found_for(rules)]
    focuses = _distinct([candidate.focus for candidate in candidates])
    if lessons := [*players, *_rivals(focuses)]:
        runner.progress.begin("Learning")
        announce(len(lessons), _seconds(players, _rivals(focuses), runner))
        runner.progress.expect(sum(lesson.rounds for lesson in lessons))
        _take_all(players, runner)
        _take_all(_rivals(focuses), runner)  # now each has its player
    for rules in tables:
        _measure(rules, runner)
    runner.progress.begin("Playing")


def _measure(rules: Ruleset, runner: Runner) -> None:
    """The cache's player for these rules, unless that has been done. No finding rests on it until then."""
    if not shelf.shipped(rules) and (player := shelf.found_for(rules)) and player.is_weak is None:
        attained = Attainment(Player(rules, player.networks), rounds=_full(rules), stage=1)
        threads = runner.pool.size if isinstance(runner.pool, Threads) else None
        shelf.keep(measured(attained, threads, runner), as_learned=True)


def seat_rivals(case: Case) -> None:
    """At a table of learned players, once `teach` is done."""
    if learned := shelf.found_for(case.ruleset):
        rivals = {kind: shelf.rival_of(learned, kind) for kind in RIVALS}
        if all(rivals.values()):
            case.adapted = {kind: _as_rival(rival.bot, kind) for kind, rival in rivals.items() if rival}


def _full(ruleset: Ruleset) -> int:
    return int(course.full_effort(ruleset).rounds)


def _distinct(cases: Sequence[Case]) -> list[Ruleset]:
    found: list[Ruleset] = []
    for each in (case.ruleset for case in cases if case.has_fixed_rules):
        if not any(each.rules.plays_as(other.rules) for other in found):
            found.append(each)
    return found


def _rivals(rulesets: Sequence[Ruleset]) -> list[Lesson]:
    """Those that are missing."""
    lessons = []
    for rules in rulesets:
        learned, rounds = shelf.found_for(rules), max(int(_RIVALS_SHARE * _full(rules)), 1)
        missing = [kind for kind in RIVALS if not (learned and shelf.rival_of(learned, kind))]
        lessons += [Lesson(rules, rounds, kind, learned.networks if learned else ()) for kind in missing]
    return lessons


def _take_all(lessons: Sequence[Lesson], runner: Runner) -> None:
    """Here, one at a time on every thread. On a cluster, one to each worker."""
    if isinstance(runner.pool, Threads):
        for lesson in lessons:
            lesson.tables[0].compile(runner.progress.compiling)
            lesson.keep(lesson.take(runner.pool.size, runner.progress))
    else:
        apart = Runner(runner.pool, runner.progress)  # so that these long units don't shrink the games' chunks
        for index, _, tally in apart.chunks([(lesson, range(1)) for lesson in lessons]):
            lessons[index].keep(*tally.rows)


def _seconds(players: Sequence[Lesson], rivals: Sequence[Lesson], runner: Runner) -> float:
    """A round is a number of choices, so it takes much the same time in all of a game's variants."""
    here = isinstance(runner.pool, Threads)
    workers, threads = (1, runner.pool.size) if here else (runner.pool.size, 1)
    samples = {(lesson.ruleset.game.name, bool(lesson.rival)): lesson for lesson in (*players, *rivals)}
    paces = {kind: _seconds_a_round(lesson, threads, runner.progress) for kind, lesson in samples.items()}
    stages = [
        [each.rounds * paces[each.ruleset.game.name, bool(each.rival)] for each in stage] for stage in (players, rivals)
    ]
    return sum(max(sum(stage) / workers, *stage) for stage in stages if stage)


def _seconds_a_round(lesson: Lesson, threads: int, progress: Progress) -> float:
    lesson.tables[0].compile(progress.compiling)
    ends = [time.monotonic() for _ in replace(lesson, rounds=_ROUNDS_TO_TIME + 1).course().steps(threads, Progress())]
    return (ends[-1] - ends[0]) / _ROUNDS_TO_TIME
