"""The command `bluffsim replay`, which prints a game's narration while the game is played."""

from typing import Any

import click

from bluffsim.commands.common import options
from bluffsim.commands.common.output import Output


@click.command("replay", short_help="Show one game of a run, turn by turn.")
@click.argument("result", required=False, type=click.Path())
@options.variant_option(
    default=None,
    help="The rules, as for `run`. With a RESULT, give only the run's Python rule files.  [default: classic]",
)
@options.settings
@options.players
@options.strategy
@options.fixed_seats
@options.rotate_dealer
@click.option("--seed", metavar="N", help="The run's seed. Without it or --game, one is chosen and printed.")
@click.option("--game", metavar="N", help="The game's number in the run.  [default: 1]")
@click.option("--seat", metavar="N", help="Show only what this seat could know.  [default: show all hands]")
@click.option(
    "--no-compile",
    "compile",
    is_flag=True,
    callback=lambda ctx, param, value: not value,
    help="Run your own strategies and rules as plain Python, for a debugger.",
)
@options.format_
@options.out
def command(format: str, out: str | None, **arguments: Any) -> None:
    """Show one game of a run, turn by turn.

    Identify the run by the RESULT file that `run --out` saved, or by the same options and seed. A RESULT holds no
    code, so name your own strategies again with --strategy.

    \b
    Examples:
      bluffsim replay --variant multi-card --seed 1 --game 42
      bluffsim replay --variant animal-bluff+judge --seed 1 --game 7 --seat 2
      bluffsim replay result.json --game 42 --strategy my_bot.py
    """
    from bluffsim.analyses.replay import lines_of
    from bluffsim.api.replay import find_game
    from bluffsim.reports.results.replay import Margin, ReplayResult, cautions, opening

    output, lines = Output(format, out), []
    with output.guarding_stdout():
        narration, margin = find_game(**arguments), Margin()
        if streaming := format == "table":  # so that a strategy's prints and errors appear at the right turn
            click.echo("\n".join(opening(narration)))
        for line in lines_of(narration):
            lines.append(line)
            if streaming:
                click.echo(margin(line))
        for text in cautions(narration) if streaming else ():
            click.echo(text)
    result = ReplayResult(narration, lines)
    if not streaming:
        output.deliver(result)
    elif out is not None:
        result.save(out)
