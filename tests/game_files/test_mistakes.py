"""A mistake in a game file stops the run with the file, the line and the game to replay."""

import pytest

import bluffsim
from bluffsim import InputError, RunError

# Each goes wrong in its last line, and only in some games.
START = """
def game(table):
    roll = table.dice.below(20)
    table.ask(1, "bid", [1, 2], roll=roll)
    if roll:
        return 1
"""
MISTAKES = {
    'return table.ask(1, "bid", range(roll), roll=roll)': "asks 'bid' with no options",
    'return table.ask(5, "bid", [1, 2], roll=roll)': "seat 5",
    'return table.ask(0, "bid", [1, 2], roll=roll)': "seat 0",
    'return table.ask(1, "bid", [1, 2], roll=[roll])': "A fact keeps one type",
    'return table.ask(1, "bid", [1, 2], other=roll)': "with other, but before it was with roll",
    'return table.ask(1, "bid", ["high", "low"], roll=roll)': "use an IntEnum",
    'return table.ask(1, "bid", range(10_001), roll=roll)': "the most is 10,000",
    'table.measure("luck", float("nan"))': "measures 'luck' as nan",
    "return None": "returned None, which names no winner",
    "return []": "names no winner",
    "return [2, 2]": "names a winner twice",
    "return 7": "seat 7",
    "return {1: 1, 2: 2}": "every seat needs a place",
    "return 1 // roll": "ZeroDivisionError",
}
COMPILED = [line for line in MISTAKES if "range(roll)" in line or "[roll]" in line or "None" in line]


@pytest.mark.parametrize(("line", "compile"), [*((line, False) for line in MISTAKES), *((x, True) for x in COMPILED)])
def test_a_mistake_names_the_file_the_line_and_the_game(write, line, compile):
    name = write(f"{START}    {line}\n")
    with pytest.raises(RunError) as caught:
        bluffsim.run(name, games=200, seed=3, compile=compile)
    message = str(caught.value)
    assert MISTAKES[line] in message and f"my_game.py, line 6:\n    {line}" in message
    number = int(message.rpartition("--game ")[2])
    with pytest.raises(RunError, match=f"seed 3, game {number},"):
        bluffsim.replay(variant=name, seed=3, game=number, compile=compile)


@pytest.mark.parametrize("compile", [False, True])
@pytest.mark.parametrize("turn", ["pass", "table.start_turn(1)"])
def test_a_game_that_goes_on_asking_is_unfinished(write, compile, turn):
    name = write(f"""
        def game(table):
            {turn}
            if table.dice.chance(0.5):
                return 2
            while True:
                table.ask(1, "again", [False, True])
    """)
    result = bluffsim.run(name, settings={"max_turns": 5}, games=60, seed=1, compile=compile).to_dict()
    assert 15 < result["unfinished"] == 60 - result["seats"][1]["wins"] < 45


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("from bluffsim.game import Table\ndef play(table): return 1", r"needs a function `def game\(table\)`"),
        ("PLAYERS = 'two'\ndef game(table): return 1", "PLAYERS cannot be 'two'"),
        ("PLAYERS = range(1, 4)\ndef game(table): return 1", "from 2 to 10"),
        ("def game(table, players=3): return 1", "read it from table.players"),
        ("def game(table, dice): return 1", "needs a number, True or False as the default of 'dice'"),
        ("def game(table): return table.ask(1, 'open crate', [1])", "such as 'open_crate'"),
    ],
)
def test_a_file_that_cannot_be_a_game_is_refused(write, text, message):
    with pytest.raises(InputError, match=message):
        bluffsim.run(write(text), games=1)


def test_a_table_size_that_the_file_does_not_allow_is_refused(write):
    with pytest.raises(InputError, match="is for 3 or 5 players, not 4"):
        bluffsim.run(write("PLAYERS = [3, 5]\ndef game(table): return 1"), players=4)


@pytest.mark.parametrize("variant", ["classic+my_game.py", "my_game.py+classic"])
def test_a_game_file_is_joined_to_nothing(write, variant):
    write("def game(table): return 1")
    with pytest.raises(InputError, match="a game file is a whole game"):
        bluffsim.run(variant)


@pytest.mark.parametrize("compile", [False, True])
def test_a_strategy_must_return_one_of_the_options(write, compile):
    write("def game(table): return table.ask(1, 'pick', [1, 2], high=3)")
    write("def pick(view): return view.high", "bot.py")
    with pytest.raises(RunError, match=r"pick\(\) returned 3, which is not one of view.options"):
        bluffsim.run("my_game.py", strategy="bot.py", games=5, compile=compile)


def test_messages_speak_of_the_game_file_and_not_of_rules_or_other_games(write):
    name = write('def game(table, top=2): return table.ask(1, "bid", range(1, top + 1))')
    options = {"games": 10, "seed": 1, "compile": False}
    with pytest.raises(InputError, match=r"Did you mean 'top'\? To add one, give the game's function an argument"):
        bluffsim.run(f"{name}:topp=3", **options)
    with pytest.raises(InputError, match=r"makes no decision of .*\. Define one of: bid.*Or name the variant"):
        bluffsim.run(name, strategy=write("def claim(view): return 1", "bot.py"), **options)
    bluffsim.run(name, out="saved.json", **options)
    write('def game(table, top=2): return 3 - table.ask(1, "bid", range(1, top + 1))')
    with pytest.raises(InputError, match=r"cannot be resumed: the game's code is not what 'my_game\.py' had then"):
        bluffsim.run(name, out="saved.json", resume=True, **options)


def test_a_fact_with_the_name_of_an_argument_fails_even_in_a_rare_decision(write):
    name = write('def game(table): return 1 if table.dice.below(500) else table.ask(1, "bid", [1, 2], seat=2)')
    with pytest.raises(RunError, match="multiple values for argument 'seat'"):
        bluffsim.run(name, games=5000, seed=1)


def test_a_flag_for_a_seat_is_not_blamed_on_the_compiler(write, capsys, monkeypatch):
    monkeypatch.setattr("bluffsim.sim.engine.jobs.verification._SECONDS", 600)
    with pytest.raises(RunError, match="names the seat True"):
        bluffsim.run(write('def game(table): return table.ask(table.players > 1, "bid", [1, 2])'), games=50, seed=1)
    assert "fault in bluffsim" not in capsys.readouterr().err
