"""The options that commands share, and how a result leaves the program.

Values reach the public functions as typed, so the command line and Python check them alike.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import click

from bluffsim.sim.errors import InputError, Interrupted, RunError
from bluffsim.sim.files import chart_path, check_writable

if TYPE_CHECKING:
    from bluffsim.reports.render.page import Page
    from bluffsim.reports.result import Result


DECISION_GAMES = 100


def _variant_names(ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
    from bluffsim.sim.rules.variants import games

    joined, plus, last = typed.rpartition("+")
    return [joined + plus + name for game in games().values() for name in game.variants if name.startswith(last)]


def _read_settings(ctx: click.Context, param: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    from bluffsim.sim.rules.variants import read_pairs

    return read_pairs(pairs, "--set ")


def _one_variant(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> str | None:
    """`report` takes several, so people try that elsewhere, and click would keep the last without a word."""
    if len(given) > 1:
        raise InputError(
            f"`{ctx.info_name}` takes one --variant. Join variants with + to play them together, "
            "or set them side by side with `bluffsim report`."
        )
    return given[0] if given else None


def variant_option(**changes: Any) -> Callable[[Any], Any]:
    help_text = "A name, names joined by +, or a TOML rule file; then optionally :key=value,… See `bluffsim variants`."
    chosen: dict[str, Any] = {"default": "classic", "show_default": True, "help": help_text} | changes
    if not chosen.get("multiple"):
        chosen |= {"multiple": True, "callback": _one_variant, "default": chosen["default"] and [chosen["default"]]}
    return click.option("--variant", metavar="V", shell_complete=_variant_names, **chosen)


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
    help="A name, a .py file or a solved policy; then optionally :key=value,… Repeatable; the last fills the rest.",
)
fixed_seats = click.option("--fixed-seats", is_flag=True, help="Keep a mixed line-up in the order given.")
seed = click.option("--seed", metavar="N", help="Repeats a result. Drawn and printed if left out.")
threads = click.option("--threads", metavar="N", help="Never changes the result.  [default: all cores]")
scheduler = click.option(
    "--scheduler", metavar="ADDRESS", help="Play on a Dask cluster: its address, or `local`. The result is the same."
)
tolerance = click.option(
    "--tolerance",
    metavar="POINTS",
    default="5",
    show_default=True,
    help="The most that the best seat may lead the worst in a fair game.",
)
pace = click.option("--pace", metavar="SECONDS", help="How long a turn takes.  [default: the game's own]")
minutes = click.option(
    "--minutes", metavar="M", help="Stop after about this long. Without --games, search for all that time."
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
    "--format",
    type=click.Choice(["table", "json", "csv", "markdown"]),
    default="table",
    show_default=True,
    help="What stdout gets.",
)
out = click.option("--out", metavar="FILE", type=click.Path(), help="Save the result as JSON.")
resume = click.option("--resume", is_flag=True, help="Carry on from the --out file, or extend it to more --games.")
overwrite = click.option("--overwrite", is_flag=True, help="Start again, even if the --out file is unfinished.")
rows = click.option("--rows", metavar="FILE", type=click.Path(), help="Write a row for each game: .csv or .parquet.")
decisions = click.option(
    "--decisions", metavar="FILE", type=click.Path(), help="Write a row for each decision of the first games: likewise."
)
decision_games = click.option(
    "--decision-games", metavar="N", help=f"How many games --decisions covers.  [default: {DECISION_GAMES}]"
)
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
    decisions: str | None = None
    saves_itself: bool = False  # the function that plays was given `out`

    def __post_init__(self) -> None:
        out = None if self.out is None else check_writable(self.out, "result file")
        if self.chart is not None and chart_path(self.chart).resolve() == (out and out.resolve()):
            raise InputError("--out and --chart name the same file.")
        if out and not self.saves_itself:
            from bluffsim.reports.saved import check_replaceable

            check_replaceable(out)

    def decision_games(self, given: str | None, rows: str | None) -> Any:
        """The `decisions` argument of a public function."""
        from bluffsim.analyses.rows import MOST_DECISION_GAMES
        from bluffsim.api.arguments import check_distinct, whole_number
        from bluffsim.reports.render.row_files import table_path

        if self.decisions is None and given is not None:
            raise InputError("--decision-games needs --decisions FILE.")
        if self.decisions is not None:
            table_path(self.decisions, "decisions file")
        if rows is not None:
            table_path(rows, "rows file")
        check_distinct(out=self.out, rows=rows, decisions=self.decisions)
        games = DECISION_GAMES if given is None else given
        return 0 if self.decisions is None else whole_number(games, "--decision-games", 1, MOST_DECISION_GAMES)

    @contextmanager
    def kept_clean(self) -> Iterator[None]:
        """What a strategy prints must not spoil the JSON or CSV on stdout. A run cut short prints what it has."""
        try:
            with redirect_stdout(sys.stdout if self.format == "table" else sys.stderr):
                yield
        except (Interrupted, RunError) as stop:
            if stop.result is not None:
                with suppress(BrokenPipeError):  # Ctrl-C also ends the rest of a pipeline
                    self._print(stop.result)
            raise

    def deliver(self, result: "Result") -> None:
        """Print first, so that a full disk does not lose the result; and save even if nobody reads what is printed."""
        try:
            self._print(result)
        finally:
            if self.out is not None and not self.saves_itself:
                result.save(self.out)
            if self.decisions is not None:
                from bluffsim.reports.render.row_files import table_path, write_table

                write_table(table_path(self.decisions, "decisions file"), result.decisions)  # type: ignore[attr-defined]
            if self.chart is not None:
                result.chart(self.chart)

    def _print(self, result: "Result") -> None:
        from bluffsim.reports.render.page import show

        if self.format == "table":
            show(result._page(), sys.stdout)
        else:
            sys.stdout.write(getattr(result, f"to_{self.format}")())
        sys.stdout.flush()


def print_listing(format: str, page: "Page", tables: dict[str, list[dict[str, Any]]]) -> None:
    """For the commands that play no game. CSV gets the first table."""
    from bluffsim.reports import catalogue
    from bluffsim.reports.render.page import as_markdown, show

    if format == "table":
        show(page, sys.stdout)
    else:
        sys.stdout.write(as_markdown(page) if format == "markdown" else catalogue.as_data(format, tables))
