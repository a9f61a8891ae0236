"""`bluffsim run`."""

from typing import Any

import click

import bluffsim
from bluffsim.commands import options


@click.command("run", short_help="Play one variant many times: who wins, and how long it takes.")
@options.variant
@options.settings
@options.players
@options.strategy
@options.fixed_seats
@options.games("1M")
@options.seed
@options.threads
@options.scheduler
@options.no_compile
@options.output
def command(format: str, out: str | None, chart: str | None, **arguments: Any) -> None:
    """Play one variant many times, and say who wins, how long it takes and how they play.

    \b
    Examples:
      bluffsim run --variant multi-card
      bluffsim run --variant multi-card+passing --players 5 --games 10M --seed 1
      bluffsim run --variant animal-bluff+judge --set lives=2 --chart judge.png
      bluffsim run --strategy my_bot.py:nerve=0.4 --strategy regular --format json
    """
    output = options.Output(format, out, chart)
    with output.kept_clean():
        result = bluffsim.run(**arguments)
    output.deliver(result)
