"""The games in examples/games compile, and Number Bluff is the built-in game."""

from pathlib import Path

import pytest

import bluffsim

EXAMPLES = Path(__file__).parents[2] / "examples" / "games"


@pytest.mark.parametrize("name", ["intrigue.py", "liars_dice.py"])
def test_an_example_compiles_and_tells_its_games(name):
    for players in (2, 6):
        result = bluffsim.run(EXAMPLES / name, players=players, games=2000, seed=1, require_compile=True).to_dict()
        assert result["unfinished"] == 0 and sum(seat["wins"] for seat in result["seats"]) == 2000
    told = str(bluffsim.replay(variant=EXAMPLES / name, seed=1, seat=1, compile=False))
    assert "Seat 2 " in told and "Seat 2 chooses" not in told


def figures(variant, **arguments):
    """Return each seat's win rate, and the mean length in tens of turns."""
    rows = bluffsim.run(variant, seed=1, rows=True, **arguments).rows
    return [*rows["winner"].value_counts(normalize=True).sort_index(), rows["turns"].mean() / 10]


@pytest.mark.parametrize(("players", "lives"), [(2, 1), (4, 3), (6, 5)])
def test_number_bluff_agrees_with_the_built_in_game_under_random_play(players, lives):
    """The tolerance is over four standard errors of a difference."""
    arguments = {"players": players, "settings": {"lives": lives}, "strategy": "random", "games": 100_000}
    mine = figures(EXAMPLES / "number_bluff.py", require_compile=True, **arguments)
    assert mine == pytest.approx(figures("number-bluff", **arguments), abs=0.01)


def test_number_bluff_judges_a_guess_as_the_built_in_game_does(write):
    """Random play cannot tell higher from lower. The tolerance is four standard errors of a difference."""
    write("def claim(view): return 3\ndef guess(view): return 1", "lower.py")
    bot = (
        "from bluffsim.donut import LOWER\ndef claim(view): return list(view.claims)[2]\ndef guess(view): return LOWER"
    )
    arguments = {"players": 2, "settings": {"lives": 1}, "games": 1200, "compile": False}
    mine = figures(EXAMPLES / "number_bluff.py", strategy="lower.py", **arguments)
    assert mine == pytest.approx(figures("number-bluff", strategy=write(bot, "bot.py"), **arguments), abs=0.07)
