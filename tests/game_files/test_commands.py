"""A designer's ways into a game file: `new`, the listings, TOML files, modules, `play` and rows of decisions."""

import importlib.util
import json
from pathlib import Path

import pandas as pd
import pytest

import bluffsim
from bluffsim.sim.games.scripted import engine

BETTING = """
    from enum import IntEnum

    class Move(IntEnum):
        FOLD = 0
        ALL_IN = 1

    def game(table, stakes=2):
        bet = table.ask(1, "raise", range(1, stakes + 1), hand=[3, 4], won=0.5)
        move = table.ask(2, "reply", list(Move), bet=bet, hand=True)
        return [1, 3] if move == Move.FOLD else 2
"""


def test_a_new_game_and_a_new_strategy_for_it_compile(cli):
    assert "bluffsim play --variant my_game.py" in cli("new my_game.py --game").stdout
    line = cli("new bot.py --variant my_game.py").stdout.splitlines()[-1].removeprefix("  bluffsim ")
    text = Path("bot.py").read_text(encoding="utf-8")
    assert "def claim(" in text and "view.roll: a whole number, such as 1 to 6" in text and "1 (call)" in text
    result = json.loads(cli(f"{line} --games 400 --require-compile --format json --out saved.json").stdout)
    assert result["unfinished"] == 0 and all(seat["wins"] > 50 for seat in result["seats"])
    Path("my_game.py").unlink()
    assert "Tall Tales for 4 players" in cli("show saved.json").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("new.py --game --rule", "neither --rule nor --variant"),
        ("new.py --game --variant classic", "neither --rule nor --variant"),
        ("new.py --rule --variant my_game.py", "a setting instead"),
        ("new.py --variant my_game.py", "nothing to do"),
        ("my_game.py --game", "already exists"),
        ("new.txt --game", "must end in .py"),
    ],
)
def test_new_writes_nothing_when_it_refuses(write, cli, arguments, message):
    write("def game(table): return 1")
    done = cli(f"new {arguments}")
    assert done.exit_code == 2 and message in done.stderr
    assert [file.read_text() for file in Path().glob("*.*")] == ["def game(table): return 1"]


def test_a_decision_with_a_reserved_name_has_a_function(write, cli):
    cli(f"new bot.py --variant {write(BETTING)}")
    write(Path("bot.py").read_text().replace("int(view.luck * len(view.options))", "-1"), "bot.py")

    def raise_(view):
        return 2

    for strategy in ("bot.py", raise_):
        rows = bluffsim.run("my_game.py", strategy=strategy, games=20, decisions=20, compile=False).decisions
        assert set(rows.query("decision == 'raise'")["chose"]) == {"2"}


def test_the_listings_describe_a_game_file(write, cli):
    listed = cli(f"variants --variant {write(BETTING)}").stdout
    assert "stakes" in listed and "raise, reply" in listed and "Cheat" not in listed
    assert "my_game,stakes,2" in cli("variants --variant my_game.py --format csv").stdout
    assert "The default is random." in cli("strategies --variant my_game.py").stdout


def test_a_toml_file_a_module_and_a_function_play_the_files_games(write):
    Path("games").mkdir()
    path = write(BETTING, "games/betting.py")
    write('base = "betting.py"\nstakes = 3\n[players.3]\nstakes = 5', "games/high.toml")
    spec = importlib.util.spec_from_file_location("betting", path)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))

    def bets(variant, **arguments):
        rows = bluffsim.run(variant, games=40, seed=1, decisions=40, compile=False, **arguments).decisions
        return rows["fact_bet"].dropna().tolist()

    assert bets(module) == bets(module.game) == bets(path) != bets("games/high.toml") == bets(f"{path}:stakes=3")
    assert max(bets("games/high.toml", players=3)) == 5


def test_a_row_for_each_decision_has_its_facts_and_its_outcome(write, cli):
    write("def reply(view): return view.bet - 1", "bot.py")
    options = "--strategy bot.py --strategy random --games 40 --seed 1 --no-compile --decision-games 30"
    assert cli(f"run --variant {write(BETTING)} {options} --rows games.csv --decisions all.parquet").exit_code == 0
    rows, games = pd.read_parquet("all.parquet"), pd.read_csv("games.csv")[:30]
    assert list(rows)[5:10] == ["decision", "fact_hand", "fact_won", "fact_bet", "options"]
    first, second = (rows[rows["seat"] == seat].reset_index() for seat in (1, 2))
    assert set(first["fact_hand"]) == {"3, 4"} and set(second["options"]) == {"fold, all in"}
    assert second["fact_bet"].tolist() == first["chose_number"].tolist() and first["fact_bet"].isna().all()
    assert second["strategy"].tolist() == games["seat_2"].tolist()
    assert second["won"].tolist() == (second["chose"] == "all in").tolist() == (~first["won"]).tolist()
    assert set(second["place"]) == {1, 3}
    mine = second[second["strategy"] == "bot.py"]
    assert len(mine) and (mine["chose_number"] == mine["fact_bet"] - 1).all()


def test_a_person_is_shown_the_facts_of_every_choice_and_nothing_is_compiled(write, cli, monkeypatch):
    write("""
        def game(table):
            for options in ([1, 2], [1, 2], [2]):
                table.ask(2, "pick", table.shuffled(options))
                winner = table.ask(1, "pick_too", options, coins=7, rich=False)
            return winner
    """)
    write("def pick(view): return view.options[0]", "bot.py")
    for name in ("game_entry", "strategy_entry", "pilot_signatures"):
        monkeypatch.setattr(engine, name, lambda *arguments: pytest.fail("The game needs no compiling."))
    said = cli("play --variant my_game.py --strategy bot.py", input="1\n2\n").stdout
    assert said.count("coins: 7; rich: no") == 3 and said.count("You choose") == 1 and "Seat 2 wins" in said
