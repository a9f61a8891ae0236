"""The command `bluffsim new`, which writes a template for a strategy, a rule file or a game file."""

import click
from click.core import ParameterSource

from bluffsim.commands.common import options
from bluffsim.sim.errors import InputError
from bluffsim.sim.util.text import command_line, printable


@click.command("new", short_help="Create a strategy, a rule or a game to edit.")
@click.argument("file", type=click.Path())
@options.variant_option(help="The game that the strategy or rule is for: any of its variants, or a game file.")
@click.option("--rule", is_flag=True, help="Write a house rule instead of a strategy.")
@click.option("--game", is_flag=True, help="Write a whole game instead of a strategy.")
def command(file: str, variant: str, rule: bool, game: bool) -> None:
    """Write a short working strategy, house rule or game to FILE, for you to edit. An existing file is never replaced.

    \b
    Examples:
      bluffsim new my_bot.py --variant multi-card
      bluffsim new my_rule.py --rule --variant number-bluff
      bluffsim new my_game.py --game
      bluffsim new my_bot.py --variant my_game.py
    """
    from bluffsim.sim.variant_loader import resolve_variant
    from bluffsim.strategies.loading.templates import template, write_template

    if game:
        if rule or click.get_current_context().get_parameter_source("variant") is not ParameterSource.DEFAULT:
            raise InputError("--game writes a game of its own, so it takes neither --rule nor --variant.")
        write_template(file, "game", template("scripted", "game"))
        _say_how_to_try(file, "a game", ["play", "--variant", file], ["run", "--variant", file])
        return
    spec, kind = resolve_variant(variant), "rule" if rule else "strategy"
    if not spec.game.is_file:
        write_template(file, kind, template(spec.game.package, kind))
    elif rule:
        raise InputError(f"A rule cannot be joined to a game file. Give {spec.game.title} a setting instead.")
    else:
        from bluffsim.strategies.loading.choice_template import strategy_for_game_file

        write_template(file, kind, strategy_for_game_file(spec.ruleset({})))
    rival = spec.game.default_strategy
    arguments = [f"{variant}+{file}"] if rule else [variant, "--strategy", file, "--strategy", rival]
    _say_how_to_try(file, f"a {kind} for {spec.game.title}", ["run", "--variant", *arguments])


def _say_how_to_try(file: str, what: str, *commands: list[str]) -> None:
    lines = "".join(f"\n  {command_line(['bluffsim', *words])}" for words in commands)
    click.echo(printable(f"Wrote {file}, {what}. Edit it, and try it with:{lines}"))
