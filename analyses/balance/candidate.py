"""The structure of a report: a `Section` for each game, a `Candidate` for each variant, and the cases that judge it.

`plan.py` builds these, `study.py` plays their games, and `reports/balance/` reads them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Literal

from bluffsim.analyses.balance.case import Case
from bluffsim.analyses.balance.changes import Change, Use, uses
from bluffsim.analyses.balance.choices import Choices
from bluffsim.analyses.balance.dominance import Dominance
from bluffsim.analyses.balance.example_game import ExampleGame
from bluffsim.analyses.balance.measures import measures_of
from bluffsim.analyses.balance.perfect_play import PERFECT, PerfectPlay
from bluffsim.analyses.balance.seat_advantage import SeatAdvantage
from bluffsim.analyses.balance.suggestions import Suggestions
from bluffsim.analyses.explain.explanation import CribSheet
from bluffsim.analyses.rule_use import unused_rule_warnings
from bluffsim.sim.core.game import Game
from bluffsim.sim.core.variants import VariantSpec
from bluffsim.sim.engine.bot import Bot, chooses_evenly
from bluffsim.sim.util.text import join_words
from bluffsim.strategies.learned import model_store
from bluffsim.strategies.learned.player import LEARNED, LearnedPlayer
from bluffsim.strategies.loading.strategy_like import LADDER

RANDOM, NOVICE = "random", "novice"
# The levels of a game that has no ladder of hand-written players, and their names on the page.
PRACTICE = {RANDOM: "random play", NOVICE: "a little practice", LEARNED: "full practice"}
LEVELS = (RANDOM, NOVICE, *LADDER, LEARNED, PERFECT)  # the levels of skill, from low to high
STRONG = (LEARNED, PERFECT)


@dataclass(frozen=True)
class Check:
    """One of a variant's cases repeated with another level of skill, or another reading of the rules."""

    kind: Literal["skill", "reading"]
    label: str
    case: Case | PerfectPlay
    players: int

    @property
    def is_trusted(self) -> bool:
        return isinstance(self.case, PerfectPlay) or self.case.is_trusted


@dataclass(eq=False)
class Candidate:
    """A variant in a report, with a case for each number of players."""

    name: str
    variant_spec: VariantSpec
    cases: dict[int, Case]  # by the number of players
    focus: Case  # the case that is examined in detail
    checks: list[Check]  # of the focus; those of learned and perfect play cover every table size
    unchecked: list[str]  # the readings that a strategy cannot play
    change: Change | None = None  # from the first variant, if both seat the same number
    against: str = ""  # the first variant's name
    dominance: Dominance | None = None  # if it was asked for
    seat_advantages: list[SeatAdvantage] = field(default_factory=list)
    choices: Choices | None = None  # if a user's file gives any
    example: ExampleGame | None = None  # of the change, if the first variant and this are the only two
    crib_sheet: CribSheet | None = None  # of the learned player at the focus, if that holds
    suggestions: Suggestions | None = None  # if they were asked for

    @property
    def most_tied(self) -> tuple[str, Case]:
        """The case in which every seat most often wins together, after its level of skill, which may be empty."""
        levels = [(label, case) for (label, _), case in self.played("skill").items()]
        return max([*levels, *(("", case) for case in self.cases.values())], key=lambda pair: pair[1].run.won_by_all)

    def add_level(self, level: str, players: int, bot: Bot) -> None:
        case, bot = self.cases[players], replace(bot, label=level)
        self.checks.append(Check("skill", level, case if case.is_all(bot) else case.with_changes(bots=[bot]), players))

    def seat_learned(self, given: Sequence[LearnedPlayer]) -> None:
        """Add a check with the learned player at each table size that has one by now, stored or `given`."""
        for players, case in self.cases.items():
            if case.has_fixed_rules and (player := model_store.best_for(case.ruleset, given)):
                self.add_level(LEARNED, players, player.bot)

    def solve(self, tolerance: float) -> None:
        """Add a check of perfect play at each table size that the game's solver covers."""
        for players, case in self.cases.items():
            if case.has_fixed_rules and (perfect := PerfectPlay.of(case.ruleset, tolerance)):
                self.checks.append(Check("skill", PERFECT, perfect, players))

    def played(self, kind: str | None = None, players: int | None = None) -> dict[tuple[str, int], Case]:
        """The checks that play games, by their labels and numbers of players."""
        return {
            (check.label, check.players): check.case
            for check in self.checks
            if isinstance(check.case, Case) and kind in (None, check.kind) and players in (None, check.players)
        }

    def levels(self, players: int | None = None) -> dict[str, Case | PerfectPlay]:
        """Return the trusted check at each level of skill, from low to high. `players` defaults to the focus."""
        players = players or self.focus.players
        skills = (check for check in self.checks if (check.kind, check.players) == ("skill", players))
        trusted = {check.label: check.case for check in skills if check.is_trusted}
        return {level: trusted[level] for level in LEVELS if level in trusted}

    def top_level(self, players: int | None = None) -> str | None:
        """Return the highest level of skill checked. Undecided perfect play gives way to a learned player."""
        levels = self.levels(players)
        if LEARNED in levels and PERFECT in levels and levels[PERFECT].verdict == "undecided":
            return LEARNED
        return next(reversed(levels), None)

    @property
    def learned(self) -> Case | None:
        """The focus case with learned players in every seat, if there is one."""
        return self.played("skill").get((LEARNED, self.focus.players))

    @property
    def trusted_learned(self) -> Case | None:
        return self.learned if self.learned and self.learned.is_trusted else None

    @property
    def uses(self) -> list[Use]:
        """How often each optional rule was used.

        One that is not a player's choice is used whenever it alters a game.
        """
        rule_uses = uses(self.focus)
        if (change := self.change) and change.settings and not change.uses:
            rule_uses.append(Use(" ".join(change.settings), "games that its rule altered", change.differing))
        return rule_uses

    def flips(self, players: int | None = None) -> list[Check]:
        """Return the checks that reach another verdict.

        An undecided one contradicts nothing, and is not contradicted.
        """
        reported = self.cases[players] if players else self.focus
        checks = [check for check in self.checks if check.players == reported.players and check.is_trusted]
        if reported.stalls:  # finishing is a flip, whatever the seats then do
            return [
                check
                for check in checks
                if isinstance(check.case, PerfectPlay) or check.case.run.unfinished_share.high < 0.5
            ]
        others = [check for check in checks if check.case.verdict not in ("undecided", reported.verdict)]
        agreed = reported.verdict == "undecided" and len({check.case.verdict for check in others}) < 2
        return [] if agreed else others


@dataclass(eq=False)
class Section:
    """One game's part of a report."""

    game: Game
    title: str  # this and the key are unique in the report
    key: str  # for the names of files
    candidates: list[Candidate]
    settings: Mapping[str, object]
    bots: Sequence[Bot]
    ladder: dict[str, Bot]  # the levels that need no training, from low to high
    focus: int
    notes: list[str]
    unplayed: list[str]  # a sentence for the tables and checks that a strategy cannot play
    given: Sequence[LearnedPlayer] = ()  # the learned players that were seated by their files or names
    partial: bool = False  # not all of its games were played

    @property
    def first(self) -> Case:
        """The first variant's focus, which has the pace, the seed and all else that the cases share."""
        return self.candidates[0].focus

    @property
    def counts(self) -> list[int]:
        """The numbers of players that any variant is played with."""
        return sorted({count for candidate in self.candidates for count in candidate.cases})

    @property
    def has_one_focus(self) -> bool:
        """Whether every variant's focus has the same number of players. One that cannot seat them has another."""
        return all(candidate.focus.players == self.focus for candidate in self.candidates)

    def has(self, measure: str) -> bool:
        return measure in measures_of(self.first.ruleset)

    @property
    def practises(self) -> bool:
        """Whether the game lacks a ladder, so that its levels of skill are amounts of training."""
        return RANDOM in self.ladder

    def reports_on(self, level: str) -> bool:
        """Return whether the reported players are all of this level of the ladder."""
        return level in self.ladder and self.first.is_all(self.ladder[level])

    def skill_pairs(self, candidate: Candidate, players: int) -> dict[str, tuple[Bot, Bot]]:
        """Return, by the name of its swap, each table and the better player who takes one seat there.

        `skill` sets the highest level against the lowest. With levels of practice, there is also each step between.
        """
        bots = list(self.ladder.values())
        if not self.practises:
            return {"skill": (bots[0], bots[-1])}
        levels = candidate.played("skill")
        bots += [levels[level, players].bots[0] for level in (NOVICE, LEARNED) if (level, players) in levels]
        steps = {f"step {number}": pair for number, pair in enumerate(pairwise(bots), 1) if bots[2:]}
        return ({"skill": (bots[0], bots[-1])} if bots[1:] else {}) | steps

    @property
    def even_choices(self) -> dict[tuple[str, ...], list[str]]:
        """The labels of the players who have no way of their own to make some choices, by those choices' names."""
        names = dict.fromkeys(name for candidate in self.candidates for name in candidate.focus.ruleset.rules.choices)
        bots = {bot.label: bot.choosing(names) for bot in (*self.bots, *self.ladder.values()) if bot.name != RANDOM}
        labels: dict[tuple[str, ...], list[str]] = {}
        for label, bot in bots.items():
            if even := tuple(name for name in names if chooses_evenly(bot.decision_fns[name])):
                labels.setdefault(even, []).append(label)
        return labels

    @property
    def judges_last(self) -> bool:
        return any(case.ruleset.rules.plays_for_place for case in self.headline)

    @property
    def can_draw(self) -> bool:
        return any(candidate.focus.ruleset.can_draw for candidate in self.candidates)

    @property
    def has_draws(self) -> bool:
        return any(case.run.drawn for case in self.headline)

    @property
    def mixed(self) -> bool:
        """Whether the players have different strategies."""
        return len(self.first.schedule.bots) > 1

    @property
    def assumptions(self) -> list[str]:
        """The rules' assumptions. One that applies to only some variants names them."""
        resting: dict[str, dict[str, None]] = {}
        for candidate in self.candidates:
            for line in (line for case in candidate.cases.values() for line in case.ruleset.rules.assumptions()):
                resting.setdefault(line, {})[candidate.name] = None
        return [
            line if len(names) == len(self.candidates) else f"Only in {join_words(names)}, {line[0].lower()}{line[1:]}"
            for line, names in resting.items()
        ]

    @property
    def table_warnings(self) -> list[str]:
        return [*dict.fromkeys(line for case in self.headline for line in case.warnings), *self.unplayed]

    def untrusted_checks(self) -> list[str]:
        tables = [
            candidate.name + ("" if check.players == self.focus else f" with {check.players} players")
            for candidate in self.candidates
            for check in candidate.checks
            if check.kind == "skill" and not check.is_trusted
        ]
        caveat = "did not pass their tests. Their figures are in the tables, but no verdict rests on them."
        return [f"The learned bots of {join_words(tables)} {caveat}"] if tables else []

    @property
    def unused_rules(self) -> list[str]:
        """A warning for each rule file that changed no game of a variant."""
        return [
            warning
            for candidate in self.candidates
            for warning in unused_rule_warnings(
                candidate.focus.ruleset, [case.run.tally for case in candidate.cases.values()], f" of {candidate.name}"
            )
        ]

    @property
    def headline(self) -> list[Case]:
        """The cases that are reported on, without their checks."""
        return [case for candidate in self.candidates for case in candidate.cases.values()]

    @property
    def cases(self) -> list[Case]:
        checks = [case for candidate in self.candidates for case in candidate.played().values()]
        return list(dict.fromkeys([*self.headline, *checks]))
