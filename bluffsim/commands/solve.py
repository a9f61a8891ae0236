"""The command `bluffsim solve`, which calls `bluffsim.solve`."""

from typing import Any

import click

import bluffsim
from bluffsim.commands.common import options
from bluffsim.commands.common.output import Output


@click.command("solve", short_help="Compute near-perfect play in two-player Dog Hat Donut.")
@options.variant_option(default="number-bluff")
@options.settings
@click.option("--players", metavar="N", help="Only 2 can be solved.  [default: 2]")
@click.option(
    "--target",
    metavar="X",
    help="Stop at this exploitability: the win chance that a best response to the policy would gain.  "
    "[default: 0.005, or less if that is quick]",
)
@click.option("--minutes", metavar="M", help="Stop after about this long, with the best so far.  [default: 4.5]")
@click.option("--seed", metavar="N", help="Only recorded: the solver draws no random numbers.")
@click.option("--threads", metavar="N", help="The number of threads; two at most are used.  [default: all cores]")
@options.format_
@click.option("--out", metavar="FILE", type=click.Path(), help="Save the result and its policy, for --strategy FILE.")
@options.chart
def command(format: str, out: str | None, chart: str | None, **arguments: Any) -> None:
    """Solve two-player Dog Hat Donut, and print seat 1's chance under perfect play and advice on how to play.

    --out FILE saves the policy, which other commands can then use as --strategy FILE.

    \b
    Examples:
      bluffsim solve --variant number-bluff --out policy.json
      bluffsim run --variant number-bluff --players 2 --strategy policy.json --strategy expert
      bluffsim solve --variant clothing-bluff+donut-round --set lives=2 --set deck=my_deck.csv
    """
    Output(format, out, chart).call(bluffsim.solve, **arguments)
