"""The command `bluffsim advise`, which calls `bluffsim.advise`."""

from typing import Any

import click

import bluffsim
from bluffsim.commands.common import options
from bluffsim.commands.common.output import Output


@click.command("advise", short_help="Say what a strong player does in one position.")
@options.rules
@click.option("--claim", metavar="CLAIM", help='The claim that you may call or must answer: "three 7s", 9, hat, owl.')
@click.option("--hand", metavar="CARDS", help='Cheat: your cards, as in "2 2 7 K".')
@click.option("--due", metavar="RANK", help="Cheat, on your turn: the rank that you must claim.")
@click.option("--after", metavar="RANK", help="Cheat, on your turn: the last rank claimed. If you lead, give neither.")
@click.option("--pile", metavar="N", help="Cheat: the number of cards in the pile, counting those of the claim.")
@click.option("--my-pile", metavar="CARDS", help="Cheat: the cards that you have put in the pile, or none.")
@click.option("--left", metavar="N", help="Cheat: how many cards the claimant has left; 0 for a last play.")
@click.option("--others", metavar="SIZES", help='Cheat: the sizes of the other hands, from your left, as in "12 9 3".')
@click.option("--card", metavar="CARD", help="Dog Hat Donut: your card's number or animal.")
@click.option("--discards", metavar="CARDS", help='Dog Hat Donut: the discards, as in "1 2 owl", or none.')
@click.option(
    "--lives",
    metavar="LIVES",
    help='Dog Hat Donut: your lives, or yours and then the others\' from your left: "2 3 1 3".',
)
@click.option(
    "--style", metavar="STYLE", help="Dog Hat Donut: your claim is about a number, clothing, an animal or a donut."
)
@click.option("--responses", metavar="WORDS", help='Dog Hat Donut: the responses so far, as in "higher same".')
@click.option("--sound", metavar="HOW", help="Dog Hat Donut: whether the speaker's sound seems wrong or right.")
@click.option("--decision", metavar="NAME", help="Dog Hat Donut: declare, join or judge. Others follow from the rest.")
@click.option("--seat", metavar="N", help="Your seat. Seat 1 moved first.")
@click.option("--claimant", metavar="N", help="The seat that made the claim.")
@click.option("--strategy", metavar="S", help="Whose choices to give.  [default: the best player that there is]")
@click.option("--among", metavar="S", help="Whose games to find like positions in.  [default: that same player's]")
@click.option("--seed", metavar="N", default="0", show_default=True, help="The seed of those games.")
@options.output
def command(format: str, out: str | None, chart: str | None, **arguments: Any) -> None:
    """Say how often a strong player takes each option in a position, and how often a claim there is a lie.

    Give as much of the position as you know. The rest is drawn from real games, and the answer says what it was.

    \b
    Examples:
      bluffsim advise --variant multi-card --hand "2 2 7 K" --claim "three 7s" --pile 9
      bluffsim advise --variant multi-card --hand "2 2 7 K" --due 8 --pile 4
      bluffsim advise --variant number-bluff --card 3 --claim 7 --discards "1 9 12"
      bluffsim advise --variant donut-round --card owl --decision declare --lives "1 3 2 2"
    """
    Output(format, out, chart).call(bluffsim.advise, **arguments)
