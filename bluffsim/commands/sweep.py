"""`bluffsim sweep`."""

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
    help="A setting, a strategy's parameter or one player's handicap (Ann.lives), over a list (1,2,5) or a range "
    "(1..5, 0..1:0.25). Once or twice; with --want, up to six times.",
)
@click.option(
    "--want",
    multiple=True,
    metavar="GOAL",
    callback=lambda ctx, param, goals: goals or None,
    help='Find the rules that meet every such goal: fair, minutes=5..15, "wait<3", "Ann>=20%", or a limit on any '
    "measure of a report. --players may then be a list or a range.",
)
@click.option("--best", metavar="FILE.toml", type=click.Path(), help="With --want, write the best rules here.")
@options.strategy
@options.rotate_dealer
@options.games("100k a point; with --want, at most 200k a table")
@click.option("--measure", metavar="NAME", help="What to chart: seat_lead, win_rate, minutes_median, skill, …")
@options.judging
@options.playing
@options.saving
@options.format_
@options.chart
def command(format: str, out: str | None, chart: str | None, **arguments: Any) -> None:
    """Try one or two settings or strategy parameters over some values, all on the same deals.

    With --want, search up to six for the rules that meet your goals, with the fewest changes.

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
