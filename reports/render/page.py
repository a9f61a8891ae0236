"""Defines a page, which is a list of paragraphs and grids, and renders it for a terminal, as Markdown or as HTML.

Every result builds one. Names that a user chose (of a strategy, a variant, an animal) are escaped in all three.
"""

import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from typing import Literal, TextIO

from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from bluffsim.sim.util.text import printable

Tone = Literal["plain", "heading", "warning", "note", "code"]


@dataclass(frozen=True)
class Paragraph:
    text: str
    tone: Tone = "plain"


@dataclass(frozen=True)
class Grid:
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: int = 1  # the first ones, which are aligned left; the rest hold figures

    def transposed(self) -> "Grid":
        headings, *rows = zip(self.headings, *self.rows, strict=True)
        return Grid(headings, rows)


Page = Sequence[Paragraph | Grid]

_STYLES = {"plain": "", "heading": "bold", "warning": "bold yellow", "note": "dim"}
_PIPED_WIDTH = 100
_GUTTER = 2


def paragraphs(lines: Iterable[str], tone: Tone = "plain") -> list[Paragraph]:
    return [Paragraph(line, tone) for line in lines]


def show(page: Page, stream: TextIO) -> None:
    """Print a page to a stream, in colour only if that is a terminal."""
    terminal = stream.isatty()
    console = Console(
        file=stream, force_terminal=terminal, force_jupyter=False, width=None if terminal else _PIPED_WIDTH
    )
    console.width = min(console.width, 120)
    for previous, block in zip([None, *page], page, strict=False):
        starts_section = isinstance(block, Grid) or block.tone == "heading"
        if previous is not None and (starts_section or isinstance(previous, Grid)):
            console.print()
        if isinstance(block, Paragraph) and block.tone == "code":  # to be copied, so never wrapped
            console.print(Text(f"  {printable(block.text)}", "bold"), soft_wrap=True)
        elif isinstance(block, Paragraph):
            lines = Text(printable(block.text), _STYLES[block.tone]).wrap(console, console.width)
            for line in lines:
                line.rstrip()
                console.print(line)
        else:
            console.print(_terminal_grid(block, console.width))


def _columns(grid: Grid) -> list[list[str]]:
    return [list(map(printable, column)) for column in zip(grid.headings, *grid.rows, strict=True)]


def _full_width(column: list[str]) -> int:
    return max(cell_len(line) for cell in column for line in cell.split("\n"))


def _stacked(grid: Grid) -> Grid:
    """Return the grid with each interval under its figure, which reads better than arbitrary line breaks."""
    names = grid.text_columns
    rows = [[*row[:names], *(cell.replace(" (", "\n(") for cell in row[names:])] for row in grid.rows]
    return Grid(grid.headings, rows, names)


def _widths(grid: Grid, available: int) -> Sequence[int | None]:
    """Return column widths that fit, narrowing the widest first and breaking no word.

    If no such widths exist, each is None and rich decides.
    """
    columns = _columns(grid)
    widths = list(map(_full_width, columns))
    min_widths = [max((cell_len(word) for cell in column for word in cell.split()), default=0) for column in columns]
    if not sum(min_widths) <= available < sum(widths):
        return [None] * len(columns)
    while sum(widths) > available:
        widths[max((i for i in range(len(widths)) if widths[i] > min_widths[i]), key=widths.__getitem__)] -= 1
    return widths


def _terminal_grid(grid: Grid, available: int) -> Table:
    available -= _GUTTER * (len(grid.headings) - 1)
    if sum(map(_full_width, _columns(grid))) > available:
        grid = _stacked(grid)
    table = Table(box=None, pad_edge=False, header_style="bold underline")
    for index, (heading, width) in enumerate(zip(grid.headings, _widths(grid, available), strict=True)):
        side: Literal["left", "right"] = "left" if index < grid.text_columns else "right"
        table.add_column(Text(printable(heading)), justify=side, overflow="fold", width=width)
    for row in grid.rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    return table


def as_text(page: Page) -> str:
    show(page, stream := io.StringIO())
    return stream.getvalue()


def as_markdown(page: Page) -> str:
    return "\n\n".join(map(_markdown_block, page)) + "\n"


def _markdown_block(block: Paragraph | Grid) -> str:
    if isinstance(block, Paragraph) and block.tone == "code":
        return "    " + printable(block.text).replace("\n", " ")
    if isinstance(block, Paragraph):
        text = _markdown_text(block.text)
        return f"**{text}**" if block.tone in ("heading", "warning") else text
    rule = ["---" if index < block.text_columns else "---:" for index in range(len(block.headings))]
    lines: list[Iterable[str]] = [
        map(_markdown_text, block.headings),
        rule,
        *(map(_markdown_text, r) for r in block.rows),
    ]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _markdown_text(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>|&$~]|(?<!\w)_|_(?!\w)|^#", r"\\\g<0>", printable(text)).replace("\n", " ")


def as_html(page: Page) -> str:
    """Return the page as an HTML fragment for a notebook. Its class stops MathJax from reading a `$` in a name."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(map(_html_block, page))}</div>'


def _html_block(block: Paragraph | Grid) -> str:
    if isinstance(block, Paragraph):
        tag = {"heading": "strong", "warning": "mark", "note": "small", "code": "code"}.get(block.tone, "span")
        return f"<p><{tag}>{escape(block.text)}</{tag}></p>"

    def row(cells: Sequence[str], tag: str) -> str:
        sides = ("left" if index < block.text_columns else "right" for index in range(len(cells)))
        styles = (f"text-align:{side};padding:0.2em 0.6em" for side in sides)  # not every notebook pads a table
        return "".join(f'<{tag} style="{s}">{escape(c)}</{tag}>' for s, c in zip(styles, cells, strict=True))

    body = "".join(f"<tr>{row(cells, 'td')}</tr>" for cells in block.rows)
    return f"<table><thead><tr>{row(block.headings, 'th')}</tr></thead><tbody>{body}</tbody></table>"
