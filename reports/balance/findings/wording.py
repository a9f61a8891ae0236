"""Builds the sentences of findings from templates, for the other modules of this folder.

Every figure and name in a sentence comes from an `Assertion`, which is a selection of cells from the report's tables,
so that tests can check the sentence against those tables:

    formatter.say("The longest wait is {wait}{wait:in}.", wait=report_data.score("wait_minutes").most().alone)

A field's format, after the colon, is one of `SentenceFormatter._FORMS` or the name of another cell in its first row.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from string import Formatter
from typing import Any, ClassVar

from bluffsim.analyses.balance.evidence.assertions import Assertion, TableCell
from bluffsim.analyses.balance.evidence.report_data import ReportData
from bluffsim.analyses.balance.measures import MEASURES
from bluffsim.analyses.balance.perfect_play import PERFECT
from bluffsim.analyses.stats.intervals import negated
from bluffsim.reports.common import phrases
from bluffsim.reports.render.numbers import number, percent, with_interval
from bluffsim.sim.util.text import join_words, plural, printable

FEW = 3  # the most variants that a sentence lists one by one

# Delimits a variant's name, since "passing" and "repeat" are also words. It is escaped in any user's text.
_MARK = "\0"
_UNITS = {name: measure.unit for name, measure in MEASURES.items()} | dict.fromkeys(
    ("gain", "gap", "best_gain", "answer_gain", "last_lead"), "points"
)
_UNITS |= dict.fromkeys(("mean", "mean_place", "per_turn", "options"), "")


@dataclass(frozen=True)
class Sentence:
    """A filled-in template. `marked` is its text, with `_MARK` around each variant's name."""

    wording: str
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
    headline: Sentence  # it has no full stop, because it is also a chart's title
    detail: Sequence[Sentence]

    @classmethod
    def of(cls, topic: str, headline: Sentence, *detail: Sentence | None) -> "Finding":
        return cls(topic, headline, [sentence for sentence in detail if sentence])

    def __str__(self) -> str:
        return " ".join([f"{self.headline}.", *map(str, self.detail)])


def unit_of(cell: TableCell) -> str:
    unit = _UNITS.get(cell.column, "%")
    return "points" if cell.table == "changes" and cell.column in ("unfinished", "drawn") else unit


class SentenceFormatter(Formatter):
    def __init__(self, report_data: ReportData, tolerance: float) -> None:
        self.report_data, self.section, self.tolerance = report_data, report_data.section, tolerance
        self.several = len(self.section.candidates) > 1

    def say(self, template: str, **parts: Assertion | str) -> Sentence:
        """Return the sentence that results from filling a template with `parts`.

        `{With}` may open it with the number of players, and `{bots}` or `{the_bots}` names the reported players.
        """
        section = self.section
        defaults = {
            "With": f"With {section.focus} players, " if section.has_one_focus else "",
            "bots": phrases.table_of(section.bots),
            "the_bots": "the bots at your table" if section.mixed else f"the {section.bots[0].label} bots",
        }
        text = self.vformat(template, (), defaults | parts)
        return Sentence(template, parts, text[0].upper() + text[1:])

    def say_if(self, assertion: Assertion, template: str, **parts: Assertion | str) -> Sentence | None:
        """Return a sentence in which `{x}` is the assertion, or None if the assertion has no cells."""
        return self.say(template, x=assertion, **parts) if assertion else None

    def joined(self, start: str, clauses: Sequence[Sentence], **parts: Assertion | str) -> Sentence:
        """Return one sentence of `start` and the clauses, which have no full stops, joined by semicolons."""
        templates = []
        for index, clause in enumerate(clauses):
            template = clause.wording
            for name, part in clause.parts.items():
                template = re.sub(rf"\{{{name}(?=[:}}])", f"{{{name}_{index}", template)
                parts[f"{name}_{index}"] = part
            templates.append(template)
        return self.say(f"{start}{'; '.join(templates)}.", **parts)

    def format_field(self, value: Any, form: str) -> str:
        if not isinstance(value, Assertion):
            return printable(value)
        return self._FORMS[form](self, value) if form in self._FORMS else printable(value.first.row[form])

    def _name(self, cell: TableCell) -> str:
        """Return a cell's variant, with its number of players unless that is the report's focus."""
        is_focus = self.section.has_one_focus and cell.players == self.section.focus
        return _marked(cell.variant) + ("" if is_focus else f" with {cell.players} players")

    def _names(self, assertion: Assertion, joiner: str, sized: bool = True) -> str:
        """List an assertion's variants, or say "all variants but ..." where that is shorter."""
        others = [
            _marked(candidate.name) for candidate in self.section.candidates if candidate.name not in assertion.variants
        ]
        plain = list(map(_marked, assertion.variants))
        names = list(dict.fromkeys(map(self._name, assertion))) if sized else plain
        if names == plain and len(names) > FEW and len(others) < FEW:
            every = "all variants" if joiner == "and" else "any variant"
            return f"{every} but {join_words(others)}" if others else every
        return join_words(names, joiner)

    def _in(self, assertion: Assertion) -> str:
        """Return " in" and the variants. If the report has only one, return only any unusual number of players."""
        if self.several:
            return f" in {self._names(assertion, 'and')}"
        counts = sorted({cell.players for cell in assertion})
        return "" if counts == [self.section.focus] else f" with {join_words(counts, 'or')} players"

    def _placed(self, cell: TableCell) -> str:
        return _figure(cell) + self._in(Assertion.of([cell]))

    def _each(self, assertion: Assertion) -> str:
        return join_words(map(self._placed, assertion)) if len(assertion) <= FEW else self._span(assertion)

    def _span(self, assertion: Assertion) -> str:
        low, high = _ends(assertion)
        if _figure(low) == _figure(high):
            return self._placed(low) if len(assertion.measured) == 1 else f"{_figure(low)} in each"
        return f"from {self._placed(low)} to {self._placed(high)}"

    _FORMS: ClassVar[dict[str, Callable[["SentenceFormatter", Assertion], str]]] = {
        "": lambda _, assertion: _figure(assertion.first),
        "round": lambda _, assertion: _round(assertion.first),
        "range": lambda _, assertion: _range(*map(_round, _ends(assertion))),
        "minus": lambda _, assertion: with_interval(negated(assertion.first.estimate), unit_of(assertion.first)),
        "signed": lambda _, assertion: with_interval(assertion.first.estimate, unit_of(assertion.first), signed=True),
        "each": _each,
        "span": _span,
        "in": _in,
        "name": lambda formatter, assertion: formatter._name(assertion.first),
        "names": lambda formatter, assertion: formatter._names(assertion, "and"),
        "or": lambda formatter, assertion: formatter._names(assertion, "or"),
        "variants": lambda formatter, assertion: formatter._names(assertion, "and", sized=False),
        "side": lambda _, assertion: _side(assertion.first),
        "sizes": lambda _, assertion: join_words(sorted({cell.players for cell in assertion}), "or"),
        "against": lambda _, assertion: _marked(assertion.first.row["against"]),
        "among": lambda _, assertion: _among(cell.row["strategies"] for cell in assertion),
        "are": lambda _, assertion: "is" if len(assertion.variants) == 1 else "are",
        "s": lambda _, assertion: "s" if len(assertion.variants) == 1 else "",
        "they": lambda _, assertion: "it" if len(assertion.variants) == 1 else "they",
    }


def _marked(name: str) -> str:
    return _MARK + printable(name) + _MARK


def _ends(assertion: Assertion) -> tuple[TableCell, TableCell]:
    ranked = sorted(assertion.measured, key=lambda cell: cell.value)
    return ranked[0], ranked[-1]


def _figure(cell: TableCell) -> str:
    if isinstance(cell.value, str):
        return printable(cell.value)
    if cell.column == "last_lead":
        return f"{with_interval(cell.estimate, 'points')} in avoiding last place"
    return _round(cell) if unit_of(cell) == "minutes" else with_interval(cell.estimate, unit_of(cell))


def _side(cell: TableCell) -> str:
    return f"the team of seats {cell.row['team']}" if "team" in cell.row else f"seat {cell.row['seat']}"


def _round(cell: TableCell) -> str:
    """Format a cell without its interval: for a headline, and for minutes, which rest on an estimated pace."""
    if unit_of(cell) == "minutes":
        return f"{phrases.minutes(cell.value)} {plural('minute', round(cell.value, 1))}"
    return percent(cell.value, 0) if unit_of(cell) else number(cell.value, 2 if cell.value < 1 else 1)


def _range(low: str, high: str) -> str:
    return high if low == high else f"{low.split()[0]} to {high}"


def _among(strategies: Iterable[str]) -> str:
    levels = list(dict.fromkeys(strategies))
    players = [printable(level) for level in levels if level != PERFECT]
    ways = [f"among {join_words(players, 'or')} players"] if players else []
    return " or ".join([*ways, "under perfect play"] if PERFECT in levels else ways)
