"""The command `bluffsim variants`, which lists the built-in variants and settings."""

import click

from bluffsim.commands.common import options
from bluffsim.commands.common.output import print_listing


@click.command("variants", short_help="List the variants and settings of each game.")
@options.format_
def command(format: str) -> None:
    """List the variants and settings of each game.

    \b
    Examples:
      bluffsim variants
      bluffsim variants --format json
    """
    from bluffsim.reports import catalogue
    from bluffsim.sim.core.variants import games

    tables = {
        "variants": [row for game in games().values() for row in catalogue.variant_records(game)],
        "settings": [row for game in games().values() for row in catalogue.setting_records(game)],
    }
    print_listing(format, catalogue.variants_page(games().values()), tables)
