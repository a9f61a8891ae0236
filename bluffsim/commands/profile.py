"""The command `bluffsim profile`, which calls `bluffsim.profile`."""

from typing import Any

import click

import bluffsim
from bluffsim.commands.common import options
from bluffsim.commands.common.output import Output


@click.command("profile", short_help="Time a strategy, and name the lines that make it slow.")
@click.argument("strategy")
@options.rules
@click.option("--seed", metavar="N", default="0", show_default=True, help="The seed of the games that are timed.")
@options.output
def command(strategy: str, format: str, out: str | None, chart: str | None, **arguments: Any) -> None:
    """Time a turn of STRATEGY, and name the lines that keep its decisions from being compiled or vectorised.

    A vectorised decision is made in many games at once, which is several times faster than one game at a time.

    \b
    Examples:
      bluffsim profile my_bot.py --variant multi-card
      bluffsim profile expert --variant number-bluff
    """
    Output(format, out, chart).call(bluffsim.profile, strategy, **arguments)
