"""The command `bluffsim learn`, which calls `bluffsim.learn`."""

from pathlib import Path
from typing import Any

import click

import bluffsim
from bluffsim.commands.common import options
from bluffsim.commands.common.output import Output
from bluffsim.sim.util.streams import print_stderr


@click.command("learn", short_help="Train a player for any rules, by self-play.")
@options.rules
@click.option(
    "--against", metavar="S", multiple=True, help="Train against this strategy instead of by self-play. Repeatable."
)
@click.option("--minutes", metavar="M", help="Train for this long; with --resume, this much longer.")
@click.option("--games", metavar="N", help="Train for this many games instead, which a seed makes repeatable.")
@click.option("--from-scratch", is_flag=True, help="Start untrained, and not from the nearest shipped player.")
@options.playing
@options.format_
@options.saving
@options.chart
def command(format: str, chart: str | None, **arguments: Any) -> None:
    """Train a player for these rules by reinforcement learning, then measure how strong it is and how it plays.

    With no limit, it trains until more practice no longer changes the player, or until a cap. To use the player, save
    it with --out FILE and give other commands --strategy FILE. Only measuring uses a cluster. Ctrl-C stops training
    and shows the player so far.

    \b
    Examples:
      bluffsim learn --variant multi-card --players 5 --out player.json --chart curve.png
      bluffsim learn --variant multi-card --players 5 --out player.json --resume --minutes 10
      bluffsim learn --variant open-season --against my_bot.py --minutes 1
    """
    from bluffsim.reports.storage.result_file import free_name
    from bluffsim.strategies.learned import model_store

    if arguments["out"] is None and not arguments["resume"] and not model_store.can_keep():
        arguments["out"] = str(free_name(Path("player.json"), "new"))
        print_stderr(f"The cache folder cannot be written, so the player will be saved in {arguments['out']}.")
    Output(format, arguments["out"], chart, saves_itself=True).call(bluffsim.learn, **arguments)
