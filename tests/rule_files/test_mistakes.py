"""A rule that goes wrong stops the run, with the file, the line and the game."""

import re

import pytest

import bluffsim
from bluffsim import InputError, RunError

LATE = "if table.turn == 3"
IN_PLAY = {
    "cards that are not there": (
        "cheat",
        f"def after_turn(table):\n    {LATE}: table.move(table.hand(1), 2, PILE)",
        r"after_turn\(\) moves .* from seat 2, where there is",
    ),
    "no legal move": (
        "cheat",
        "def allowed_ranks(table):\n    return table.allowed - table.allowed",
        "leaves the mover no legal move",
    ),
    "a dead speaker": ("donut", "def next_speaker(table):\n    return 1", "returned 1, which is a seat that is out"),
    "an exception": ("donut", f"def after_turn(table):\n    {LATE}: 1 // (table.turn - 3)", "ZeroDivisionError"),
    "more than the pile": (
        "cheat",
        "def cards_taken(table):\n    return table.hand(table.caller)",
        "not all in the pile",
    ),
    "seat 0": ("cheat", "def first_mover(table):\n    return 0", "no seat at this table"),
    "nobody's hand": ("cheat", "def after_turn(table):\n    table.hand(table.caller)", "names NOBODY"),
    "a forgotten return": (
        "cheat",
        "def next_mover(table):\n    table.left_of(1)",
        "returned None, but it must return",
    ),
    "a fact too soon": ("cheat", "def first_mover(table):\n    return table.caller", "uses table.caller"),
    "an action in an answer": ("donut", "def style(table):\n    table.lose_life(1); return NUMBER", "table.lose_life"),
    "answering oneself": ("donut", "def responder(table):\n    return table.speaker", "is the speaker"),
    "lives under 0": ("donut", "def lives_lost(table, seat):\n    return -1", "use table.gain_life"),
    "a counter too many": ("donut", "def after_turn(table):\n    table.counters[16] = 1", "no such counter"),
    "a winner who plays on": ("cheat", "def winner(table):\n    return NOBODY", "nobody has any cards"),
}


@pytest.mark.parametrize("mistake", IN_PLAY)
def test_a_mistake_in_play_is_told_alike_compiled_or_not(write, mistake):
    game, source, cause = IN_PLAY[mistake]
    variant, told = write(source, game), []
    for compile in (False, True)[: 1 + (list(IN_PLAY).index(mistake) < 8)]:
        with pytest.raises(RunError, match=cause) as raised:
            bluffsim.run(variant, strategy="simple", games=50, seed=4, compile=compile, progress=False)
        told.append(str(raised.value))
        assert re.search(r"rule\.py, line 3\b", told[-1]) and re.search(r"--seed 4 --game \d+", told[-1])


def test_the_game_that_it_names_goes_wrong_again(write, cli):
    variant = write("def after_turn(table):\n    if table.turn == 150: raise ValueError('too long')")
    failed = cli(f"run --variant {variant} --strategy simple --strategy regular --games 5000 --seed 2")
    assert failed.exit_code == 1 and "too long" in failed.stderr
    again = cli(f"replay --variant {variant} {failed.stderr.rpartition('and: ')[2]}")
    assert again.exit_code == 1 and "too long" in again.stderr and "Turn 149" in again.stdout


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("def card_taken(table): return table.pile", r"(?s)Did you mean 'cards_taken'.*rule\.py, line 2"),
        ("def next_speaker(table): return 1", "It is one of Dog Hat Donut"),
        ("def play(view): return PASS", "a strategy goes with --strategy"),
        ("def first_mover(table): return max(table.seats, key=lambda seat: table.hnad(seat))", "Did you mean 'hand'"),
        ("LIMIT = 3", "has no step"),
        ("def winner(table, passing=1): return 1", "'passing' is one that Cheat has"),
        ("def winner(table, n=1): return 1\ndef taker(table, n=2): return 1", "two defaults"),
        ("def winner(table, n): return 1", "default"),
        ("def winner(table:\n  return 1", "line 2"),
    ],
)
def test_a_file_that_cannot_be_a_rule_is_refused(write, source, cause):
    with pytest.raises(InputError, match=cause):
        bluffsim.run(write(source), games=1, require_compile=True)


@pytest.mark.parametrize(
    ("variant", "cause"),
    [
        ("multi-card+soft_call.py+rule.py", r"(?s)both replace cards_taken.*soft_call\.py, line \d.*rule\.py, line 2"),
        ("number-bluff+soft_call.py", "is for Cheat, but this variant is Dog Hat Donut"),
        ("multi-card+soft_cal.py", "soft_cal.py"),
        ("multi-card+soft_call", "Did you mean 'soft_call.py'"),
        ("eight_turns.py:turn=3", "Did you mean 'turns'"),
        ("eight_turns.py:turns=2.5", "turns"),
        ("multi-card:swap_hands=true", "write a rule file"),
    ],
)
def test_a_variant_that_cannot_be_is_refused(write, variant, cause):
    write("def cards_taken(table): return table.laid")
    with pytest.raises(InputError, match=cause):
        bluffsim.run(variant, games=1)


def test_two_rules_of_one_name_are_refused(write, tmp_path):
    (tmp_path / "other").mkdir()
    write("def first_mover(table): return 2", name="other/soft_call.py")
    with pytest.raises(InputError, match="Two different rules are named"):
        bluffsim.run("multi-card+soft_call.py+other/soft_call.py", games=1)
