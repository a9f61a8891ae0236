"""Chooses a crib sheet's rules: first to imitate the strategy, and then for what they win.

Winning counts only up to what the strategy itself wins, and every rule must be something that it was seen to do. So a
poor strategy gets a sheet that plays poorly.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, takewhile
from math import inf, log2

import numpy as np
from numpy.typing import NDArray

from bluffsim.analyses.explain.imitation import CLAUSE_COST, Edit, Sample
from bluffsim.analyses.tuning.evaluator import Evaluator
from bluffsim.strategies.crib.rules import ALWAYS, MAX_RULES, Rules, Sheet, Vocabulary, rule_count
from bluffsim.strategies.crib.source import Interpreter

Change = tuple[Vocabulary, Edit]
Rates = NDArray[np.float64]

_RULE_COST = 0.003  # in the units of `CLAUSE_COST`
_NOISE = 4.0  # what luck alone may add to a rule's summed score, which matters when few decisions were watched
_FIT_WEIGHT, _WIN_COST = 0.12, 0.6  # the win rate that is given up for a unit of fit, and for a unit of those costs
_SEEDED_RULES = 7  # of imitation, which leaves the search room for more
_FIELDS = (36, 10, 3)  # the candidates in each stage of a round
_GROWTH = 1.18  # of each round over the last, since later gains are smaller
_FEWEST_DEALS = 8  # for each candidate in the first stage, or a search would be all luck


def imitation(samples: Mapping[Vocabulary, Sample]) -> list[Sheet]:
    """Return the sheets on the way to the one that fits best, each of which is one change from the one before."""
    cases = max(sum(sample.size for sample in samples.values()), 1)
    sheets: list[Sheet] = [{vocabulary: sample.key_rule() for vocabulary, sample in samples.items()}]
    gains: dict[Vocabulary, list[tuple[float, Rules]]] = {}

    def score(sample: Sample, rules: Rules) -> float:
        return sample.fit(rules) - _cost(rules) * max(cases, _NOISE / _RULE_COST)

    while True:
        sheet, options = sheets[-1], []
        for vocabulary, sample in samples.items():
            rules = sheet[vocabulary]
            if vocabulary not in gains:
                edited = dict.fromkeys(
                    edit.applied(rules) for edit in (*sample.changes(rules), *sample.additions(rules))
                )
                gains[vocabulary] = [(score(sample, each) - score(sample, rules), each) for each in edited]
            room = MAX_RULES - rule_count(sheet) + len(rules)
            options += [
                (gain, vocabulary, each) for gain, each in gains[vocabulary] if gain > 0.01 and len(each) <= room
            ]
        if not options:
            return sheets
        _, vocabulary, rules = max(options, key=lambda option: option[0])
        sheets.append({**sheet, vocabulary: rules})
        del gains[vocabulary]


def _cost(rules: Rules) -> float:
    clauses = (sum(each.of.difficulty for each in rule.conditions) + (rule.chance != ALWAYS) for rule in rules)
    return sum(_RULE_COST + CLAUSE_COST * each for each in clauses)


def _length(sheet: Sheet) -> float:
    return sum(map(_cost, sheet.values()))


@dataclass(frozen=True)
class Table:
    """Some opponents, at whose table a sheet should win as much as the strategy does."""

    evaluator: Evaluator
    target: float  # the win rate beyond which winning more does not count
    cost: float  # of one of its games, in the budget

    def deals_for(self, games: float, sheets: int) -> int:
        return self.evaluator.deals_for(games / self.cost, sheets)


@dataclass
class Search:
    """Improves a sheet by rounds of paired games. `best` is always a whole sheet, so the search can stop anywhere.

    It plays at the first table alone until the sheet wins enough there, and from then on at all of them.
    """

    samples: Mapping[Vocabulary, Sample]
    interpreter: Interpreter
    tables: Sequence[Table]
    best: Sheet
    _active: Sequence[Table] = field(default=(), init=False)
    _rates: Rates = field(init=False)  # of `best`, at each active table
    _tried: set[Change] = field(default_factory=set, init=False)

    def run(self, imitations: Sequence[Sheet], games: float) -> None:
        """Play about so many games, or few if `best` already wins as much as the strategy."""
        evaluator, rounds = self.tables[0].evaluator, max(round(2.4 * log2(max(games, 1) / 50_000)), 1)
        first = games / len(_FIELDS) / sum(_GROWTH**number for number in range(rounds))
        usable = list(takewhile(lambda table: table.deals_for(first, _FIELDS[0]) >= _FEWEST_DEALS, self.tables))
        if not usable:
            return
        self._seat(usable, 4 * first)
        if all(rate >= table.target for rate, table in zip(self._rates, usable, strict=True)):
            return
        if self._rates[0] < usable[0].target:
            self.best = next(sheet for sheet in reversed(imitations) if rule_count(sheet) <= _SEEDED_RULES)
            self._seat(usable[:1], first)
        rng = np.random.default_rng(evaluator.seed)
        for number in count() if evaluator.budget.endless else range(rounds):
            per_stage = first * _GROWTH ** min(number, rounds + 4)
            if self._rates[0] >= usable[0].target and len(self._active) < len(usable):
                self._seat(usable, per_stage)
            self._round(per_stage, rng)
        self._prune(2 * per_stage)

    def _seat(self, tables: Sequence[Table], games: float) -> None:
        self._active = tables
        self._rates = self._win_rates([self.best], games)[0]

    def _round(self, per_stage: float, rng: np.random.Generator) -> None:
        """Race some changes, keeping fewer at each stage. The last also tries the best few together."""
        entries: list[tuple[Change, ...]] = [(change,) for change in self._candidates(rng)]
        leads: dict[tuple[Change, ...], Rates] = {}  # in win rate over `best`, weighted towards the later stages
        for size in _FIELDS:
            entries = entries[:size]
            if size == _FIELDS[-1]:
                together = [sum(entries[:length], ()) for length in range(2, len(entries) + 1)]
                entries += [entry for entry in together if self._merit(self._changed(entry)) > -inf]
            base, *rates = self._win_rates([self.best, *map(self._changed, entries)], per_stage)
            for entry, rate in zip(entries, rates, strict=True):
                leads[entry] = 0.75 * (rate - base) + 0.25 * leads.get(entry, rate - base)
            entries.sort(key=lambda entry: -self._score(self._changed(entry), leads[entry]))
        self._tried -= {entry[0] for entry in entries}  # a near miss may enter again
        self._rates = base
        if entries:
            self._take_if_better(self._changed(entries[0]), leads[entries[0]])

    def _prune(self, games: float) -> None:
        """Take out rules and conditions one at a time, while some do not earn their place."""
        while True:
            edits = [(key, edit) for key, rules in self.best.items() for edit in self.samples[key].changes(rules)]
            changed = [self._changed([(key, edit)]) for key, edit in edits]
            shorter = [each for each in changed if _length(each) < _length(self.best) and self._merit(each) > -inf]
            self._rates, *rates = self._win_rates([self.best, *shorter], games)
            options = [(sheet, rate - self._rates) for sheet, rate in zip(shorter, rates, strict=True)]
            if not options or not self._take_if_better(*max(options, key=lambda option: self._score(*option))):
                return

    def _take_if_better(self, sheet: Sheet, lead: Rates) -> bool:
        if is_better := self._score(sheet, lead) > self._score(self.best, 0 * lead):
            self.best, self._rates = sheet, self._rates + lead
        return is_better

    def _candidates(self, rng: np.random.Generator) -> list[Change]:
        """Return some changes that have not been tried lately. Those that fit better are likelier to be among them."""
        groups = []
        for vocabulary, sample in self.samples.items():
            rules = self.best[vocabulary]
            added = [*sample.additions(rules, rng)]
            sure = [edit._replace(new=replace(edit.new, chance=ALWAYS)) for edit in added if edit.new]
            for edits in (sample.changes(rules), [*added, *sure]):
                merits = {(vocabulary, edit): self._merit(self._changed([(vocabulary, edit)])) for edit in edits}
                changes = [
                    change for change, merit in merits.items() if merit > -inf and change[1].old != change[1].new
                ]
                groups.append(sorted(changes, key=lambda change: -merits[change]))
        # The groups take turns, so that a decision with many moves does not crowd out the others.
        places = {
            change: (change in self._tried, (rank + 4) * rng.exponential())
            for group in groups
            for rank, change in enumerate(group)
        }
        chosen = sorted(places, key=places.__getitem__)[: _FIELDS[0]]
        self._tried = {*chosen} if self._tried.intersection(chosen) else {*self._tried, *chosen}
        return chosen

    def _changed(self, changes: Iterable[Change]) -> Sheet:
        sheet = dict(self.best)
        for vocabulary, edit in changes:
            sheet[vocabulary] = edit.applied(sheet[vocabulary])
        return sheet

    def _merit(self, sheet: Sheet) -> float:
        """Return what a sheet's fit and brevity are worth, as a win rate. It is -inf for one that is not allowed."""
        if rule_count(sheet) > MAX_RULES:
            return -inf
        fit = sum(self.samples[vocabulary].fit(rules) for vocabulary, rules in sheet.items())
        cases = max(sum(sample.size for sample in self.samples.values()), 1)
        return _FIT_WEIGHT * fit / cases - _WIN_COST * _length(sheet)

    def _score(self, sheet: Sheet, lead: Rates) -> float:
        wins = np.minimum(self._rates + lead, [table.target for table in self._active])
        return float(wins.sum()) + self._merit(sheet)

    def _win_rates(self, sheets: Sequence[Sheet], games: float) -> Rates:
        """Return a row for each sheet, with its win rate at each active table. All play the same new deals."""
        bots, columns = [self.interpreter.bot(sheet) for sheet in sheets], []
        for table in self._active:
            deals = table.evaluator.deal(table.deals_for(games / len(self._active), len(bots)))
            columns.append(np.array(table.evaluator.wins(bots, deals)) / (len(deals) * table.evaluator.games_per_deal))
        return np.array(columns).T
