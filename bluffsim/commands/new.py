"""`bluffsim new`."""

import shlex

import click

from bluffsim.commands import options
from bluffsim.sim.text import printable


@click.command("new", short_help="Write a short working strategy, to make your own.")
@click.argument("file", type=click.Path())
@options.variant_option(help="The strategy is for this variant's game, and plays all of its variants.")
def command(file: str, variant: str) -> None:
    """Write a short working strategy to FILE. A file that is already there is never touched.

    \b
    Examples:
      bluffsim new my_bot.py --variant multi-card
      bluffsim new my_bot.py --variant number-bluff
    """
    from bluffsim.sim.rules.variants import ruleset
    from bluffsim.strategies.loading.spec import DEFAULT
    from bluffsim.strategies.loading.starter import write_starter

    game = ruleset(variant).game
    write_starter(file, game)
    line = ["bluffsim", "run", "--variant", variant, "--strategy", file, "--strategy", DEFAULT]
    click.echo(printable(f"Wrote {file}, a strategy for {game.title}. Edit it, and try it with:\n  {shlex.join(line)}"))
