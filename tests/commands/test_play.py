import itertools
import re
from contextlib import suppress
from pathlib import Path

import pytest

from benchmarks import liars_dice
from bluffsim.analyses.advice import like_positions
from bluffsim.analyses.advice.adviser import Adviser
from bluffsim.analyses.advice.coach import Coach
from bluffsim.api.play import play
from bluffsim.sim.engine.match import Match
from bluffsim.sim.games.cheat.cards import Cards
from bluffsim.sim.interactive.narration import Line, narrate
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.loading.loader import load, opponents

EVERY_DONUT_RULE = "alternating+judge+open-season+animal-activity+donut-round"
ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def few_games_for_a_hint(monkeypatch):
    monkeypatch.setattr(like_positions, "MAX_DECISIONS", 2000)
    monkeypatch.setattr(like_positions, "MAX_DECISIONS_IN_PYTHON", 1)


def played(variant, seed, seat="2", adviser="simple", asks_first=(), players=3, strategy="simple"):
    """A whole game, by somebody who reads the screen and takes each choice offered in rotation."""
    screen, turn, commands = [], itertools.count(), itertools.cycle([*asks_first, None])

    def read(prompt):
        screen.append(prompt)
        if command := next(commands):
            return command
        if offered := re.search(r"\[(.*)\]", prompt, re.DOTALL):
            choices = re.split("/| to ", offered[1])
        else:
            hand = [line for line in screen if "your hand:" in line][-1].partition(":")[2].split()
            choices = [hand[0], " ".join(hand[: int(re.search(r"Lay (?:1 to (\d+))?", prompt)[1] or 1)])]
            choices += ["pass"] * ("or pass" in prompt)
        return choices[next(turn) % len(choices)]

    table = {"settings": {}, "players": players, "strategy": [strategy], "seat": seat, "adviser": adviser}
    play(read, screen.append, variant=variant, seed=seed, **table)
    return "\n".join(screen)


@pytest.mark.parametrize(
    "variant", ["multi-card+miscount+passing+up-down+jokers:max_turns=60", "classic:max_turns=30", EVERY_DONUT_RULE]
)
def test_every_choice_offered_is_legal(variant):
    for seed in range(6):
        screen = played(variant, seed)
        assert re.search(r"(wins?|has won) after", screen)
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


def test_a_turns_heading_comes_before_its_prompt():
    screen = played("classic:max_turns=30", 1)
    my_turns = [turn for turn in screen.split("\nTurn ") if "Lay one card" in turn]
    assert len(my_turns) == 10
    assert all("You claim" in turn and not re.search(r"Seat \d (claims|leads)", turn) for turn in my_turns)


def test_help_lists_what_can_be_typed():
    screen = typing(["help"], "multi-card")
    assert all(f" {word} " in screen.partition("chooses cards")[2] for word in ("back", "skip", "hint", "quit"))
    assert "higher, lower, same says how" in typing(["?"], "number-bluff")


def test_back_takes_back_cards_until_they_are_claimed():
    screen = typing(["back", "5 5", "back", "5", "k", "BACK", "5 as q", "back"], "multi-card+miscount:decks=3")
    assert screen.count("Lay 1 to") == 4 and screen.count("nothing to take back") == 2
    assert re.findall(r"You lead, (.*?):", screen) == ["claiming one queen, and lay 5"]


@pytest.mark.parametrize(
    ("variant", "adviser", "strategy"),
    [
        ("multi-card:max_turns=8", "regular", "simple"),
        (EVERY_DONUT_RULE, "simple", "simple"),
        (str(ROOT / "examples/games/liars_dice.py"), "random", "random"),
    ],
)
def test_asking_changes_nothing(variant, adviser, strategy):
    def game(*asks_first):
        screen = played(variant, 2, adviser=adviser, asks_first=asks_first, strategy=strategy)
        return screen, re.findall(r"(?:Seat \d|You) \w+[^>]*?\.$", screen, re.M)

    (_, plain), (screen, with_hints) = game(), game("hint")
    assert re.search("How often|There is no hint", screen) and len(plain) > 8
    assert [line for line in with_hints if line in plain] == plain


def hint_with(change):
    """The unrounded figures of seat 2's first hint, which is about a call, after a change to the game."""
    rules = ruleset("classic")
    narration = narrate(Match(rules, opponents(["simple"], rules, 1)), 1, 0, 1)
    coach = Coach(narration, Adviser(rules, load("learned", rules)), print, print)
    for step in narration.steps():
        if not isinstance(step, Line):
            coach.note(step)
            return (hint := coach.hint()).options, hint.lie_rate
        if "leads, claiming" in step.text:  # the question is yet to be made
            change(narration.rollout.block)


def test_hidden_cards_cannot_change_a_hint():
    def exchange(first, second):
        def change(t):
            t.hand[first, 0], t.hand[second, 0] = t.hand[second, 0], t.hand[first, 0]

        return change

    def lay_another_card(t):
        t.laid[0] = Cards(t.hand[0, 0]).without(Cards(t.laid[0]).ranks).lowest.bits

    hint = hint_with(lambda t: None)
    assert hint[1].positions
    assert hint_with(exchange(2, 3)) == hint == hint_with(lay_another_card)
    assert hint_with(exchange(1, 2)) != hint  # my own cards do


def test_the_review_shows_the_three_largest_differences():
    review = " ".join(played("classic:max_turns=30", 1, adviser="simple:doubt=0.2").partition("cut off unf")[2].split())
    assert "differed most from simple:doubt=0.2" in review and review.count("Your choice:") == 3
    assert review.count("does that: 0%. Its usual choice: lay") == 3


def test_choices_that_agree_with_the_adviser_are_not_reviewed():
    screen = typing(["5 as 5", "no", "yes"], "classic:decks=3,max_turns=3", adviser="simple:doubt=0.25")
    assert "Of your 3 choices" in screen and screen.count("Your choice:") == 1
    assert "Your choice: call. How often simple:doubt=0.25 does that: 25%. Its usual choice: let it go" in screen


def test_a_learned_player_gives_hints_in_a_game_file():
    player = str(ROOT / "tests/game_files/liars_dice_player.json")
    screen = played(str(liars_dice.GAME), 1, "1", player, ["hint"], 2, "random")
    assert re.search(r"would:\s+choose \d+: \d", screen) and re.search(r"your \d+ choice", screen)


def test_hints_at_a_rule_files_choice(tmp_path):
    (rule := tmp_path / "bet.py").write_text(
        "def after_turn(table):\n    table.ask(2, 'bet', [False, True], stake=3)\n"
    )
    (bot := tmp_path / "bettor.py").write_text(
        "def bet(view):\n    return view.stake == 3 and len(view.hand) > 1 and view.luck < 0.999999\n"
    )
    variant = f"classic+{rule}"
    table = {"settings": {"max_turns": 1}, "seat": "2"}
    assert "no player knows how" in typing(["no", "hint"], variant, **table)
    screen = typing(["no", "hint", "no"], variant, adviser=str(bot), **table)
    assert "choose yes: 100%" in screen and "Bet? (stake: 3) Your choice: choose no." in screen
