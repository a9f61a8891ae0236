"""The command `bluffsim report`, which calls `bluffsim.report`."""

from pathlib import Path
from typing import Any

import click

import bluffsim
from bluffsim.commands.common import options
from bluffsim.commands.common.output import Output
from bluffsim.sim.util.text import printable


@click.command("report", short_help="Write a web page on which rules to play, and with how many players.")
@options.variant_option(
    multiple=True,
    default=None,
    help="The rules, as for `run`. Repeat it to compare variants with the first.  "
    "[default: the printed variants of both games]",
)
@options.settings
@click.option(
    "--players",
    metavar="N",
    help="The table sizes to cover: a number, a list (3,5) or a range (3-6).  [default: the game's usual sizes]",
)
@click.option("--focus", metavar="N", help="The number of players that findings and checks are about.  [default: 4]")
@options.strategy
@options.rotate_dealer
@click.option(
    "--games",
    metavar="N",
    help="The number of games for each combination of rules and players. More are played where fairness is still "
    "undecided.  [default: depends on the game's length]",
)
@options.judging
@options.within
@click.option(
    "--learn",
    is_flag=True,
    help="First train a player for each variant and table size that has none. Each takes minutes.",
)
@click.option(
    "--suggest",
    is_flag=True,
    help="Also try each change of one setting, and name the three that most help each variant's worst fault.",
)
@click.option("--exploit", is_flag=True, help="Also search each variant for a strategy that dominates it. Slow.")
@options.playing
@options.format_
@click.option(
    "--out", metavar="DIR", type=click.Path(), default="report", show_default=True, help="The folder to write to."
)
@click.option("--title", metavar="TEXT", help="The page's title.  [default: the games' names]")
@click.option("--note", metavar="TEXT", help="A few words of your own, at the top of the page.")
@options.chart
def command(format: str, out: str, chart: str | None, **arguments: Any) -> None:
    """Write a balance report on some variants to DIR/index.html.

    It covers seat advantage, game length, how much skill and bluffing matter, and how often the leader changes. One
    --strategy replaces the default players. Several describe a real group, with one for each person.

    \b
    Examples:
      bluffsim report
      bluffsim report --variant number-bluff --variant number-bluff:lives=2 --out lives
      bluffsim report --variant animal-bluff --suggest
      bluffsim report --variant my_game.py --variant my_game.py:rounds=5
      bluffsim report --strategy Mum=expert --strategy Ann=casual --strategy Bob=regular --rotate-dealer
    """
    Output(format, chart=chart).call(bluffsim.report, out=out, **arguments)
    click.echo(f"Wrote {printable(Path(out) / 'index.html')}", err=True)
