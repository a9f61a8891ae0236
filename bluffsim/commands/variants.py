"""The command `bluffsim variants`, which lists the built-in variants and settings."""

import click

from bluffsim.commands.common import options
from bluffsim.commands.common.output import print_listing


@click.command("variants", short_help="List the variants and settings of each game.")
@options.variant_option(
    default=None, help="List only this variant's game, with the settings of its rule or game files."
)
@options.format_
def command(variant: str | None, format: str) -> None:
    """List the variants and settings of each game.

    \b
    Examples:
      bluffsim variants
      bluffsim variants --variant my_game.py
      bluffsim variants --format json
    """
    from bluffsim.reports import catalogue
    from bluffsim.sim.core.variants import games
    from bluffsim.sim.variant_loader import resolve_variant

    spec = None if variant is None else resolve_variant(variant)
    listed, files = ([spec.game], spec.house_rules) if spec else (list(games().values()), ())
    tables = {
        "variants": [row for game in listed for row in catalogue.variant_records(game)],
        "settings": [row for game in listed for row in catalogue.setting_records(game, files)],
    }
    print_listing(format, catalogue.variants_page(listed, files), tables)
