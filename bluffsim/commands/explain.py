"""The command `bluffsim explain`, which calls `bluffsim.explain`."""

from typing import Any

import click

import bluffsim
from bluffsim.commands.common import options
from bluffsim.commands.common.output import Output


@click.command("explain", short_help="Turn a strategy into a crib sheet that a person can follow.")
@click.argument("strategy")
@options.rules
@click.option("--bot", metavar="FILE.py", help="Also write the rules as a strategy file.")
@click.option(
    "--against", metavar="S", help="Choose the rules for a table of this strategy: regular, or random for a game file."
)
@options.games("The budget in games", "2M")
@options.minutes
@options.playing
@options.output
def command(format: str, out: str | None, chart: str | None, **arguments: Any) -> None:
    """Describe how STRATEGY plays in at most ten if-then rules, and measure what following them wins.

    The rules use only what a person can see or count at a real table. Ctrl-C while they are being chosen prints the
    best sheet so far.

    \b
    Examples:
      bluffsim explain learned --variant multi-card --bot crib.py
      bluffsim explain champion --variant number-bluff --against expert
      bluffsim explain learned --variant my_game.py
    """
    Output(format, out, chart).call(bluffsim.explain, **arguments)
