"""`bluffsim new`."""

import click

from bluffsim.commands.common import options
from bluffsim.sim.util.text import command_line, printable


@click.command("new", short_help="Write a short working strategy or rule, to make your own.")
@click.argument("file", type=click.Path())
@options.variant_option(help="The file is for this variant's game, and suits all of its variants.")
@click.option("--rule", is_flag=True, help="Write a rule file, in place of a strategy.")
def command(file: str, variant: str, rule: bool) -> None:
    """Write a short working strategy or rule to FILE. A file that is already there is never touched.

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
    tried = [f"{variant}+{file}"] if rule else [variant, "--strategy", file, "--strategy", DEFAULT]
    line, what = command_line(["bluffsim", "run", "--variant", *tried]), "rule" if rule else "strategy"
    click.echo(printable(f"Wrote {file}, a {what} for {game.title}. Edit it, and try it with:\n  {line}"))
