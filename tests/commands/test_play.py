import itertools
import re

import pytest

from bluffsim.api.play import play

EVERY_DONUT_RULE = "alternating+judge+open-season+animal-activity+donut-round"


def played(variant, seed, seat="2"):
    """A whole game, by somebody who reads the screen and takes each choice offered in rotation."""
    screen, turn = [], itertools.count()

    def read(prompt):
        screen.append(prompt)
        if offered := re.search(r"\[(.*)\]", prompt, re.DOTALL):
            choices = offered[1].split("/")
        else:
            hand = [line for line in screen if "your hand:" in line][-1].partition(":")[2].split()
            choices = [hand[0], " ".join(hand[: int(re.search(r"Lay (?:1 to (\d+))?", prompt)[1] or 1)])]
            choices += ["pass"] * ("or pass" in prompt)
        return choices[next(turn) % len(choices)]

    play(read, screen.append, variant=variant, settings={}, players=3, strategy=["simple"], seat=seat, seed=seed)
    return "\n".join(screen)


@pytest.mark.parametrize(
    "variant", ["multi-card+miscount+passing+up-down+jokers:max_turns=60", "classic:max_turns=30", EVERY_DONUT_RULE]
)
def test_every_choice_offered_is_legal(variant):
    for seed in range(6):
        screen = played(variant, seed)
        assert re.search(r"(wins?|has won) after", screen.splitlines()[-1])
        assert "You claim" in screen or "You say" in screen or "You lead" in screen
        assert not re.search(r"will not do|Seat \d .*(lays|holding)|seat \d:.*holding", screen)


def test_slips_are_asked_again(cli):
    hand = re.search(r"your hand: (.*)", cli("play --seed 1").stdout)[1].split()
    slips = ["", "pass", "zebra", "joker", " ".join(hand[:2]), hand[0].lower(), "1", "ki", "maybe"]
    game = cli("play --seed 1 --strategy simple:doubt=0", input="\n".join(slips) + "\n")
    for words in ("no passing", "'zebra' is no card", "don't hold joker", "Lay one card, by rank", "'1' will not do"):
        assert words in game.stdout
    assert f"You lead, claiming one king, and lay {hand[0]}" in game.stdout
    assert "Type one of: yes, no." in game.stdout


@pytest.mark.parametrize("typed", ["", "quit\nK\n"])
def test_leaving(cli, typed):
    game = cli("play --variant animal-bluff --seed 1", input=typed)
    assert game.exit_code == 0 and game.stdout.endswith("You left the game.\n") and "You claim" not in game.stdout


def test_opponents_are_seated_from_the_left(cli):
    assert (
        "Seats: 1 simple, 2 simple, 3 you, 4 random." in cli("play --seat 3 --strategy random --strategy simple").stdout
    )
    assert "only 1 other seat" in cli("play --players 2 --strategy random --strategy simple").stderr
    assert cli("play --seat 5").exit_code == 2
