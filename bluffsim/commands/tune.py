"""The command `bluffsim tune`, which calls `bluffsim.tune`."""

from typing import Any

import click

import bluffsim
from bluffsim.commands.common import options
from bluffsim.commands.common.output import Output


@click.command("tune", short_help="Find the parameters with which a strategy wins most.")
@click.argument("strategy")
@click.option(
    "--against",
    multiple=True,
    metavar="S",
    help="The strategy in the other seats. Repeat it to tune against a table of each.  [default: regular, or random in "
    "a game file]",
)
@options.rules
@click.option(
    "--parameter",
    "parameters",
    multiple=True,
    metavar="NAME[=LOW..HIGH]",
    help="Tune only this parameter, within the range if one is given. Repeatable.",
)
@options.games("The search's budget in games", "2M")
@options.minutes
@options.playing
@options.output
def command(format: str, out: str | None, chart: str | None, **arguments: Any) -> None:
    """Search for the parameters with which STRATEGY wins most, and print them ready to paste.

    STRATEGY is a name from `bluffsim strategies` or a .py file, with any starting values after a colon
    (simple:doubt=0.2). The gain is measured on deals that the search did not use. Ctrl-C prints the best so far.

    \b
    Examples:
      bluffsim tune planner --against simple --variant multi-card
      bluffsim tune my_bot.py --against regular --against expert --minutes 5
      bluffsim tune my_bot.py --parameter nerve=0..2 --parameter patience
    """
    Output(format, out, chart).call(bluffsim.tune, **arguments)
