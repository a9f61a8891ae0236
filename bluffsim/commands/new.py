"""The command `bluffsim new`, which writes a template for a strategy or a rule file."""

import click

from bluffsim.commands.common import options
from bluffsim.sim.util.text import command_line, printable


@click.command("new", short_help="Create a strategy or rule file to edit.")
@click.argument("file", type=click.Path())
@options.variant_option(help="Any variant of the game that the file is for. The file works with all of them.")
@click.option("--rule", is_flag=True, help="Write a house rule instead of a strategy.")
def command(file: str, variant: str, rule: bool) -> None:
    """Write a short working strategy or house rule to FILE, for you to edit. An existing file is never replaced.

    \b
    Examples:
      bluffsim new my_bot.py --variant multi-card
      bluffsim new my_bot.py --variant number-bluff
      bluffsim new my_rule.py --rule --variant multi-card
    """
    from bluffsim.sim.variant_loader import resolve_variant
    from bluffsim.strategies.loading.strategy_like import DEFAULT
    from bluffsim.strategies.loading.templates import write_template

    game = resolve_variant(variant).game
    write_template(file, game, rule=rule)
    arguments = [f"{variant}+{file}"] if rule else [variant, "--strategy", file, "--strategy", DEFAULT]
    line, what = command_line(["bluffsim", "run", "--variant", *arguments]), "rule" if rule else "strategy"
    click.echo(printable(f"Wrote {file}, a {what} for {game.title}. Edit it, and try it with:\n  {line}"))
