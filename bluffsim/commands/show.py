"""The command `bluffsim show`, which prints what `bluffsim.load` opens."""

import click

import bluffsim
from bluffsim.commands.common import options
from bluffsim.commands.common.output import Output


@click.command("show", short_help="Print a saved result again.")
@click.argument("file", type=click.Path())
@options.format_
@options.chart
def command(file: str, format: str, chart: str | None) -> None:
    """Print the result that --out saved in FILE, even while its games are still being played.

    \b
    Examples:
      bluffsim show result.json
      bluffsim show result.json --format csv --chart result.png
    """
    output, result = Output(format), bluffsim.load(file)
    if chart is not None:  # first, since not every saved result has one
        result.chart(chart)
    output.deliver(result)
