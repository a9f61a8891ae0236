"""`bluffsim learn`."""

from typing import Any

import click

import bluffsim
from bluffsim.commands import options
from bluffsim.commands.output import Output


@click.command("learn", short_help="Learn a player for any rules, by self-play.")
@options.rules
@click.option("--against", metavar="S", multiple=True, help="Learn to beat a table of this strategy instead.")
@click.option("--minutes", metavar="M", help="Learn for this long; with --resume, this much longer.  [default: 3]")
@click.option("--games", metavar="N", help="Learn until so many are played instead. Then a seed repeats it.")
@options.playing
@options.format_
@options.saving
@options.chart
def command(format: str, chart: str | None, **arguments: Any) -> None:
    """Learn a player for these rules, and say how good it is and how it plays.

    --strategy FILE seats the file that --out writes. Measuring the player takes up to a minute more, and only that
    uses a cluster. Ctrl-C gives the player so far.

    \b
    Examples:
      bluffsim learn --variant multi-card --players 5 --out player.json --chart curve.png
      bluffsim learn --variant multi-card --players 5 --out player.json --resume --minutes 10
      bluffsim learn --variant open-season --against my_bot.py --minutes 1
    """
    Output(format, arguments["out"], chart, saves_itself=True).call(bluffsim.learn, **arguments)
