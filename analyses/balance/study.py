"""Plays a report's games: every measure once, and then more for the seats wherever a verdict is still open."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from bluffsim.analyses.balance import training_jobs
from bluffsim.analyses.balance.candidate import Candidate, Section
from bluffsim.analyses.balance.case import Case, WorkItem, games_in, play_items
from bluffsim.analyses.balance.dominance import Dominance
from bluffsim.analyses.balance.plan import Request, plan
from bluffsim.analyses.balance.seat_advantage import SeatAdvantage
from bluffsim.analyses.run import RunJob
from bluffsim.analyses.stats import intervals
from bluffsim.analyses.stats.verdicts import Evidence, verdicts
from bluffsim.analyses.tuning.evaluator import Budget
from bluffsim.sim.engine.jobs.runner import Runner
from bluffsim.sim.util.interrupts import uninterrupted
from bluffsim.strategies.learned.player import LEARNED
from bluffsim.strategies.loading.strategy_like import DEFAULT, LADDER

LOOKS, GROWTH = 4, 3  # an open verdict gets three times the games, up to three times
QUICK_LOOK = 10_000  # whoever asks for fewer games than this gets no more

# The default is an amount of work, not of time, so that a seed repeats. It is counted in turns.
_TURNS_A_REPORT, _LEAST_TURNS, _MAX_TURNS = 300_000_000, 1_500_000, 30_000_000
_CHECKS_LOOKS = 3  # by default; with `--games`, as many as any table
# A learned player's turn costs some fifty of a bot's. Its tables have one more look, and a tenth of `--games`.
_LEARNED_TURNS, _LEARNED_LOOKS, _LEARNED_SHARE = 1_200_000, 2, 10
_EDGE_SHARE, _EDGE_LEAST = 4, 500  # of a table's games, to see where its lead comes from
_TRIAL_TURNS = 250_000  # for learned players under another reading, where they may stall
_ROUND_NUMBERS = (200, 500, 1000, 2000, 5000, 10_000, 20_000, 30_000, 50_000, 100_000, 200_000)
_PILOT = 100
_FIRST_LAP, _LATER_LAPS = 100, [10**power for power in range(5, 15)]  # deals
_SEARCH, _SEARCH_GAMES_PER_GAME, _LEAST_SEARCH = 300_000, 5, 2000  # games in a search for a dominant strategy


@dataclass
class Study:
    request: Request
    sections: list[Section]
    notes: list[str]
    tolerance: float
    games: int | None  # at each table, if it was asked for
    measured: bool = False  # whether every figure has some games behind it
    partial: bool = True

    @classmethod
    def of(cls, request: Request, tolerance: float, games: int | None) -> "Study":
        return cls(request, *plan(request), tolerance, games)

    @property
    def cases(self) -> list[Case]:
        return [case for section in self.sections for case in section.cases]

    @property
    def headline(self) -> list[Case]:
        return [case for section in self.sections for case in section.headline]

    @property
    def candidates(self) -> list[Candidate]:
        return [candidate for section in self.sections for candidate in section.candidates]

    @property
    def learned(self) -> list[Case]:
        """The tables of learned players that are only checks."""
        headline = self.headline
        checks = (check for candidate in self.candidates for check in candidate.played("skill").items())
        return [case for (level, _), case in checks if level == LEARNED and case not in headline]

    @property
    def looks(self) -> int:
        return 1 if self.games and self.games < QUICK_LOOK else LOOKS

    def play(self, runner: Runner, announce: Callable[[int, float], None]) -> None:
        """After Ctrl-C, the figures are those of the games so far, if it is `measured`. `announce` is for `teach`."""
        try:
            if self.request.learn:
                training_jobs.train_missing(self.candidates, runner, announce)
            for candidate in self.candidates:
                candidate.seat_learned()
                if self.request.learn and candidate.learned:
                    training_jobs.seat_rivals(candidate.learned)
            self._measure(runner)
            for candidate in self.candidates:
                candidate.solve(self.tolerance)
            self._explain(runner)
            if self.request.exploit:
                self._search(runner)
            self.partial = False
        finally:
            for section in self.sections:
                section.partial = self.partial

    def _measure(self, runner: Runner) -> None:
        cases, learned = self.cases, self.learned
        games = self._games([case for case in cases if case not in learned], learned, runner)
        looks = dict.fromkeys(cases, self.looks if self.games else _CHECKS_LOOKS)
        looks |= dict.fromkeys(self.headline, self.looks) | dict.fromkeys(learned, min(_LEARNED_LOOKS, self.looks))
        evidence = {case: Evidence(self.tolerance, looks[case]) for case in cases}
        parts = _shuffled([_first_parts(section, games) for section in self.sections])
        # The bar is told of later looks in advance, as a guess, so that it seldom has to go back.
        reserve = games_in(parts) // 3 if self.looks > 1 else 0
        first, parts = _first_lap(parts)
        runner.progress.expect(reserve + games_in(parts))
        play_items(first, runner)
        runner.progress.expect(-games_in(parts))
        playing = cases
        for look in range(1, self.looks + 1):
            try:
                play_items(_in_laps(parts), runner)
            finally:  # Ctrl-C brings this look forward. Nobody has seen a figure yet, so that biases nothing.
                with uninterrupted():
                    self._look(playing, evidence)
            playing = [case for case in playing if case.verdict == "undecided"]
            playing = [case for case in playing if look < looks[case]]
            parts = [case.seats_item(range(case.run.games, GROWTH * case.run.games)) for case in playing]
            drawn = min(reserve, games_in(parts)) if parts else reserve
            runner.progress.expect(-drawn)
            reserve -= drawn

    def _games(self, cases: Sequence[Case], learned: Sequence[Case], runner: Runner) -> dict[Case, int]:
        """At the first look."""
        if not self.games:
            turns = min(max(_TURNS_A_REPORT // len(cases), _LEAST_TURNS), _MAX_TURNS)
            return _affordable(cases, turns, runner) | _affordable(learned, _LEARNED_TURNS, runner)
        asked, slow = self.games, learned if self.games > _ROUND_NUMBERS[0] else []
        fewer = _affordable(slow, _LEARNED_TURNS, runner).items()
        return dict.fromkeys([*cases, *learned], asked) | {
            case: min(asked, max(usual, asked // _LEARNED_SHARE)) for case, usual in fewer
        }

    def _explain(self, runner: Runner) -> None:
        """Each unfair focus: as reported, and among learned players."""
        edges = [(each, _edge(each, case)) for each in self.candidates for case in _unfair(each)]
        trials = [trial for _, edge in edges for trial in edge.trials.values() if not trial.tallies]
        most, parts = _affordable(trials, _TRIAL_TURNS, runner), []
        for _, edge in edges:
            played = edge.case.run.games
            deals = range(played, 2 * played)  # not those that picked the two seats
            parts.append(edge.work_item(deals[: max(played // _EDGE_SHARE, _EDGE_LEAST)]))
            parts += [trial.seats_item(deals[: most[trial]]) for trial in edge.trials.values() if trial in most]
        play_items(parts, runner)
        for candidate, edge in edges:
            candidate.seat_advantages.append(edge)

    def _look(self, playing: list[Case], evidence: dict[Case, Evidence]) -> None:
        for case in playing:
            evidence[case].look(case.wins, case.run.games, case.run.drawn)
        for case, verdict in zip(evidence, verdicts(list(evidence.values())), strict=True):
            case.verdict, case.looks = verdict, evidence[case].looks
        self.measured = True

    def _search(self, runner: Runner) -> None:
        budget = Budget(max(_SEARCH_GAMES_PER_GAME * self.games, _LEAST_SEARCH) if self.games else _SEARCH)
        for section in self.sections:
            for candidate in section.candidates:
                usual = section.ladder[DEFAULT] if section.mixed else candidate.focus.bots[0]
                candidate.dominance = Dominance.search(candidate.focus, usual, self.tolerance, runner, budget)


def _unfair(candidate: Candidate) -> list[Case]:
    return [
        case
        for case in dict.fromkeys([candidate.trusted_learned, candidate.focus])
        if case and case.verdict == "unfair"
    ]


def _edge(candidate: Candidate, case: Case) -> SeatAdvantage:
    """A learned player plays on under other readings, as learning each would take minutes."""
    if case is candidate.focus:
        return SeatAdvantage(case, {label: trial for (label, _), trial in candidate.played("reading").items()})
    return SeatAdvantage(case, {label: case.with_changes(rules) for label, rules in case.open_readings().items()})


def _first_lap(parts: list[WorkItem]) -> tuple[list[WorkItem], list[WorkItem]]:
    """A few deals of every part, so that there is soon a figure for everything; and the rest."""
    cuts = [(part, min(-(-len(part.deals) // 10), _FIRST_LAP)) for part in parts]
    first = [part._replace(deals=part.deals[:cut]) for part, cut in cuts]
    return first, [part._replace(deals=part.deals[cut:]) for part, cut in cuts]


def _in_laps(parts: list[WorkItem]) -> list[WorkItem]:
    """So that in a long report no table waits for all of another's games."""
    laps = pairwise([0, *_LATER_LAPS, None])
    return [part._replace(deals=deals) for start, stop in laps for part in parts if (deals := part.deals[start:stop])]


def _shuffled(piles: list[list[WorkItem]]) -> list[WorkItem]:
    """Evenly into one another: one game's games take far longer, which would mislead the bar."""
    places = [(place / len(pile), part) for pile in piles for place, part in enumerate(pile)]
    return [part for _, part in sorted(places, key=lambda placed: placed[0])]


def _first_parts(section: Section, games: dict[Case, int]) -> list[WorkItem]:
    casual, expert = section.ladder[LADDER[0]], section.ladder[LADDER[-1]]
    parts = [part for case in section.headline for part in case.work_items(games[case], casual, expert)]
    for candidate in section.candidates:
        levels = candidate.played("skill", candidate.focus.players).values()
        for case in candidate.played().values():
            if case not in candidate.cases.values():
                parts.append(case.check_item(games[case]))
                if case in levels:
                    parts.append(case.handicaps_item(games[case]))
        if change := candidate.change:
            parts.append(change.work_item(min(games[change.before], games[change.after])))
    return parts


def _affordable(cases: Sequence[Case], turns: int, runner: Runner) -> dict[Case, int]:
    """A few games say how long each table's are. They have another seed, so they don't bias those that count."""
    pilots = [replace(case.schedule, seed=case.seed ^ 1) for case in cases]
    runner.progress.expect(_PILOT * len(cases))
    tallies = runner.tally_each([(RunJob(pilot), range(_PILOT)) for pilot in pilots])
    games = {}
    for case, tally in zip(cases, tallies, strict=True):
        most = turns / intervals.mean(tally.histogram("turns"))[0].value
        games[case] = max((count for count in _ROUND_NUMBERS if count <= most), default=_ROUND_NUMBERS[0])
    return games
