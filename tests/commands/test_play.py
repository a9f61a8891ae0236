import itertools
import re
from contextlib import suppress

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
    for words in (
        "no passing",
        "'zebra' is not a card",
        "don't hold joker",
        "Lay one card, by rank",
        "'1' will not do",
    ):
        assert words in game.stdout
    assert f"You lead, claiming one king, and lay {hand[0]}" in game.stdout
    assert "Type one of: yes, no." in game.stdout


def typing(lines, variant, seed=1, **more):
    """The screen, until the lines run out."""
    screen, lines = [], iter(lines)

    def read(prompt):
        screen.append(prompt)
        return next(lines)

    with suppress(StopIteration):
        table = {"settings": {}, "players": 3, "strategy": ["simple"], "seat": "1"} | more
        play(read, screen.append, variant=variant, seed=seed, **table)
    return " ".join(" ".join(screen).split())


@pytest.mark.parametrize(
    ("typed", "told"),
    [
        ("5 5 as k", "claiming two kings, and lay 5 5"),
        ("5, 5 AS Kings", "claiming two kings, and lay 5 5"),
        ("5 5 as 2", "claiming two 2s"),
        ("5 5 as sixes", "claiming two 6s"),
        ("5 5 as 3 10s", "claiming three 10s"),
        ("5 5 as an ace", "claiming one ace"),
        ("5 5 as k k k", "claiming three kings"),
        ("5 5 as 5 5", "claiming two 5s"),
        ("5 5 as 3 3", "may be 2 3s or 3 3s"),
        ("5 5 as four kings", "the count must be 1, 2 or 3"),
        ("5 5 as joker", "You cannot claim 'joker'"),
        ("5 5 as k q", "'k q' is not a claim"),
        ("5 5 as", "give the rank"),
    ],
)
def test_a_whole_play_on_one_line(typed, told):
    assert told in typing([typed], "multi-card+miscount:decks=3")


def test_skip_lasts_until_my_next_turn():
    def calls(*lines, **more):
        return typing(lines, "classic:decks=3", **{"players": 4} | more).count("Call it?")

    assert calls("5 as k", "no") == 2
    assert calls("5 as k", "skip") == 1
    assert calls("5 as k", "skip", "5") == 2


def test_a_winning_play_is_put_to_one_who_skips():
    screen = typing(["skip"], "classic:deal=5/1/5", seat="3", strategy=["simple:doubt=0,doubt_last=0"])
    assert screen.count("Call it?") == 2


@pytest.mark.parametrize(
    ("variant", "seat", "short", "long"),
    [
        ("donut-round:lives=1", "1", "7", ["no", "7"]),
        ("donut-round:lives=1", "1", "n, 7", ["no", "7"]),
        ("donut-round:lives=1", "1", "nothing", ["yes", "nothing"]),
        ("donut-round:lives=1", "1", "yes donut", ["yes", "donut"]),
        ("number-bluff", "1", "5 as 7", ["7"]),
        ("animal-bluff", "1", "sheep as owl", ["owl"]),
        ("open-season", "3", "hi", ["yes", "higher"]),
    ],
)
def test_one_line_does_for_two_in_dog_hat_donut(variant, seat, short, long):
    one, two = (re.findall(r"You [^?>]*?\.", typing(lines, variant, seat=seat)) for lines in ([short], long))
    assert one == two and re.search("You claim|You join in", " ".join(one))


def test_a_slip_in_one_line_commits_to_nothing():
    screen = typing(["yes 7", "9 as 7", "zebra"], "donut-round:lives=1")
    assert "You declare" not in screen and "You claim" not in screen and "You don't hold '9'" in screen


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
