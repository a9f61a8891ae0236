"""`Study`, which plays a report's games: every measure once, and then more for the seats while a verdict is open.

`bluffsim.report` plays it, and `reports/balance/` presents it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from bluffsim.analyses.balance import training_jobs
from bluffsim.analyses.balance.candidate import NOVICE, Candidate, Section
from bluffsim.analyses.balance.case import Case, WorkItem, games_in, play_items
from bluffsim.analyses.balance.choices import Choices
from bluffsim.analyses.balance.dominance import Dominance
from bluffsim.analyses.balance.example_game import example_game
from bluffsim.analyses.balance.plan import Request, plan
from bluffsim.analyses.balance.seat_advantage import SeatAdvantage
from bluffsim.analyses.balance.training_jobs import Announce
from bluffsim.analyses.explain import store
from bluffsim.analyses.run import RunJob
from bluffsim.analyses.stats import intervals
from bluffsim.analyses.stats.verdicts import Evidence, verdicts
from bluffsim.analyses.tuning.evaluator import Budget
from bluffsim.sim.engine.jobs.runner import Runner
from bluffsim.sim.util.interrupts import uninterrupted
from bluffsim.strategies.learned.player import LEARNED, LearnedPlayer

LOOKS, GROWTH = 4, 3  # an open verdict gets three times the games, up to three times
QUICK_LOOK = 10_000  # whoever asks for fewer games than this gets no more

# The default is an amount of work, not of time, so that a seed repeats. It is counted in turns.
_TURNS_PER_REPORT, _MIN_TURNS, _MAX_TURNS = 300_000_000, 1_500_000, 30_000_000
_GAME_FILE_COST = 10  # of its turn, in turns of a built-in game
_CHECKS_LOOKS = 3  # by default; with `--games`, as many as any table
# A learned player's turn costs some fifty of a bot's. Its tables have one more look, and a tenth of `--games`.
_LEARNED_TURNS, _LEARNED_LOOKS, _LEARNED_SHARE = 1_200_000, 2, 10
_ADVANTAGE_SHARE, _MIN_ADVANTAGE_GAMES = 4, 500  # of a table's games, to explain its seat advantage
_ROUND_NUMBERS = (200, 500, 1000, 2000, 5000, 10_000, 20_000, 30_000, 50_000, 100_000, 200_000)
_PILOT = 100
_FIRST_LAP, _LATER_LAPS = 100, [10**power for power in range(5, 15)]  # deals
_SEARCH, _SEARCH_GAMES_PER_GAME, _MIN_SEARCH = 300_000, 5, 2000  # games in a search for a dominant strategy


@dataclass
class Study:
    request: Request
    sections: list[Section]
    notes: list[str]
    tolerance: float
    games: int | None  # at each table, if it was asked for
    measured: bool = False  # whether every figure has some games behind it
    partial: bool = True
    first_games: dict[Case, int] = field(default_factory=dict)  # what each case plays before its first look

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
        """The cases of learned players that are only checks."""
        headline = self.headline
        checks = (check for candidate in self.candidates for check in candidate.played("skill").items())
        return [case for (level, _), case in checks if level in (NOVICE, LEARNED) and case not in headline]

    @property
    def given(self) -> list[LearnedPlayer]:
        return [player for section in self.sections for player in section.given]

    @property
    def looks(self) -> int:
        return 1 if self.games and self.games < QUICK_LOOK else LOOKS

    def play(self, runner: Runner, announce: Announce, suggest: Callable[["Study", Runner, Announce], None]) -> None:
        """Play the whole report. After Ctrl-C, the figures are those of the games so far, if `measured` is set.

        Before any training, `announce` is called with the number of players to train and the estimated seconds.
        `suggest` is the search for changes, which is built on this package and so cannot be imported by it.
        """
        try:
            self._train(runner, announce)
            self._measure(runner)
            for candidate in self.candidates:
                candidate.solve(self.tolerance)
                if candidate.focus.ruleset.rules.choices:
                    candidate.choices = Choices.of(candidate.learned or candidate.focus)
            self._explain_seats(runner, announce)
            for section in self.sections:
                if len(section.candidates) == 2 and (change := section.candidates[1].change):
                    section.candidates[1].example = example_game(change)
            for candidate in self.candidates:
                if learned := candidate.trusted_learned:
                    candidate.crib_sheet = store.sheet_for(learned.ruleset, learned.bots[0], runner)
            if self.request.suggest:
                suggest(self, runner, announce)
            if self.request.exploit:
                self._search_dominance(runner)
            self.partial = False
        finally:
            for section in self.sections:
                section.partial = self.partial

    def _train(self, runner: Runner, announce: Announce) -> None:
        """Add the levels of skill that are learned, training those that are missing and wanted.

        `--learn` wants them at every table. Without it, a game that has no ladder wants them at its focus, but is
        spared full training if it runs as plain Python.
        """
        learn, cases, with_rivals = self.request.learn, [], []
        for section in self.sections:
            for candidate in section.candidates:
                tables = candidate.cases.values() if learn else [candidate.focus] if section.practises else []
                tables = [case for case in tables if case.ruleset.rules.decisions()]  # pure luck needs no practice
                cases += [case for case in tables if learn or not any(fn.in_python for fn in case.ruleset.decision_fns)]
                with_rivals += [candidate.focus] if learn and section.has("bluffing") else []
                for case in tables if section.practises else ():
                    runner.compile(case.schedule.matches, case.seed)
                    candidate.add_level(NOVICE, case.players, training_jobs.novice(case.ruleset, runner))
        if cases:
            training_jobs.train_missing(cases, with_rivals, self.given, runner, announce)
            runner.progress.begin("Playing")
        for candidate in self.candidates:
            candidate.seat_learned(self.given)
            if candidate.focus in with_rivals and candidate.learned:
                training_jobs.seat_rivals(candidate.learned, self.given)

    def _measure(self, runner: Runner) -> None:
        """Play every case's measures, and then take further looks at the seats until each verdict is settled."""
        cases, learned = self.cases, self.learned
        games = self._first_look_games([case for case in cases if case not in learned], learned, runner)
        self.first_games = games
        looks = dict.fromkeys(cases, self.looks if self.games else _CHECKS_LOOKS)
        looks |= dict.fromkeys(self.headline, self.looks) | dict.fromkeys(learned, min(_LEARNED_LOOKS, self.looks))
        evidence = {case: Evidence(self.tolerance, looks[case]) for case in cases}
        items = _interleaved([_first_items(section, games) for section in self.sections])
        # The bar is told of later looks in advance, as a guess, so that it seldom has to go back.
        reserve = games_in(items) // 3 if self.looks > 1 else 0
        first, items = _first_lap(items)
        runner.progress.expect(reserve + games_in(items))
        play_items(first, runner)
        runner.progress.expect(-games_in(items))
        playing = cases
        for look in range(1, self.looks + 1):
            try:
                play_items(_in_laps(items), runner)
            finally:  # Ctrl-C brings this look forward. Nobody has seen a figure yet, so that biases nothing.
                with uninterrupted():
                    self._look(playing, evidence)
            playing = [case for case in playing if case.verdict == "undecided"]
            playing = [case for case in playing if look < looks[case]]
            items = [case.seats_item(range(case.run.games, GROWTH * case.run.games)) for case in playing]
            released = min(reserve, games_in(items)) if items else reserve
            runner.progress.expect(-released)
            reserve -= released

    def _first_look_games(self, cases: Sequence[Case], learned: Sequence[Case], runner: Runner) -> dict[Case, int]:
        """Return the number of games that each case plays before its first look."""
        if not self.games:
            turns = min(max(_TURNS_PER_REPORT // len(cases), _MIN_TURNS), _MAX_TURNS)
            files = [case for case in cases if case.ruleset.game.is_file]
            return (
                _affordable([case for case in cases if case not in files], turns, runner)
                | _affordable(files, turns // _GAME_FILE_COST, runner)
                | _affordable(learned, _LEARNED_TURNS, runner)
            )
        asked, slow = self.games, learned if self.games > _ROUND_NUMBERS[0] else []
        fewer = _affordable(slow, _LEARNED_TURNS, runner).items()
        return dict.fromkeys([*cases, *learned], asked) | {
            case: min(asked, max(default, asked // _LEARNED_SHARE)) for case, default in fewer
        }

    def _explain_seats(self, runner: Runner, announce: Announce) -> None:
        """Measure the sources of the seat advantage at each unfair focus, as reported and among learned players."""
        unfair = [(candidate, case) for candidate in self.candidates for case in _unfair(candidate)]
        if self.request.learn:
            learned = [case for _, case in unfair if case.is_learned]
            others = [case.with_changes(rules) for case in learned for rules in case.open_readings().values()]
            training_jobs.train_missing(others, [], self.given, runner, announce)
        advantages = [(candidate, _seat_advantage(candidate, case, self.given)) for candidate, case in unfair]
        readings = [
            reading for _, advantage in advantages for reading in advantage.readings.values() if not reading.tallies
        ]
        max_games, items = _affordable(readings, _LEARNED_TURNS, runner), []
        for _, advantage in advantages:
            played = advantage.case.run.games
            deals = range(played, 2 * played)  # not those that picked the two seats
            items.append(advantage.work_item(deals[: max(played // _ADVANTAGE_SHARE, _MIN_ADVANTAGE_GAMES)]))
            items += [
                reading.seats_item(deals[: max_games[reading]])
                for reading in advantage.readings.values()
                if reading in max_games
            ]
        play_items(items, runner)
        for candidate, advantage in advantages:
            candidate.seat_advantages.append(advantage)

    def _look(self, playing: list[Case], evidence: dict[Case, Evidence]) -> None:
        for case in playing:
            case.run.test_fairness(evidence[case])
        for case, verdict in zip(evidence, verdicts(list(evidence.values())), strict=True):
            case.verdict, case.looks = verdict, evidence[case].looks
        self.measured = True

    def _search_dominance(self, runner: Runner) -> None:
        budget = Budget(max(_SEARCH_GAMES_PER_GAME * self.games, _MIN_SEARCH) if self.games else _SEARCH)
        for section in self.sections:
            for candidate in section.candidates:
                default = section.ladder[section.game.default_strategy] if section.mixed else candidate.focus.bots[0]
                candidate.dominance = Dominance.search(candidate.focus, default, self.tolerance, runner, budget)


def _unfair(candidate: Candidate) -> list[Case]:
    """Return the unfair cases whose wins need explaining. One that is less fair in last place is not among them."""
    return [
        case
        for case in dict.fromkeys([candidate.trusted_learned, candidate.focus])
        if case and case.verdict == "unfair" and case.judged_lead == case.lead
    ]


def _seat_advantage(candidate: Candidate, case: Case, given: Sequence[LearnedPlayer]) -> SeatAdvantage:
    """Return the unplayed analysis of a case. Learned players try only the readings that they have learned."""
    checks = candidate.played("reading") if case is candidate.focus else {}
    readings = {label: check for (label, _), check in checks.items() if check.is_trusted}
    if not case.is_learned:
        return SeatAdvantage(case, readings)
    for label, rules in case.open_readings().items():
        if label not in readings and (reading := training_jobs.relearned(case, rules, given)):
            readings[label] = reading
    return SeatAdvantage(case, readings, [label for label in case.open_readings() if label not in readings])


def _first_lap(items: list[WorkItem]) -> tuple[list[WorkItem], list[WorkItem]]:
    """Split off a few deals of every item, so that there is soon a figure for everything. Return those and the rest."""
    cuts = [(item, min(-(-len(item.deals) // 10), _FIRST_LAP)) for item in items]
    first = [item._replace(deals=item.deals[:cut]) for item, cut in cuts]
    return first, [item._replace(deals=item.deals[cut:]) for item, cut in cuts]


def _in_laps(items: list[WorkItem]) -> list[WorkItem]:
    """Split the items into growing laps, so that in a long report no case waits for all of another's games."""
    laps = pairwise([0, *_LATER_LAPS, None])
    return [item._replace(deals=deals) for start, stop in laps for item in items if (deals := item.deals[start:stop])]


def _interleaved(groups: list[list[WorkItem]]) -> list[WorkItem]:
    """Merge the lists evenly. One game takes far longer to play than another, which would mislead the progress bar."""
    places = [(place / len(group), item) for group in groups for place, item in enumerate(group)]
    return [item for _, item in sorted(places, key=lambda placed: placed[0])]


def _first_items(section: Section, games: dict[Case, int]) -> list[WorkItem]:
    items = []
    for candidate in section.candidates:
        for players, case in candidate.cases.items():
            items += [case.seats_item(range(games[case])), case.comebacks_item(games[case])]
            items += [case.handicaps_item(games[case])] if section.has("bluffing") else []
            # The swaps of trained players are as slow as their own games.
            trained = candidate.played("skill", players).values() if section.practises else ()
            deals = min(games[each] for each in (case, *trained))
            for name, pair in section.skill_pairs(candidate, players).items():
                items.append(case.skill_item(name, deals, *pair))
        levels = candidate.played("skill", candidate.focus.players).values()
        for case in candidate.played().values():
            if case not in candidate.cases.values():
                items.append(case.check_item(games[case]))
                if case in levels and section.has("bluffing"):
                    items.append(case.handicaps_item(games[case]))
        if change := candidate.change:
            items.append(change.work_item(min(games[change.before], games[change.after])))
    return items


def _affordable(cases: Sequence[Case], turns: int, runner: Runner) -> dict[Case, int]:
    """Return a round number of games for each case that takes at most about `turns` turns.

    A pilot measures the games' length. It has another seed, so that it does not bias the games that count.
    """
    pilots = [replace(case.schedule, seed=case.seed ^ 1) for case in cases]
    runner.progress.expect(_PILOT * len(cases))
    tallies = runner.tally_each([(RunJob(pilot), range(_PILOT)) for pilot in pilots])
    games = {}
    for case, tally in zip(cases, tallies, strict=True):
        max_games = turns / intervals.mean(tally.histogram("turns"))[0].value
        games[case] = max((count for count in _ROUND_NUMBERS if count <= max_games), default=_ROUND_NUMBERS[0])
    return games
