"""`bluffsim strategies`."""

import click

from bluffsim.commands import options


@click.command("strategies", short_help="List the built-in strategies and their parameters.")
@options.variant_option(default=None, help="List only those for this variant's game.")
@options.format_
def command(variant: str | None, format: str) -> None:
    """List the built-in strategies, with their parameters' defaults and ranges.

    \b
    Examples:
      bluffsim strategies
      bluffsim strategies --variant number-bluff --format json
    """
    from bluffsim.reports import catalogue
    from bluffsim.sim.variants import games, ruleset
    from bluffsim.strategies.loader import load_all, roster
    from bluffsim.strategies.spec import DEFAULT

    variants = [variant] if variant else [next(iter(game.variants)) for game in games().values()]
    rosters = [(rules.game, load_all(roster(rules.game), rules)) for rules in map(ruleset, variants)]
    rows = [row for game, bots in rosters for row in catalogue.strategy_records(game, bots)]
    options.print_listing(format, catalogue.strategies_page(rosters, DEFAULT), {"strategies": rows})
