"""The command `bluffsim sweep`, which calls `bluffsim.sweep`."""

from typing import Any

import click

import bluffsim
from bluffsim.commands.common import options
from bluffsim.commands.common.output import Output
from bluffsim.sim.util.parsing import parse_pairs


def _read_vary(ctx: click.Context, param: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    return parse_pairs(pairs, "--vary ")


@click.command("sweep", short_help="Try settings over a range of values, or find the rules you want.")
@options.rules
@click.option(
    "--vary",
    multiple=True,
    metavar="KEY=VALUES",
    callback=_read_vary,
    help="What to vary. KEY is a setting, a strategy's parameter or one player's handicap (Ann.lives). VALUES is a "
    "list (1,2,5), a range (1..5) or a range with a step (0..1:0.25). Give it once or twice, or up to six times with "
    "--want.",
)
@click.option(
    "--want",
    multiple=True,
    metavar="GOAL",
    callback=lambda ctx, param, goals: goals or None,
    help='A goal that the rules must meet: fair, minutes=5..15, "wait<3", "Ann>=20%", or a limit on any measure of a '
    "report. Repeatable. --players may then be a list or a range.",
)
@click.option("--best", metavar="FILE.toml", type=click.Path(), help="With --want, write the best rules here.")
@options.strategy
@options.rotate_dealer
@options.games("The number of games for each combination of values", "100k; with --want, up to 200k for each line-up")
@click.option(
    "--measure",
    metavar="NAME",
    help="The measure to chart and summarise: seat_lead (the seat advantage), win_rate, minutes_median, skill, …",
)
@options.judging
@options.playing
@options.saving
@options.format_
@options.chart
def command(format: str, out: str | None, chart: str | None, **arguments: Any) -> None:
    """Measure a game at each value of one or two settings or strategy parameters, on the same deals.

    With --want, vary up to six and search for the rules that meet your goals with the fewest changes.

    \b
    Examples:
      bluffsim sweep --variant number-bluff --vary lives=1..6 --chart lives.png
      bluffsim sweep --variant multi-card --vary players=3..6 --vary direction=up,down,either
      bluffsim sweep --strategy simple --strategy regular --vary simple.doubt=0..0.5:0.05
      bluffsim sweep --variant clothing-bluff --players 2-6 --vary lives=2..10 --want fair --want minutes=5..15
      bluffsim sweep --variant number-bluff --strategy Mum=expert --strategy Ann=casual \\
        --vary Ann.lives=3..8 --want "Ann>=45%" --best family.toml
    """
    Output(format, out, chart, saves_itself=True).call(bluffsim.sweep, out=out, **arguments)
