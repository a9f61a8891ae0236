"""Prints a command's result in the chosen format and writes its files. Every command with a result uses `Output`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bluffsim.sim.errors import InputError, Interrupted, RunError
from bluffsim.sim.util.files import chart_path, check_writable
from bluffsim.sim.util.interrupts import uninterrupted
from bluffsim.sim.util.output_guard import guard_outputs
from bluffsim.sim.util.parsing import parse_int_in_range
from bluffsim.sim.util.streams import print_stderr
from bluffsim.sim.util.text import printable, quoted

if TYPE_CHECKING:
    from bluffsim.reports.common.result import Result
    from bluffsim.reports.render.page import Page

DECISION_GAMES = 100


@dataclass(frozen=True)
class Output:
    """Where a command's result goes. Its files are guarded against clashes with inputs until the command ends.

    It is made before any game is played, so that a file that cannot be written is reported at once.
    """

    format: str
    out: str | None = None
    chart: str | None = None
    decisions: str | None = None
    saves_itself: bool = False  # the function that plays was given `out`

    def __post_init__(self) -> None:
        out = None if self.out is None else check_writable(self.out, "result file")
        chart = None if self.chart is None else chart_path(self.chart)
        click.get_current_context().with_resource(guard_outputs(out=self.out, chart=self.chart))
        for file in filter(None, [None if self.saves_itself else out, chart]):
            from bluffsim.reports.storage.result_file import check_replaceable

            check_replaceable(file, command=click.get_current_context().command.name)

    def decision_games(self, count: str | None, rows: str | None) -> Any:
        """Check --decisions and --decision-games, and return the `decisions` argument of the public function."""
        from bluffsim.analyses.scheduling.game_rows import MAX_DECISION_GAMES
        from bluffsim.reports.render.row_files import table_path
        from bluffsim.reports.storage.result_file import check_replaceable

        if self.decisions is None and count is not None:
            raise InputError("--decision-games needs --decisions FILE.")
        if self.decisions is not None:
            check_replaceable(table_path(self.decisions, "decisions file"))
        click.get_current_context().with_resource(guard_outputs(rows=rows, decisions=self.decisions))
        games = DECISION_GAMES if count is None else count
        return 0 if self.decisions is None else parse_int_in_range(games, "--decision-games", 1, MAX_DECISION_GAMES)

    def call(self, function: Callable[..., "Result"], /, *arguments: Any, **keywords: Any) -> None:
        """Call a public function and deliver its result. A search that Ctrl-C cut short then exits as interrupted."""
        with self.guarding_stdout():
            result = function(*arguments, **keywords)
        self.deliver(result)
        if getattr(result, "stopped_by", None) == "interrupted":
            raise KeyboardInterrupt

    @contextmanager
    def guarding_stdout(self) -> Iterator[None]:
        """Send a strategy's prints to stderr if they would spoil JSON or CSV, and print any partial result on a
        failure.
        """
        try:
            with redirect_stdout(sys.stdout if self.format == "table" else sys.stderr):
                yield
        except (Interrupted, RunError) as stop:
            if stop.result is not None:
                self._print(stop.result)
                if isinstance(stop, Interrupted) and self.out is not None and not self.saves_itself:
                    from bluffsim.reports.storage.result_file import free_name

                    stop.result.save(file := free_name(Path(self.out).expanduser()))
                    raise Interrupted(f"{stop} The result so far is in {quoted(file)}.") from None
            raise

    def deliver(self, result: "Result") -> None:
        """Print the result and then write its files.

        Printing comes first so that a full disk does not lose the result, and the files are written even if printing
        fails.
        """
        try:
            self._print(result)
        finally:
            if self.out is not None and not self.saves_itself:
                with uninterrupted():
                    result.save(self.out)
            if self.decisions is not None:
                from bluffsim.reports.render.row_files import table_path, write_table

                write_table(table_path(self.decisions, "decisions file"), result.decisions)  # type: ignore[attr-defined]
            if self.chart is not None:
                result.chart(self.chart)

    def _print(self, result: "Result") -> None:
        from bluffsim.reports.render.page import Paragraph, show

        if self.format == "csv":  # CSV has no place for warnings
            on_page = (
                block.text for block in result._page() if isinstance(block, Paragraph) and block.tone == "warning"
            )
            for warning in dict.fromkeys([*on_page, *result.warnings]):
                print_stderr(f"Warning: {printable(warning)}")
        if self.format == "table":
            show(result._page(), sys.stdout)
        else:
            sys.stdout.write(getattr(result, f"to_{self.format}")())
        sys.stdout.flush()


def print_listing(format: str, page: "Page", tables: dict[str, list[dict[str, Any]]]) -> None:
    """Print the output of `variants` or `strategies`. CSV holds only the first table."""
    from bluffsim.reports import catalogue
    from bluffsim.reports.render.page import as_markdown, show

    if format == "table":
        show(page, sys.stdout)
    else:
        sys.stdout.write(as_markdown(page) if format == "markdown" else catalogue.as_data(format, tables))
