"""The options that commands share, and how a result leaves the program.

Values reach the public functions as typed, so the command line and Python check them alike.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import click

from bluffsim.sim.errors import InputError
from bluffsim.sim.files import chart_path, check_writable

if TYPE_CHECKING:
    from bluffsim.reports.page import Page
    from bluffsim.reports.result import Result


def _variant_names(ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
    from bluffsim.sim.variants import games

    joined, plus, last = typed.rpartition("+")
    return [joined + plus + name for game in games().values() for name in game.variants if name.startswith(last)]


def _read_settings(ctx: click.Context, param: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    from bluffsim.sim.variants import read_pairs

    return read_pairs(pairs, "--set ")


def variant_option(**changes: Any) -> Callable[[Any], Any]:
    help_text = "A name, names joined by +, or a TOML rule file; then optionally :key=value,… See `bluffsim variants`."
    defaults: dict[str, Any] = {"default": "classic", "show_default": True, "help": help_text}
    return click.option("--variant", metavar="V", shell_complete=_variant_names, **defaults | changes)


variant = variant_option()
settings = click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="KEY=VALUE",
    callback=_read_settings,
    help="Override a setting. Repeatable.",
)
players = click.option("--players", metavar="N", help="How many play.  [default: 4]")
strategy = click.option(
    "--strategy",
    multiple=True,
    metavar="S",
    help="A name or a .py file; then optionally :key=value,… Repeatable; the last fills the remaining seats.",
)
fixed_seats = click.option("--fixed-seats", is_flag=True, help="Keep a mixed line-up in the order given.")
seed = click.option("--seed", metavar="N", help="Repeats a result. Drawn and printed if left out.")
threads = click.option("--threads", metavar="N", help="Never changes the result.  [default: all cores]")
scheduler = click.option(
    "--scheduler", metavar="ADDRESS", help="Play on a Dask cluster: its address, or `local`. The result is the same."
)
no_compile = click.option(
    "--no-compile",
    "compile",
    flag_value=False,
    default=True,
    help="Run your strategies as plain Python, so that print and breakpoint() work. Slow; the result is the same.",
)


def games(default: str) -> Callable[[Any], Any]:
    return click.option("--games", metavar="N", help=f"As 1000000, 1_000_000, 1e6 or 1M.  [default: {default}]")


format_ = click.option(
    "--format", type=click.Choice(["table", "json", "csv", "markdown"]), default="table", help="What stdout gets."
)
out = click.option("--out", metavar="FILE", type=click.Path(), help="Save the result as JSON.")
chart = click.option("--chart", metavar="FILE", type=click.Path(), help="Draw a chart: .png or .svg.")


def output(command: Any) -> Any:
    """`--format`, `--out` and `--chart`: the arguments of `Output`."""
    return format_(out(chart(command)))


@dataclass(frozen=True)
class Output:
    """Made before the games are played, so that a file that cannot be written is refused at once."""

    format: str
    out: str | None = None
    chart: str | None = None

    def __post_init__(self) -> None:
        out = None if self.out is None else check_writable(self.out, "result file")
        if self.chart is not None and chart_path(self.chart).resolve() == (out and out.resolve()):
            raise InputError("--out and --chart name the same file.")

    @contextmanager
    def kept_clean(self) -> Iterator[None]:
        """What a strategy prints must not spoil the JSON or CSV on stdout."""
        with redirect_stdout(sys.stdout if self.format == "table" else sys.stderr):
            yield

    def deliver(self, result: "Result") -> None:
        """Print first, so that a full disk does not lose the result."""
        from bluffsim.reports.page import show

        if self.format == "table":
            show(result._page(), sys.stdout)
        else:
            sys.stdout.write(getattr(result, f"to_{self.format}")())
        sys.stdout.flush()
        if self.out is not None:
            result.save(self.out)
        if self.chart is not None:
            result.chart(self.chart)


def print_listing(format: str, page: "Page", tables: dict[str, list[dict[str, Any]]]) -> None:
    """For the commands that play no game. CSV gets the first table."""
    from bluffsim.reports import catalogue
    from bluffsim.reports.page import as_markdown, show

    if format == "table":
        show(page, sys.stdout)
    else:
        sys.stdout.write(as_markdown(page) if format == "markdown" else catalogue.as_data(format, tables))
