"""`bluffsim sweep`."""

from typing import Any

import click

import bluffsim
from bluffsim.commands import options
from bluffsim.commands.output import Output
from bluffsim.sim.typed import read_pairs


def _read_vary(ctx: click.Context, param: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    return read_pairs(pairs, "--vary ")


@click.command("sweep", short_help="Try one or two settings or parameters over a range of values.")
@options.rules
@click.option(
    "--vary",
    multiple=True,
    metavar="KEY=VALUES",
    callback=_read_vary,
    help="A setting or a strategy's parameter, over a list (1,2,5) or a range (1..5, 0..1:0.25). Once or twice.",
)
@options.strategy
@options.games("100k a point")
@click.option("--measure", metavar="NAME", help="What to chart: seat_lead, win_rate, minutes_median, skill, …")
@options.judging
@options.playing
@options.saving
@options.format_
@options.chart
def command(format: str, out: str | None, chart: str | None, **arguments: Any) -> None:
    """Try one or two settings or strategy parameters over some values, all on the same deals.

    \b
    Examples:
      bluffsim sweep --variant number-bluff --vary lives=1..6 --chart lives.png
      bluffsim sweep --variant multi-card --vary players=3..6 --vary direction=up,down,either
      bluffsim sweep --strategy simple --strategy regular --vary simple.doubt=0..0.5:0.05
    """
    Output(format, out, chart, saves_itself=True).call(bluffsim.sweep, out=out, **arguments)
