"""The command `bluffsim strategies`, which lists the built-in strategies."""

import click

from bluffsim.commands.common import options
from bluffsim.commands.common.output import print_listing


@click.command("strategies", short_help="List the built-in strategies and their parameters.")
@click.argument("name", required=False)
@options.variant_option(default=None, help="List only those for this variant's game, or for this game file.")
@options.format_
def command(name: str | None, variant: str | None, format: str) -> None:
    """List the built-in strategies, or just the one named, with their parameters' defaults and ranges.

    \b
    Examples:
      bluffsim strategies
      bluffsim strategies champion
      bluffsim strategies --variant number-bluff --format json
    """
    from bluffsim.reports import catalogue
    from bluffsim.strategies.loading.rosters import rosters

    by_game = rosters(variant, name)
    rows = [row for game, bots in by_game for row in catalogue.strategy_records(game, bots)]
    print_listing(format, catalogue.strategies_page(by_game), {"strategies": rows})
