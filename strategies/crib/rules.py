"""Defines a crib sheet's `Rule`, and the `Vocabulary` of counts and moves that rules are made of."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from math import inf
from typing import NamedTuple

from bluffsim.sim.util.text import join_words

MAX_RULES, MAX_CONDITIONS = 10, 2
AT_MOST, AT_LEAST, EXACTLY = COMPARISONS = ("<=", ">=", "==")
ALWAYS = Fraction(1)
CHANCES = {
    Fraction(1, 20): "about one time in twenty",
    Fraction(1, 10): "about one time in ten",
    Fraction(1, 5): "about one time in five",
    Fraction(1, 3): "about one time in three",
    Fraction(1, 2): "about half the time",
    Fraction(2, 3): "about two times in three",
    Fraction(4, 5): "about four times in five",
    ALWAYS: "",
}
_PLURALS = {"life": "lives"}
_QUANTITIES = {AT_MOST: "at most", AT_LEAST: "at least", EXACTLY: "exactly"}


@dataclass(frozen=True, eq=False)
class Count:
    """A number that a player can see or count, such as the size of the pile."""

    words: str  # with {} for a quantity, such as "at most 3 cards"
    code: str  # an expression of `view`
    unit: str = ""
    comparisons: Sequence[str] = COMPARISONS
    labels: Mapping[int, str] = field(default_factory=dict)  # the names of its values, if they have any
    span: tuple[float, float] = (-inf, inf)  # of the limits that a rule may set
    needs: str = ""  # an expression that says whether there is anything to count. If not, no condition on it holds
    needs_words: str = ""  # the same in English, unless it goes without saying
    difficulty: int = 1  # a condition on it must earn as much as so many plain ones

    def said(self, comparison: str, limit: float) -> str:
        if self.labels:
            return self.words.format(self.labels.get(int(limit), f"{limit:g}"))
        units = _PLURALS.get(self.unit, f"{self.unit}s") if self.unit else ""
        if limit == 0 and comparison != AT_LEAST and (units or "{} of" in self.words):
            return self.words.format(f"no {units}" if units else "none")
        return self.words.format(f"{_QUANTITIES[comparison]} {limit:g} {self.unit if limit == 1 else units}".strip())

    def test(self, comparison: str, limit: float) -> str:
        return f"{self.code} {comparison} {int(limit) if limit == int(limit) else limit!r}"


@dataclass(frozen=True, eq=False)
class Flag(Count):
    """Something that is so or not. `words` say that it is, and `opposite` that it is not, if a rule may say that."""

    opposite: str = field(default="", kw_only=True)

    def said(self, comparison: str, limit: float) -> str:
        return self.words if comparison == AT_LEAST else self.opposite

    def test(self, comparison: str, limit: float) -> str:
        return self.code if comparison == AT_LEAST else f"not ({self.code})" if " " in self.code else f"not {self.code}"


@dataclass(frozen=True, eq=False)
class Move:
    """Something that a rule can tell a player to do. A rule whose move is not possible is passed over."""

    words: str
    code: str
    needs: str = ""  # an expression that says whether it is possible
    needs_words: str = ""  # the same in English, unless it goes without saying
    among: str = ""  # for a move that is drawn at random, an expression for all its equally likely answers


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """What the rules for one decision may count and do."""

    decision: str
    heading: str  # says when the decision comes up
    counts: Sequence[Count]
    moves: Sequence[Move]  # the last is always possible, and is made if no rule applies
    key_case: Count | None = None  # a flag for a case that must have a rule of its own, such as the game's opening
    notes: Mapping[str, str] = field(default_factory=dict)  # by the name of a helper, a sentence for rules that use it
    chance: str = "view.dice.chance({chance})"  # the test for a mixed rule, which may also use its {place}


class Condition(NamedTuple):
    of: Count
    comparison: str
    limit: float


@dataclass(frozen=True)
class Rule:
    conditions: tuple[Condition, ...]
    move: Move
    chance: Fraction = ALWAYS

    def sentence(self, is_first: bool) -> str:
        """Return the rule in English. `is_first` says whether it is the first for its decision."""
        clauses = [count.needs_words for count, _, _ in self.conditions]
        clauses += [count.said(comparison, limit) for count, comparison, limit in self.conditions]
        when = join_words(dict.fromkeys(filter(None, [*clauses, self.move.needs_words])) or [""])
        often = CHANCES[self.chance]
        if when:
            return f"If {when}, {f'then {often} ' if often else ''}{self.move.words}."
        if is_first and not often:
            return f"Always {self.move.words}.".replace("Always do not", "Never")
        if is_first:
            return f"{often.capitalize()}, {self.move.words}."
        return f"Otherwise, {f'{often} ' if often else ''}{self.move.words}."

    @property
    def always_applies(self) -> bool:
        return not self.conditions and not self.move.needs and self.chance == ALWAYS


Rules = tuple[Rule, ...]  # for one decision. The first that applies is followed
Sheet = Mapping[Vocabulary, Rules]


def last_resort(vocabulary: Vocabulary, rules: Rules) -> str:
    """Return the sentence for when none of these rules applies, or nothing if one always does."""
    if any(rule.always_applies for rule in rules):
        return ""
    if rules and rules[-1].sentence(len(rules) == 1).startswith(("Always", "Otherwise")):
        return f"Failing that, {vocabulary.moves[-1].words}."
    return Rule((), vocabulary.moves[-1]).sentence(not rules)


def rule_count(sheet: Sheet) -> int:
    return sum(map(len, sheet.values()))
