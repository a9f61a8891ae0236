"""`bluffsim report`."""

from pathlib import Path
from typing import Any

import click

import bluffsim
from bluffsim.commands.common import options
from bluffsim.commands.common.output import Output
from bluffsim.sim.util.text import printable


@click.command("report", short_help="Say which rules to play, with how many, and why, as a web page.")
@options.variant_option(
    multiple=True,
    default=None,
    help="As for `run`. Repeatable; each is compared with the first.  [default: the printed ones of both games]",
)
@options.settings
@click.option("--players", metavar="N", help="A number, a list (3,5) or a range (3-6).  [default: the game's usual]")
@click.option("--focus", metavar="N", help="The number of players that findings and checks are about.  [default: 4]")
@options.strategy
@options.rotate_dealer
@click.option("--games", metavar="N", help="At each table; more where a verdict is open.  [default: by game length]")
@options.judging
@options.within
@click.option("--learn", is_flag=True, help="First learn a player for each table that has none. Minutes a table.")
@click.option("--exploit", is_flag=True, help="Also search each variant for a strategy that dominates it. Slow.")
@options.playing
@options.format_
@click.option("--out", metavar="DIR", type=click.Path(), default="report", show_default=True, help="The page's folder.")
@click.option("--title", metavar="TEXT", help="The page's title.  [default: the games' names]")
@click.option("--note", metavar="TEXT", help="A few words of your own, at the top of the page.")
@options.chart
def command(format: str, out: str, chart: str | None, **arguments: Any) -> None:
    """Measure the fairness, length, skill, bluffing and drama of some variants, and write DIR/index.html.

    One --strategy replaces the default players. Several describe a real table.

    \b
    Examples:
      bluffsim report
      bluffsim report --variant number-bluff --variant number-bluff:lives=2 --out lives
      bluffsim report --strategy Mum=expert --strategy Ann=casual --strategy Bob=regular --rotate-dealer
    """
    Output(format, chart=chart).call(bluffsim.report, out=out, **arguments)
    click.echo(f"Wrote {printable(Path(out) / 'index.html')}", err=True)
