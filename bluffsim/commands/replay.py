"""`bluffsim replay`."""

from typing import Any

import click

from bluffsim.commands.common import options
from bluffsim.commands.common.output import Output


@click.command("replay", short_help="Tell one game of a run, turn by turn.")
@click.argument("result", required=False, type=click.Path())
@options.variant_option(default=None, help="As for `run`. With a RESULT, its Python rule files.  [default: classic]")
@options.settings
@options.players
@options.strategy
@options.fixed_seats
@options.rotate_dealer
@click.option("--seed", metavar="N", help="The run's seed. Drawn and printed if no game is named.")
@click.option("--game", metavar="N", help="Which game of the run, from 1.  [default: 1]")
@click.option("--seat", metavar="N", help="Tell only what this seat could know.  [default: show all hands]")
@click.option(
    "--no-compile",
    "compile",
    is_flag=True,
    callback=lambda ctx, param, given: not given,
    help="Run your own strategies and rules as plain Python, for a debugger.",
)
@options.format_
@options.out
def command(format: str, out: str | None, **arguments: Any) -> None:
    """Tell one game in words. Name the run by its arguments and seed, or by the RESULT that it saved.

    \b
    Examples:
      bluffsim replay --variant multi-card --seed 1 --game 42
      bluffsim replay --variant animal-bluff+judge --seed 1 --game 7 --seat 2
      bluffsim replay result.json --game 42 --strategy my_bot.py
    """
    from bluffsim.analyses.replay import lines_of
    from bluffsim.api.replay import find_game
    from bluffsim.reports.results.replay import Margin, ReplayResult, cautions, opening

    output, told = Output(format, out), []
    with output.kept_clean():
        narration, margin = find_game(**arguments), Margin()
        if as_it_goes := format == "table":  # a strategy's prints fall in place, and a failure follows what led to it
            click.echo("\n".join(opening(narration)))
        for line in lines_of(narration):
            told.append(line)
            if as_it_goes:
                click.echo(margin(line))
        for text in cautions(narration) if as_it_goes else ():
            click.echo(text)
    result = ReplayResult(narration, told)
    if not as_it_goes:
        output.deliver(result)
    elif out is not None:
        result.save(out)
