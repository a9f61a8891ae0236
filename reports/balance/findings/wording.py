"""Builds the sentences of findings from templates, for the other modules of this folder.

A sentence makes one point, in at most 25 words and with at most two figures. Intervals and long lists are left to the
tables. Every figure and name comes from an `Assertion`, which is a selection of cells from the report's tables, so that
tests can check the sentence against those tables:

    formatter.say("The longest wait is {wait}{wait:in}.", wait=report_data.score("wait_minutes").most().alone)

A field's format, after the colon, is one of `SentenceFormatter._FORMS` or the name of another cell in its first row.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from string import Formatter
from typing import Any, ClassVar

from bluffsim.analyses.balance.evidence.assertions import Assertion, TableCell
from bluffsim.analyses.balance.evidence.report_data import ReportData
from bluffsim.analyses.balance.measures import MEASURES
from bluffsim.analyses.stats.intervals import margin
from bluffsim.reports.balance import names
from bluffsim.reports.balance.names import capitalized
from bluffsim.reports.common import phrases
from bluffsim.reports.render.numbers import figure_and_interval, number, percent
from bluffsim.sim.util.text import counted, join_words, plural, printable

FEW = 3  # the most names that a sentence lists one by one

# Delimits a variant's name, since "passing" and "repeat" are also words. It is escaped in any user's text.
_MARK = "\0"
_UNITS = {name: measure.unit for name, measure in MEASURES.items()}
_UNITS |= dict.fromkeys(("gain", "gap", "best_gain", "answer_gain", "last_lead", "challenger_gain"), "points")
_UNITS |= dict.fromkeys(("mean", "mean_place", "per_turn", "options"), "")


@dataclass(frozen=True)
class Sentence:
    """A filled-in template. `marked` is its text, with `_MARK` around each variant's name."""

    template: str
    parts: Mapping[str, Assertion | str]  # plain text only for what no table holds, such as a rule or the pace
    marked: str

    def __str__(self) -> str:
        return self.marked.replace(_MARK, "")

    @property
    def pieces(self) -> list[str]:
        """The text split so that every second piece is a variant's name."""
        return self.marked.split(_MARK)


@dataclass(frozen=True)
class Finding:
    topic: str
    headline: Sentence  # it has no full stop
    detail: Sequence[Sentence]

    @classmethod
    def of(cls, topic: str, headline: Sentence, *detail: Sentence | None) -> "Finding":
        return cls(topic, headline, [sentence for sentence in detail if sentence])

    def __str__(self) -> str:
        return " ".join([f"{self.headline}.", *map(str, self.detail)])


class SentenceFormatter(Formatter):
    def __init__(self, report_data: ReportData, tolerance: float) -> None:
        self.report_data, self.section, self.tolerance = report_data, report_data.section, tolerance
        self.several = len(self.section.candidates) > 1

    def say(self, template: str, **parts: Assertion | str) -> Sentence:
        """Return the sentence that results from filling a template with `parts`.

        `{With}` may open it with the number of players, and `{reported}` says who the reported players are.
        """
        opening = f"With {names.focus(self.section)}, " if self.section.has_one_focus else ""
        text = self.vformat(template, (), {"With": opening, "reported": names.reported(self.section)} | parts)
        return Sentence(template, parts, capitalized(text))

    def say_if(self, assertion: Assertion, template: str, **parts: Assertion | str) -> Sentence | None:
        """Return a sentence in which `{x}` is the assertion, or None if the assertion has no cells."""
        return self.say(template, x=assertion, **parts) if assertion else None

    def format_field(self, value: Any, form: str) -> str:
        if not isinstance(value, Assertion):
            return printable(value)
        return self._FORMS[form](self, value) if form in self._FORMS else printable(value.first.row[form])

    def _is_focus(self, cell: TableCell) -> bool:
        return self.section.has_one_focus and cell.players == self.section.focus

    def _names(self, assertion: Assertion, joiner: str = "and", *, sized: bool = True) -> str:
        """List an assertion's variants, or count them if they are many. A lone one has any unusual size beside it."""
        variants, counts = assertion.variants, {cell.players for cell in assertion}
        if len(variants) > FEW:
            every = "all " if joiner == "and" and len(variants) == len(self.section.candidates) else ""
            return f"{every}{names.spelled(len(variants))} variants"
        is_sized = sized and len(variants) == len(counts) == 1 and not self._is_focus(assertion.first)
        return join_words(map(_marked, variants), joiner) + (f" with {names.sizes(counts)} players" if is_sized else "")

    def _others(self, assertion: Assertion) -> str:
        """Name some variants after a sentence about different ones."""
        count = len(assertion.variants)
        return f"{names.spelled(count)} others" if count > FEW else self._names(assertion)

    def _in(self, assertion: Assertion) -> str:
        """Return " in" and the variants. If the report has only one, return only any unusual number of players."""
        if self.several:
            return f" in {self._names(assertion)}"
        return "" if all(map(self._is_focus, assertion)) else f" with {self.format_field(assertion, 'sizes')} players"

    def _among(self, assertion: Assertion, joiner: str = "and") -> str:
        """Say who played in these rows."""
        labels = [cell.row["strategies"] for cell in assertion]
        if (reported := self.report_data.rows["scorecard"][0]["strategies"]) in labels and not any(
            map(self.section.reports_on, labels)
        ):
            return printable(names.reported(self.section)) if set(labels) == {reported} else "among all these bots"
        return printable(names.among(labels, joiner))

    _FORMS: ClassVar[dict[str, Callable[["SentenceFormatter", Assertion], str]]] = {
        "": lambda _, assertion: _figure(assertion.first),
        "range": lambda _, assertion: _range(assertion),
        "wins": lambda _, assertion: _range(assertion, 0).replace("points", "more games in a hundred"),
        "margin": lambda _, assertion: counted(ceil(100 * max(margin(cell.estimate) for cell in assertion)), "point"),
        "in": _in,
        "names": _names,
        "others": _others,
        "or": lambda formatter, assertion: formatter._names(assertion, "or"),
        "variants": lambda formatter, assertion: formatter._names(assertion, sized=False),
        "name": lambda _, assertion: _marked(assertion.first.variant),
        "against": lambda _, assertion: _marked(assertion.first.row["against"]),
        "among": _among,
        "among either": lambda formatter, assertion: formatter._among(assertion, "or"),
        "side": lambda _, assertion: _side(assertion.first),
        "sizes": lambda _, assertion: names.sizes(cell.players for cell in assertion),
        "are": lambda _, assertion: "is" if len(assertion.variants) == 1 else "are",
        "s": lambda _, assertion: "s" if len(assertion.variants) == 1 else "",
    }


def quoted(words: Sequence[str], joiner: str = "and") -> str:
    """List some names that a user's file gave, and count those beyond the first few."""
    more = [f"{names.spelled(len(words) - FEW)} more"] if words[FEW:] else []
    return join_words([*(f"“{word}”" for word in words[:FEW]), *more], joiner)


def _marked(name: str) -> str:
    return _MARK + printable(name) + _MARK


def _figure(cell: TableCell, places: int = 1) -> str:
    """Format a cell. Points have `places` decimals, which by default is what the tables show."""
    value, unit = cell.value, _UNITS.get(cell.column, "%")
    if isinstance(value, str):
        return printable(value)
    if unit == "minutes":
        return f"{phrases.minutes(value)} {plural('minute', round(value, 1))}"
    if unit == "%":
        is_rare = 0 < min(value, 1 - value) < 0.01  # it must not read as 0% or 100%
        return figure_and_interval(cell.estimate, unit)[0] if is_rare else percent(value, 0)
    return (
        f"{number(100 * value, places)} points"
        if unit
        else number(value, 2 if abs(value) < 1 else 1).removesuffix(".0")
    )


def _range(assertion: Assertion, places: int = 1) -> str:
    low, high = (_figure(end(assertion.measured, key=lambda cell: cell.value), places) for end in (min, max))
    return high if low == high else f"{low.split()[0]} to {high}"


def _side(cell: TableCell) -> str:
    return f"the team of seat {cell.row['seat']}" if "team" in cell.row else f"seat {cell.row['seat']}"
