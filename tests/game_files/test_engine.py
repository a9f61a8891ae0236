"""A game file plays the same games compiled and as plain Python, and each seat knows only its facts."""

from pathlib import Path

import numpy as np
import pytest

import bluffsim
from bluffsim.sim.engine.jobs.preparation import prepare
from bluffsim.sim.engine.match import Match
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.loading.loader import line_up

SMUGGLERS = str(Path(__file__).parents[1] / "reference" / "games" / "smugglers.py")
BOT = """
    def declare(view, nerve=0.3):
        view.memory[0] += 1
        return max(view.options) if view.luck < nerve * view.memory[0] else view.worth

    def inspect(view):
        return view.said == 4 and view.dice.chance(0.8)
"""


def rows_of(variant, strategies=None, compile=True, games=150, **settings):
    rules = ruleset(variant, settings, compile=compile)
    match = Match(rules, line_up(strategies, rules, compile=compile))
    prepare([match], require_compile=True)
    return match.play(7, range(games))


def as_lists(rows):
    columns = (rows.winner, rows.turns, rows.places, *rows.counts.values(), *rows.measures.values())
    return [column.tolist() for column in columns]


def test_compiled_and_plain_python_play_the_same_games(write):
    strategies = [write(BOT, "bot.py"), "random", "bot.py:nerve=0.1", "random"]
    compiled, plain = (rows_of(SMUGGLERS, strategies, compile) for compile in (True, False))
    assert as_lists(compiled) == as_lists(plain) != as_lists(rows_of(SMUGGLERS))


def test_a_strategy_in_plain_python_plays_a_compiled_game(write):
    write(BOT, "bot.py")
    write(BOT.replace("view.memory[0] += 1", "view.memory[0] += 1 + 0 * hash('a')"), "slow.py")
    fast, slow = (bluffsim.run(SMUGGLERS, strategy=name, games=100, seed=2) for name in ("bot.py", "slow.py"))
    assert fast.to_dict()["seats"] == slow.to_dict()["seats"]


@pytest.mark.parametrize("compile", [False, True])
def test_every_kind_of_outcome_gives_places(write, compile):
    name = write("""
        from bluffsim.game import DRAW

        def game(table, kind=0):
            if kind == 0:
                return 3
            if kind == 1:
                return [4, 2]
            return DRAW if kind == 2 else {1: 30, 2: 10, 3: 30, 4: 20}
    """)
    places = [rows_of(name, compile=compile, games=1, kind=kind).places[:, 0].tolist() for kind in range(4)]
    assert places == [[2, 2, 1, 2], [3, 1, 3, 1], [0, 0, 0, 0], [3, 1, 3, 2]]


def test_one_seats_choices_do_not_move_the_deal(write):
    name = write("""
        def game(table):
            for _ in range(table.ask(1, "repeat", [1, 2, 3])):
                table.ask(2, "wait", [0, 1])
            return 1 + table.dice.below(table.players)
    """)
    write("def repeat(view): return 3 if view.dice.chance(0.9) else 1", "bot.py")
    first, second = (rows_of(name, strategy, compile=False) for strategy in ("random", "bot.py"))
    assert np.array_equal(first.winner, second.winner) and not np.array_equal(first.turns, second.turns)


def test_names_that_are_worked_out_are_found_by_playing(write):
    name = write("""
        def choose(table, seat, what):
            return table.ask(seat, what, [1, 2])

        def game(table):
            table.measure(f"rolled {table.dice.below(2)}", 1)
            return choose(table, choose(table, 1, "first"), "second")
    """)
    rules = ruleset(name).rules
    assert (rules.choices, sorted(rules.measures)) == (("first", "second"), ["rolled 0", "rolled 1"])
    write("def second(view): return 2", "bot.py")
    assert set(rows_of(name, "bot.py", compile=False).winner) == {1}


def test_names_that_helpers_pass_on_are_found_though_play_never_comes_to_them(write):
    name = write("""
        def choose(table, seat, name):
            return table.ask(seat, name, [1, 2])

        def noted(table, label, what):
            table.measure(label, 1)
            return choose(table, 2, name=what)

        def game(table, stealing=False):
            return noted(table, "thefts", what="steal") if stealing else choose(table, 1, "stay")
    """)
    rules = ruleset(name).rules
    assert (rules.choices, rules.measures) == (("steal", "stay"), ("thefts",))
    write("def steal(view): return 2", "bot.py")
    assert set(rows_of(f"{name}:stealing=true", "bot.py", compile=False).winner) == {1}


def test_a_strategy_compiles_for_a_decision_that_comes_late_in_a_long_game(write):
    name = write("""
        def game(table):
            for _ in range(2000):
                table.ask(1, "wait", [1, 2])
            return table.ask(1, "finish", [1, 2], best=2)
    """)
    write("def finish(view): return view.best", "bot.py")
    rules = ruleset(name)
    rollout = Match(rules, line_up("bot.py", rules)).start(7, range(20))
    assert set(rollout.finish().winner) == {1}  # unlike `Match.play`, this never turns to plain Python


def test_a_game_with_no_decisions_takes_no_turns(write):
    name = write("def game(table): return table.dice.below(2) + 1")
    assert "Turns: mean 0.0 (0.0–0.0)" in str(bluffsim.run(name, games=50, seed=1, compile=False))


def test_a_run_that_is_too_short_for_an_interval_is_saved(write):
    name = write('def game(table): return table.ask(1, "bid", [1, 2])')
    result = bluffsim.run(name, games=3, seed=1, compile=False, out="saved.json")
    assert result.to_dict()["options"] == {"value": 2, "low": None, "high": None}


def test_a_function_is_a_game():
    def highest_card(table, cards=5):
        return table.ask(table.players, "pick", range(1, 3), cards=cards)

    seats = bluffsim.run(highest_card, players=3, games=200, seed=1, compile=False).to_dict()["seats"]
    assert seats[2]["wins"] == 0 < seats[0]["wins"] == 200 - seats[1]["wins"]


def test_a_replay_tells_a_seat_only_what_it_knows(write):
    name = write("""
        def game(table):
            table.say("A secret.", 2)
            table.say("Hello.")
            table.ask(2, "peek", [7], card=99)
            return [table.ask(1, "pick", [1], card=55), 3]
    """)
    everything, first = (str(bluffsim.replay(variant=name, seed=1, seat=seat, compile=False)) for seat in (None, 1))
    assert all(text in everything for text in ("To seat 2 alone: A secret.", "card: 99", "Seat 1 and seat 3 win"))
    assert "Hello." in first and "card: 55" in first and "secret" not in first and "card: 99" not in first


def test_a_person_sees_facts_by_name_and_picks_a_label(write, cli):
    write("""
        from enum import IntEnum

        class Move(IntEnum):
            FOLD = 0
            GO_ALL_IN = 1

        def game(table):
            table.say("Begin.")
            table.ask(1, "bet", range(1, 7), coins=[3, 4])
            return 1 if table.ask(1, "move", list(Move), last=Move.FOLD) else 2
    """)
    said = cli("play --variant my_game.py --seat 1", input="9\n2\ngo\n").stdout
    assert said.count("Begin.") == 1 and "coins: 3, 4" in said and "last: fold" in said and "You win" in said
    assert "[1 to 6]" in said and "'9' will not do" in said and "[fold/go all in]" in said
