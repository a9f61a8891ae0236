"""The command `bluffsim compare`, which calls `bluffsim.compare`."""

from typing import Any

import click

import bluffsim
from bluffsim.commands.common import options
from bluffsim.commands.common.output import Output


@click.command("compare", short_help="Rank strategies, and show which beats which.")
@click.argument("strategies", nargs=-1, metavar="[STRATEGY]...")
@options.rules
@click.option("--roster", is_flag=True, help="Include every built-in strategy too.")
@options.games("The number of games for the ranking", "200k, fewer above four players")
@options.playing
@options.saving
@options.format_
@options.chart
@options.rows
def command(
    strategies: tuple[str, ...],
    format: str,
    out: str | None,
    chart: str | None,
    decisions: str | None,
    decision_games: str | None,
    **arguments: Any,
) -> None:
    """Rank 2 to 20 strategies by their win rates on the same deals, and show which beats which.

    A STRATEGY is a name from `bluffsim strategies` or a file, with any parameters after a colon. If you give none,
    every built-in strategy is compared.

    The ranking comes from tables that mix the strategies; --games is rounded up so that each deal is played in every
    seating. Then, in as many games again, each strategy plays alone against a table of each other one.

    \b
    Examples:
      bluffsim compare --variant multi-card
      bluffsim compare random planner simple --variant multi-card --chart ranking.png
      bluffsim compare my_bot.py:nerve=0.2 my_bot.py:nerve=0.6 regular --games 2M
      bluffsim compare my_bot.py --roster
      bluffsim compare --games 100M --out roster.json --resume
    """
    output = Output(format, out, chart, decisions, saves_itself=True)
    logged_games = output.decision_games(decision_games, arguments["rows"])
    output.call(bluffsim.compare, *strategies, out=out, decisions=logged_games, **arguments)
