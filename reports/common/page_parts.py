"""Builds the headings, footnotes, captions and CSV columns that say which rules and players a result rests on.

Every command's result uses it.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from bluffsim.analyses.run import MOST
from bluffsim.analyses.setup import Setup, StrategyRecord
from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.reports.render import charts
from bluffsim.reports.render.numbers import percent, with_interval
from bluffsim.reports.render.page import Grid, Page, Paragraph, paragraphs
from bluffsim.sim.core.settings import legend
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.util.text import join_words, quoted
from bluffsim.strategies.learned.player import identities

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MANY_TIES = 1 / 3

NO_VERDICT = "No verdict rests on a learned player that is weak or unmeasured"

# The warnings for each reason that a search can stop.
STOPPED = {
    "games": [],
    "time": ["The search ran until its time was up, so the seed alone will not repeat it."],
    "interrupted": ["The search was interrupted. This is the best so far, measured on few games."],
}


def framed(setup: Setup, about: str, warnings: Iterable[str], body: Page, *, exact: bool = False) -> Page:
    """Return a whole page: a heading, the rules and any warnings, then `body`, then the footnotes."""
    return [
        Paragraph(f"{setup.ruleset.name}: {about}", "heading"),
        Paragraph(setup.ruleset.rules.sentence()),
        *paragraphs(who_plays_what(setup.strategies)),
        *paragraphs(warnings, "warning"),
        *body,
        *paragraphs([*identities(setup.strategies), *footnotes(setup, exact=exact)], "note"),
    ]


def caption(figure: Figure, setup: Setup, about: str, *more: str) -> None:
    """Caption a chart with the variant, the players, `about` and the rules' assumptions."""
    name, rules = setup.ruleset.name, setup.ruleset.rules
    who = who_plays_what(setup.strategies)
    charts.caption(
        figure, f"{name}, {rules.players} players: {about}.", *who, *even_choices(setup), *more, *rules.assumptions()
    )


def who_plays_what(bots: Iterable[Bot | StrategyRecord | None]) -> list[str]:
    """Return a sentence that says which strategy each named player uses, or nothing if no player has a name.

    A verdict rests on the strategies, which the names would otherwise hide.
    """
    people: dict[str, dict[str, None]] = {}
    for bot in bots:
        if bot and bot.person:
            people.setdefault(bot.spec, {})[bot.person] = None
    clauses = [f"{join_words(names)} {'plays' if len(names) == 1 else 'play'} {spec}" for spec, names in people.items()]
    return [f"{'; '.join(clauses)}."] if clauses else []


def provenance(setup: Setup) -> dict[str, Any]:
    """Return the columns that say how a result was made, since a CSV file is read without its page."""
    ruleset = setup.ruleset
    assumed = " ".join(ruleset.rules.assumptions())
    columns = {"variant": ruleset.name, "players": ruleset.rules.players, "seed": setup.seed, "assumptions": assumed}
    columns |= {"chooses_evenly": " ".join(evenly)} if (evenly := even_choices(setup)) else {}
    return columns | ({"names": who_plays_what(setup.strategies)[0]} if setup.names else {})


def footnotes(setup: Setup, *, exact: bool = False) -> list[str]:
    """Return the notes on inherited decisions and assumed rules, and on the intervals unless the result is `exact`."""
    rules = setup.ruleset.rules
    marks = [f"{meanings}."] if (meanings := legend(rules.sentence())) else []
    last = " ".join(marks if exact else ["Ranges are 95% confidence intervals.", *marks])
    return [*bases(setup), *even_choices(setup), *rules.assumptions(), *filter(None, [last])]


def bases(setup: Setup) -> list[str]:
    """Return a sentence for each user's strategy that leaves some decisions to another strategy."""
    notes = []
    for record in setup.strategies:
        inherited = {name: by for name, by in record.inherited.items() if name not in setup.even_choices(record)}
        if inherited and not record.built_in:
            owners = dict.fromkeys(inherited.values())
            parts = [f"{join_words(d for d, by in inherited.items() if by == owner)} from {owner}" for owner in owners]
            notes.append(f"{record.label} takes {'; '.join(parts)}.")
    return notes


def even_choices(setup: Setup) -> list[str]:
    """Return a sentence for each set of choices that some strategies have no function for."""
    players: dict[str, list[str]] = {}
    for record in setup.strategies:
        if choices := setup.even_choices(record):
            players.setdefault(join_words(map(quoted, choices), "or"), []).append(record.label)
    return [
        f"{join_words(labels)} {'have' if labels[1:] else 'has'} no function for {choices}, and so "
        f"{'choose' if labels[1:] else 'chooses'} evenly among the options."
        for choices, labels in players.items()
    ]


def estimates(table: pd.DataFrame, column: str) -> list[Estimate]:
    """Return a column of a table as estimates, with their bounds from the `low` and `high` columns."""
    return list(map(Estimate, table[column], table["low"], table["high"]))


def habits(rates: pd.DataFrame, players: Sequence[str]) -> Grid:
    """Return a grid with a row for each `label` in `rates`, which must list the players in the order of `players`."""
    rows = [
        [str(label), *map(with_interval, estimates(group, "rate"))]
        for label, group in rates.groupby("label", sort=False)
    ]
    return Grid(["how they play", *players], rows)


def draws(before: Estimate | None, after: Estimate | None, first: str, second: str) -> Page:
    """Return a paragraph with the share of drawn games on each side of a comparison, or nothing if none was drawn."""
    if not (before and after and (before.value or after.value)):
        return []
    return [
        Paragraph(
            f"Draws, which count as not won: {with_interval(before)} {first}, and {with_interval(after)} {second}."
        )
    ]


def often_tied(share: Estimate, where: str = "") -> list[str]:
    """Return a warning if every seat won together in many games."""
    warning = (
        f"Every seat wins together in {with_interval(share)} of the games{where}. Such a tie counts as a win for each, "
        "so strong players aim for it. If it should not, make it a draw."
    )
    return [warning] if share.low > _MANY_TIES else []


def mostly_drawn(share: Estimate | None) -> list[str]:
    """Return a warning if most games were drawn."""
    if not share or share.value <= MOST:
        return []
    return [f"{percent(share.value)} of the games were drawn. Nobody won those, so every win rate and gap is small."]
