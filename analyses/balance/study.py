"""Plays a report's games: every measure once, and then more for the seats wherever a verdict is still open."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from bluffsim.analyses.balance.case import LADDER, Case, Part, games_in, play
from bluffsim.analyses.balance.dominance import Dominance
from bluffsim.analyses.balance.plan import Request, Section, plan
from bluffsim.analyses.run import RunJob
from bluffsim.analyses.schedule import Schedule
from bluffsim.analyses.search.arena import Budget
from bluffsim.analyses.stats import intervals
from bluffsim.analyses.stats.verdicts import Evidence, verdicts
from bluffsim.sim.engine.runner import Runner
from bluffsim.sim.interrupts import uninterrupted
from bluffsim.strategies.loading.spec import DEFAULT

LOOKS, GROWTH = 4, 3  # an open verdict gets three times the games, up to three times
QUICK_LOOK = 10_000  # whoever asks for fewer games than this gets no more

# The default is an amount of work, not of time, so that a seed repeats. It is counted in turns.
_TURNS_A_REPORT, _LEAST_TURNS, _MOST_TURNS = 800_000_000, 2_000_000, 30_000_000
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
    def looks(self) -> int:
        return 1 if self.games and self.games < QUICK_LOOK else LOOKS

    def play(self, runner: Runner) -> None:
        """After Ctrl-C, the figures are those of the games so far, if it is `measured`."""
        try:
            self._measure(runner)
            if self.request.exploit:
                self._search(runner)
            self.partial = False
        finally:
            for section in self.sections:
                section.partial = self.partial

    def _measure(self, runner: Runner) -> None:
        cases = self.cases
        games = dict.fromkeys(cases, self.games) if self.games else _affordable(cases, runner)
        evidence = {case: Evidence(self.tolerance, self.looks) for case in cases}
        parts = _shuffled([_first_parts(section, games) for section in self.sections])
        # The bar is told of later looks in advance, as a guess, so that it seldom has to go back.
        reserve = games_in(parts) // 3 if self.looks > 1 else 0
        first, parts = _first_lap(parts)
        runner.progress.expect(reserve + games_in(parts))
        play(first, runner)
        runner.progress.expect(-games_in(parts))
        playing = cases
        for _ in range(self.looks):
            try:
                play(_in_laps(parts), runner)
            finally:  # Ctrl-C brings this look forward. Nobody has seen a figure yet, so that biases nothing.
                with uninterrupted():
                    self._look(playing, evidence)
            playing = [case for case in playing if case.verdict == "undecided"]
            parts = [case.seats_part(range(case.run.games, GROWTH * case.run.games)) for case in playing]
            drawn = min(reserve, games_in(parts)) if parts else reserve
            runner.progress.expect(-drawn)
            reserve -= drawn

    def _look(self, playing: list[Case], evidence: dict[Case, Evidence]) -> None:
        for case in playing:
            evidence[case].look(case.wins, case.run.games, case.run.drawn)
        for case, verdict in zip(evidence, verdicts(list(evidence.values())), strict=True):
            case.verdict, case.looks = verdict, self.looks
        self.measured = True

    def _search(self, runner: Runner) -> None:
        budget = Budget(max(_SEARCH_GAMES_PER_GAME * self.games, _LEAST_SEARCH) if self.games else _SEARCH)
        for section in self.sections:
            for candidate in section.candidates:
                usual = section.ladder[DEFAULT] if section.mixed else candidate.focus.bots[0]
                candidate.dominance = Dominance.search(candidate.focus, usual, self.tolerance, runner, budget)


def _first_lap(parts: list[Part]) -> tuple[list[Part], list[Part]]:
    """A few deals of every part, so that there is soon a figure for everything; and the rest."""
    cuts = [(part, min(-(-len(part.deals) // 10), _FIRST_LAP)) for part in parts]
    first = [part._replace(deals=part.deals[:cut]) for part, cut in cuts]
    return first, [part._replace(deals=part.deals[cut:]) for part, cut in cuts]


def _in_laps(parts: list[Part]) -> list[Part]:
    """So that in a long report no table waits for all of another's games."""
    laps = pairwise([0, *_LATER_LAPS, None])
    return [part._replace(deals=deals) for start, stop in laps for part in parts if (deals := part.deals[start:stop])]


def _shuffled(piles: list[list[Part]]) -> list[Part]:
    """Evenly into one another: one game's games take far longer, which would mislead the bar."""
    places = [(place / len(pile), part) for pile in piles for place, part in enumerate(pile)]
    return [part for _, part in sorted(places, key=lambda placed: placed[0])]


def _first_parts(section: Section, games: dict[Case, int]) -> list[Part]:
    casual, expert = section.ladder[LADDER[0]], section.ladder[LADDER[-1]]
    parts = [part for case in section.headline for part in case.parts(games[case], casual, expert)]
    for candidate in section.candidates:
        for check in candidate.checks:
            if check.case is not candidate.focus:
                parts.append(check.case.seats_part(range(games[check.case])))
                if check.kind == "skill":
                    parts.append(check.case.handicaps_part(games[check.case]))
        if change := candidate.change:
            parts.append(change.part(min(games[change.before], games[change.after])))
    return parts


def _affordable(cases: Sequence[Case], runner: Runner) -> dict[Case, int]:
    """A few games say how long each table's are. They have another seed, so they don't bias those that count."""
    pilots = [Schedule(case.ruleset, case.schedule.bots, case.schedule.seatings, case.seed ^ 1) for case in cases]
    runner.progress.expect(_PILOT * len(cases))
    tallies = runner.add_up_each([(RunJob(pilot), range(_PILOT)) for pilot in pilots])
    turns = min(max(_TURNS_A_REPORT // len(cases), _LEAST_TURNS), _MOST_TURNS)
    games = {}
    for case, tally in zip(cases, tallies, strict=True):
        most = turns / intervals.mean(tally.histogram("turns"))[0].value
        games[case] = max((count for count in _ROUND_NUMBERS if count <= most), default=_ROUND_NUMBERS[0])
    return games
