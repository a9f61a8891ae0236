"""`bluffsim tune`."""

from typing import Any

import click

import bluffsim
from bluffsim.commands.common import options
from bluffsim.commands.common.output import Output


@click.command("tune", short_help="Search a strategy's parameters, and measure the gain on fresh deals.")
@click.argument("strategy")
@click.option(
    "--against", multiple=True, metavar="S", help="Who takes the other seats. Repeatable: then a table of each."
)
@options.rules
@click.option(
    "--parameter", "parameters", multiple=True, metavar="NAME[=LOW..HIGH]", help="Search only this one. Repeatable."
)
@options.games("2M")
@options.minutes
@options.playing
@options.output
def command(format: str, out: str | None, chart: str | None, **arguments: Any) -> None:
    """Search for the parameters with which STRATEGY wins most, and print them ready to paste.

    STRATEGY is a name or a .py file; then optionally :key=value,… to start from. Ctrl-C gives the best so far.

    \b
    Examples:
      bluffsim tune planner --against simple --variant multi-card
      bluffsim tune my_bot.py --against regular --against expert --minutes 5
      bluffsim tune my_bot.py --parameter nerve=0..2 --parameter patience
    """
    Output(format, out, chart).call(bluffsim.tune, **arguments)
