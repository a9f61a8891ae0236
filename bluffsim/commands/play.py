"""The command `bluffsim play`, which reads a person's moves from stdin."""

import sys
from typing import Any

import click

from bluffsim.commands.common import options, streams
from bluffsim.sim.util.text import printable


@click.command("play", short_help="Play a game yourself, against the bots.")
@options.rules
@click.option(
    "--strategy",
    multiple=True,
    metavar="S",
    help="An opponent's strategy. Repeat it for each, starting on your left; the last fills the remaining seats.",
)
@click.option("--seat", metavar="N", default="1", show_default=True, help="Where you sit. Seat 1 moves first.")
@click.option("--adviser", metavar="S", help="Who gives the hints.  [default: the best player that there is]")
@options.seed
def command(**arguments: Any) -> None:
    """Play one game in the terminal, against the bots, to see how the rules feel.

    Type hint for advice, help for all that you can type, or quit to leave. After the game you are shown where you
    differed most from the best player.

    \b
    Examples:
      bluffsim play --variant multi-card+passing
      bluffsim play --variant animal-bluff+judge --players 3 --strategy expert --seat 2
    """
    from bluffsim.api.play import play

    try:
        play(_read, click.echo, **arguments)
    except EOFError:
        click.echo("\nYou left the game.")


def _read(prompt: str) -> str:
    """Return the next line that the person types. Raise `EOFError` if they quit or the input ends."""
    click.echo(f"{printable(prompt)} ", nl=False)
    try:
        typed = sys.stdin.readline() if sys.stdin and not streams.stdout_failure() else ""
    except UnicodeDecodeError:
        typed = "?"
    if typed and not sys.stdin.isatty():  # so that a piped game reads as a typed one does
        click.echo(printable(typed.strip()))
    if not typed or typed.strip().lower() == "quit":
        raise EOFError
    return typed
