"""`bluffsim compare`."""

from typing import Any

import click

import bluffsim
from bluffsim.commands.common import options
from bluffsim.commands.common.output import Output


@click.command("compare", short_help="Rank strategies on the same deals, and say who beats whom.")
@click.argument("strategies", nargs=-1, metavar="[STRATEGY]...")
@options.rules
@click.option("--roster", is_flag=True, help="Enter every built-in strategy too.")
@options.games("200k, fewer above four players")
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
    """Rank 2 to 20 strategies at mixed tables, and play each alone against a table of each other.

    A strategy is a name or a .py file; then optionally :key=value,… With none, the whole roster is compared.
    --games is for the ranking, and is rounded up to whole deals; the matrix takes as many again.

    \b
    Examples:
      bluffsim compare --variant multi-card
      bluffsim compare random planner simple --variant multi-card --chart ranking.png
      bluffsim compare my_bot.py:nerve=0.2 my_bot.py:nerve=0.6 regular --games 2M
      bluffsim compare my_bot.py --roster
      bluffsim compare --games 100M --out roster.json --resume
    """
    output = Output(format, out, chart, decisions, saves_itself=True)
    studied = output.decision_games(decision_games, arguments["rows"])
    output.call(bluffsim.compare, *strategies, out=out, decisions=studied, **arguments)
