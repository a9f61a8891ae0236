"""`bluffsim strategies`."""

import click

from bluffsim.commands import options
from bluffsim.sim.errors import InputError
from bluffsim.sim.text import nearest, quoted


@click.command("strategies", short_help="List the built-in strategies and their parameters.")
@click.argument("name", required=False)
@options.variant_option(default=None, help="List only those for this variant's game.")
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
    from bluffsim.sim.rules.variants import games, ruleset
    from bluffsim.strategies.loading.loader import load_all, roster
    from bluffsim.strategies.loading.spec import DEFAULT

    variants = [variant] if variant else [next(iter(game.variants)) for game in games().values()]
    offered = [(rules, roster(rules.game)) for rules in map(ruleset, variants)]
    if name is not None:
        known = [each for _, names in offered for each in names]
        if name not in known:
            raise InputError(f"There is no built-in strategy {quoted(name)}. {nearest(name, known)}")
        offered = [(rules, [name]) for rules, names in offered if name in names]
    rosters = [(rules.game, load_all(names, rules)) for rules, names in offered]
    rows = [row for game, bots in rosters for row in catalogue.strategy_records(game, bots)]
    options.print_listing(format, catalogue.strategies_page(rosters, DEFAULT), {"strategies": rows})
