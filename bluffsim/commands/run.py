"""The command `bluffsim run`, which calls `bluffsim.run`."""

from typing import Any

import click

import bluffsim
from bluffsim.commands.common import options
from bluffsim.commands.common.output import Output


@click.command("run", short_help="Play one variant many times: who wins, and how long it takes.")
@options.rules
@options.strategy
@options.fixed_seats
@options.rotate_dealer
@options.games("The number of games", "1M")
@click.option(
    "--precision",
    metavar="MARGIN",
    help="Instead of --games, play enough that each win rate's 95% confidence interval is within ± this (as 0.1%).",
)
@options.pace
@options.within
@options.playing
@options.saving
@options.format_
@options.chart
@options.rows
def command(
    format: str, out: str | None, chart: str | None, decisions: str | None, decision_games: str | None, **arguments: Any
) -> None:
    """Play one variant many times, and measure who wins, how long games last and how the players behave.

    \b
    Examples:
      bluffsim run --variant multi-card
      bluffsim run --variant multi-card+passing --players 5 --games 10M --seed 1
      bluffsim run --variant multi-card --pace 8 --within 20
      bluffsim run --variant animal-bluff+judge --set lives=2 --chart judge.png
      bluffsim run --strategy my_bot.py:nerve=0.4 --strategy regular --format json
      bluffsim run --players 3 --strategy Mum=expert --strategy Ann=casual --strategy Joe=casual --rotate-dealer
      bluffsim run --games 10B --out long.json --resume
    """
    output = Output(format, out, chart, decisions, saves_itself=True)
    logged_games = output.decision_games(decision_games, arguments["rows"])
    output.call(bluffsim.run, out=out, decisions=logged_games, **arguments)
