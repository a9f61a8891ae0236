"""Lays out a narrated game as text, for the result of `bluffsim.replay` and for the terminal game of `play`."""

import textwrap
from collections.abc import Iterable
from dataclasses import asdict
from html import escape
from typing import TYPE_CHECKING

import pandas as pd

from bluffsim.analyses.setup import Setup
from bluffsim.reports.common.page_parts import provenance, who_plays_what
from bluffsim.reports.common.result import Result
from bluffsim.reports.render.page import Grid, Page, Paragraph, paragraphs
from bluffsim.sim.core.settings import legend
from bluffsim.sim.engine.batch.block import DRAWN
from bluffsim.sim.errors import InputError
from bluffsim.sim.interactive.narration import Line, Narration
from bluffsim.sim.util.text import printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_WIDTH, _MARGIN = 110, 10


def wrapped(text: str, label: str = "", margin: int = _MARGIN, hang: int = 4) -> str:
    """Return text wrapped to the right of a margin that holds `label`, with later lines indented by `hang`."""
    first, later = f"{label:<{margin - 1}} " if margin else "", " " * (margin + hang)
    return textwrap.fill(printable(text), _WIDTH, initial_indent=first, subsequent_indent=later, break_on_hyphens=False)


def _about(narration: Narration) -> list[str]:
    ruleset, rules = narration.match.ruleset, narration.match.ruleset.rules
    seen_by = "" if narration.seat is None else f", as seat {narration.seat + 1} sees it"
    seats = (f"{seat} {bot.label if bot else 'you'}" for seat, bot in enumerate(narration.match.bots, 1))
    return [
        f"{ruleset.name}: game {narration.deal + 1} of seed {narration.seed}{seen_by}",
        f"{rules.sentence()} ({marks}.)" if (marks := legend(rules.sentence())) else rules.sentence(),
        *rules.assumptions(),
        " ".join([f"Seats: {', '.join(seats)}.", *who_plays_what(narration.match.bots)]),
    ]


def opening(narration: Narration) -> list[str]:
    """Return the lines that introduce a game: its variant, seed, rules and seats."""
    return [wrapped(text, margin=0, hang=0) for text in _about(narration)]


def cautions(narration: Narration) -> list[str]:
    return [wrapped(f"Warning: {warning}", margin=0, hang=0) for warning in narration.warnings]


class Margin:
    """Formats the lines of a game in order, with the turn's number in the margin of each turn's first line."""

    def __init__(self) -> None:
        self.turn: int | None = None  # the last to be given a heading

    def __call__(self, line: Line) -> str:
        if line.kind == "ending":
            return f"\n{line.text}"
        text = f"  | {line.text}" if line.kind == "position" else line.text
        if line.turn == self.turn:
            return wrapped(text)
        self.turn = line.turn
        return "\n" + wrapped(text, f"Turn {line.turn}" if line.turn else "Deal")


class ReplayResult(Result):
    """One game, told turn by turn. Print it to read the game.

    `winners` lists the seats that won, from 1, and `winner` is None unless exactly one did. `places` has each seat's
    place, if the game gave places. `turns` is its length, and `lines` is its narration as a DataFrame.
    """

    _command = "replay"

    def __init__(self, narration: Narration, lines: Iterable[Line]) -> None:
        self._narration, self._lines = narration, list(lines)
        self._setup, rows = Setup(narration.match.ruleset, (), narration.seed), narration.rollout.rows
        super().__init__(self._setup.to_dict(), [*narration.match.ruleset.rules.warnings(), *narration.warnings])
        self.game_number: int = narration.deal + 1
        won = rows.won(len(narration.match.bots))[:, 0]
        self.winners: list[int] = [seat for seat, has_won in enumerate(won, 1) if has_won]
        self.winner: int | None = self.winners[0] if len(self.winners) == 1 else None
        self.places: list[int] | None = rows.places[:, 0].tolist() if rows.places is not None and won.any() else None
        self.drawn: bool = bool(rows.winner[0] == DRAWN)
        self.turns: int = int(rows.turns[0])
        self.lines: pd.DataFrame = pd.DataFrame(map(asdict, self._lines))
        names = {bot.person: bot.spec for bot in narration.match.bots if bot and bot.person}
        self._keep_as_json(
            seat=None if narration.seat is None else narration.seat + 1,
            line_up=[bot and bot.label for bot in narration.match.bots],
            **({"names": names} if names else {}),
        )

    def to_frame(self) -> pd.DataFrame:
        return self.lines.assign(game_number=self.game_number, **provenance(self._setup))

    def _page(self) -> Page:
        title, *about = _about(self._narration)
        rows = [[str(line.turn), line.text] for line in self._lines]
        warnings = paragraphs(self._narration.warnings, "warning")
        return [Paragraph(title, "heading"), *paragraphs(about), *warnings, Grid(["turn", "what happened"], rows, 2)]

    def _draw(self) -> "Figure":
        raise InputError("One game has no chart. Print it.")

    def _text(self) -> str:
        return "\n".join([*opening(self._narration), *map(Margin(), self._lines), *cautions(self._narration)])

    def _repr_html_(self) -> str:
        style = "max-height:40em;overflow:auto"
        return f'<pre class="tex2jax_ignore mathjax_ignore" style="{style}">{escape(self._text())}</pre>'
