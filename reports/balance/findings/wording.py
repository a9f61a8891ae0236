"""A finding is sentences, and a sentence is a wording with claims in it. Every figure and name comes from a claim.

    writer.say("The longest wait is {wait}{wait:in}.", wait=ledger.score("wait_minutes").most().alone)

After a claim's colon stands one of `SentenceFormatter._FORMS`, or else the name of another cell in its first row.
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
from bluffsim.reports.render.numbers import percent, with_interval
from bluffsim.sim.util.text import join_words, plural, printable

FEW = 3  # variants that can each have a figure

_MARK = "\0"  # around a variant's name, for "passing" and "repeat" are also words. No user's text has one by then
_UNITS = {name: measure.unit for name, measure in MEASURES.items()} | dict.fromkeys(
    ("gain", "gap", "best_gain", "answer_gain"), "points"
)


@dataclass(frozen=True)
class Sentence:
    wording: str
    parts: Mapping[str, Assertion | str]  # text is for what is in no table: the words of a rule, or the pace
    marked: str

    def __str__(self) -> str:
        return self.marked.replace(_MARK, "")

    @property
    def pieces(self) -> list[str]:
        """Every second one is a variant's name."""
        return self.marked.split(_MARK)


@dataclass(frozen=True)
class Finding:
    topic: str
    headline: Sentence  # with no full stop, for it is also a title
    detail: Sequence[Sentence]

    @classmethod
    def of(cls, topic: str, headline: Sentence, *detail: Sentence | None) -> "Finding":
        return cls(topic, headline, [sentence for sentence in detail if sentence])

    def __str__(self) -> str:
        return " ".join([f"{self.headline}.", *map(str, self.detail)])


def unit_of(figure: TableCell) -> str:
    unit = _UNITS.get(figure.column, "%")
    return "points" if figure.table == "changes" and figure.column in ("unfinished", "drawn") else unit


class SentenceFormatter(Formatter):
    def __init__(self, report_data: ReportData, tolerance: float) -> None:
        self.report_data, self.section, self.tolerance = report_data, report_data.section, tolerance
        self.several = len(self.section.candidates) > 1

    def say(self, wording: str, **parts: Assertion | str) -> Sentence:
        """`{With}` may open it with the number of players, and `{bots}` or `{the_bots}` names who was reported on."""
        section = self.section
        usual = {
            "With": f"With {section.focus} players, " if section.has_one_focus else "",
            "bots": phrases.table_of(section.bots),
            "the_bots": "the bots at your table" if section.mixed else f"the {section.bots[0].label} bots",
        }
        text = self.vformat(wording, (), usual | parts)
        return Sentence(wording, parts, text[0].upper() + text[1:])

    def say_if(self, claim: Assertion, wording: str, **parts: Assertion | str) -> Sentence | None:
        """Unless it has no figures. The wording calls it `x`."""
        return self.say(wording, x=claim, **parts) if claim else None

    def joined(self, start: str, clauses: Sequence[Sentence]) -> Sentence:
        """One sentence of several, each of which was said with no full stop."""
        wordings = []
        parts: dict[str, Assertion | str] = {}
        for place, clause in enumerate(clauses):
            wording = clause.wording
            for name, part in clause.parts.items():
                wording = re.sub(rf"\{{{name}(?=[:}}])", f"{{{name}_{place}", wording)
                parts[f"{name}_{place}"] = part
            wordings.append(wording)
        return self.say(f"{start}{'; '.join(wordings)}.", **parts)

    def format_field(self, value: Any, form: str) -> str:
        if not isinstance(value, Assertion):
            return printable(value)
        return self._FORMS[form](self, value) if form in self._FORMS else printable(value.first.row[form])

    def _name(self, figure: TableCell) -> str:
        """With its number of players, unless that goes without saying."""
        usual = self.section.has_one_focus and figure.players == self.section.focus
        return _marked(figure.variant) + ("" if usual else f" with {figure.players} players")

    def _names(self, claim: Assertion, joiner: str, sized: bool = True) -> str:
        """In the fewest words."""
        others = [_marked(each.name) for each in self.section.candidates if each.name not in claim.variants]
        plain = list(map(_marked, claim.variants))
        names = list(dict.fromkeys(map(self._name, claim))) if sized else plain
        if names == plain and len(names) > FEW and len(others) < FEW:
            every = "all variants" if joiner == "and" else "any variant"
            return f"{every} but {join_words(others)}" if others else every
        return join_words(names, joiner)

    def _in(self, claim: Assertion) -> str:
        """Where there is only one variant, it goes without saying."""
        if self.several:
            return f" in {self._names(claim, 'and')}"
        counts = sorted({figure.players for figure in claim})
        return "" if counts == [self.section.focus] else f" with {join_words(counts, 'or')} players"

    def _placed(self, figure: TableCell) -> str:
        return _figure(figure) + self._in(Assertion.of([figure]))

    def _each(self, claim: Assertion) -> str:
        return join_words(map(self._placed, claim)) if len(claim) <= FEW else self._span(claim)

    def _span(self, claim: Assertion) -> str:
        low, high = _ends(claim)
        if _figure(low) == _figure(high):
            return self._placed(low) if len(claim.measured) == 1 else f"{_figure(low)} in each"
        return f"from {self._placed(low)} to {self._placed(high)}"

    _FORMS: ClassVar[dict[str, Callable[["SentenceFormatter", Assertion], str]]] = {
        "": lambda _, claim: _figure(claim.first),
        "round": lambda _, claim: _round(claim.first),
        "range": lambda _, claim: _range(*map(_round, _ends(claim))),
        "minus": lambda _, claim: with_interval(negated(claim.first.estimate), unit_of(claim.first)),
        "signed": lambda _, claim: with_interval(claim.first.estimate, unit_of(claim.first), signed=True),
        "each": _each,
        "span": _span,
        "in": _in,
        "name": lambda formatter, claim: formatter._name(claim.first),
        "names": lambda formatter, claim: formatter._names(claim, "and"),
        "or": lambda formatter, claim: formatter._names(claim, "or"),
        "variants": lambda formatter, claim: formatter._names(claim, "and", sized=False),
        "sizes": lambda _, claim: join_words(sorted({figure.players for figure in claim}), "or"),
        "against": lambda _, claim: _marked(claim.first.row["against"]),
        "among": lambda _, claim: _among(figure.row["strategies"] for figure in claim),
        "are": lambda _, claim: "is" if len(claim.variants) == 1 else "are",
        "s": lambda _, claim: "s" if len(claim.variants) == 1 else "",
        "they": lambda _, claim: "it" if len(claim.variants) == 1 else "they",
    }


def _marked(name: str) -> str:
    return _MARK + printable(name) + _MARK


def _ends(claim: Assertion) -> tuple[TableCell, TableCell]:
    ranked = sorted(claim.measured, key=lambda figure: figure.value)
    return ranked[0], ranked[-1]


def _figure(figure: TableCell) -> str:
    if isinstance(figure.value, str):
        return printable(figure.value)
    return _round(figure) if unit_of(figure) == "minutes" else with_interval(figure.estimate, unit_of(figure))


def _round(figure: TableCell) -> str:
    """For a headline, whose detail gives the interval; and for minutes, which rest on a guessed pace."""
    if unit_of(figure) == "minutes":
        return f"{phrases.minutes(figure.value)} {plural('minute', round(figure.value, 1))}"
    return percent(figure.value, 0)


def _range(low: str, high: str) -> str:
    return high if low == high else f"{low.split()[0]} to {high}"


def _among(strategies: Iterable[str]) -> str:
    levels = list(dict.fromkeys(strategies))
    players = [printable(level) for level in levels if level != PERFECT]
    ways = [f"among {join_words(players, 'or')} players"] if players else []
    return " or ".join([*ways, "under perfect play"] if PERFECT in levels else ways)
