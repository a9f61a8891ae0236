"""Goals as typed, and how often they are misjudged."""

from collections import Counter
from math import inf

import numpy as np
import pytest

from bluffsim import InputError
from bluffsim.analyses.balance.case import Case
from bluffsim.analyses.balance.measures import MEASURES
from bluffsim.analyses.rule_search.goal_parser import ALIASES, GoalParser
from bluffsim.analyses.rule_search.goals import Multiplicity
from bluffsim.sim.engine.jobs.tally import Tally
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.loading.loader import load

PLAYERS = ["Ann", "Zoë", "Tom and Jo", "simple:doubt=0.2,truth=1"]
WORDS = GoalParser("Cheat", [name for name in MEASURES if name != "idle_minutes"], PLAYERS, 0.05)


def asked(want):
    return [goal for goal in WORDS.parse(want) if not goal.implied]


@pytest.mark.parametrize(
    ("clean", "spellings"),
    [
        ("fair", ["Fair", " fair ", "fair=true", "verdict=fair", "'fair'", {"fair": True}]),
        (
            "minutes=5..15",
            ["minutes = 5-15", "MINUTES=5–15 min", "minutes 5 to 15", "5<=minutes<=15", "minutes: 5...15"],
        ),
        (
            "minutes=5..15",
            ["minutes between 5 and 15", "15 ≥ minutes ≥ 5", "minutes=300s..0.25h", {"minutes": (5, 15)}],
        ),
        (
            "minutes<10",
            [
                "under 10 minutes",
                "Less than 10 min",
                "<600s",
                "game length under 10 minutes",
                "games shorter than 10 minutes",
            ],
        ),
        ("minutes<=30", ["at most half an hour", "30 minutes or less", "a game lasts no longer than 0.5 hours"]),
        ("minutes>60", ["over an hour", "longer than 60 minutes"]),
        ("minutes=5..15", ["5-15 minutes", "between 5 and 15 minutes", "games of 5 to 15 minutes"]),
        ("turns<30", ["fewer than 30 turns"]),
        ("unfinished<5%", ["under 5% unfinished", "less than 5 percent of games unfinished"]),
        ("wait<=3", ["wait 3 minutes or less", "at most 3 minutes wait"]),
        ("wait<3", ["wait < 3", "wait<3m", "wait < 180 s", "3>wait", "wait under 3 minutes", {"wait": "<3"}]),
        ("wait<=3", ["wait=<3", "wait≤3", "wait at most 3", "wait=..3", {"wait": (None, 3)}]),
        ("Ann>=20%", ["ann>=20", "Ann at least 20 percent", "Ann's chance>=20%", "Ann.win_rate=>20 %", "Ann=20.."]),
        ("Ann=20%..30%", ["Ann=20..30", "Ann=20-30%", "Ann 20% to 30%", "Ann = 20 percent to 30 percent"]),
        ("Zoë>0.5%", ["Zoe\u0308>.5%"]),
        ("Tom and Jo<50%", ["tom and jo < 50"]),
        ("simple:doubt=0.2,truth=1>30%", ["simple:doubt=0.2,truth=1 > 30"]),
        ("calling=-5..5", ["calling=−5 to 5 points", "calling=-5-5"]),
        ("no_turn=0%", ["no turn=0", "no-turn == 0%"]),
        ("minutes_p90<20", ["minutes p90 < 20"]),
        ("5<turns<=1500", ["5 < turns <= 1.5k turns"]),
    ],
)
def test_every_spelling_is_the_clean_goal(clean, spellings):
    (goal,) = asked(clean)
    assert goal.text == clean
    assert [asked(spelling) for spelling in spellings] == [[goal]] * len(spellings)


def test_goals_hold_their_measures_units():
    fair, wait, ann, skill = asked("fair, wait<90s; Ann=20..30 and skill>10")
    assert (fair.measure, fair.high, wait.measure, wait.high) == ("seat_lead", 0.05, "wait_minutes", 1.5)
    assert (ann.player, ann.low, ann.high, skill.low, skill.high) == ("Ann", 0.2, 0.3, 0.1, inf)
    assert ann.holds(0.2) and not skill.holds(0.1) and not wait.holds(1.5)
    assert [goal.player for goal in asked("everyone>10")] == PLAYERS
    for both in ("fair and under 10 minutes", "fair, <10 min", "fair and 0-10 minutes"):
        assert [goal.measure for goal in asked(both)] == ["seat_lead", "minutes_median"]
    assert set(ALIASES.values()) <= set(MEASURES)


@pytest.mark.parametrize(
    ("want", "message"),
    [
        ("under 10", "does not say what it limits"),
        ("10 minutes", "exact figure"),
        ("minuts<3", "Did you mean 'minutes'"),
        ("Anne>20", "Did you mean 'Ann'"),
        ("skill", "needs a limit.*in quotes"),
        ("wait<", "needs a limit"),
        ("wait<soon", "a limit cannot be 'soon'"),
        ("wait<3%", "a number of minutes"),
        ("wait<2,5", "decimal comma"),
        ("wait<<3", "needs a form"),
        ("Ann>=0.2", "Write 20% or 0.2%"),
        ("lead<0.05", "Write 5 points or 0.05 points"),
        ("minutes=10", "exact figure"),
        ("minutes=15..5", "from a lower value"),
        ("5<minutes>15", "two limits on one side"),
        ("Ann>100", "never be met"),
        ("lead>=100", "never be met"),
        ("unfinished<0", "never be met"),
        ("idle<3", "these rules of Cheat do not have"),
        (["minutes<5", "minutes=10..20"], "contradict"),
        ([], "A goal is a short text"),
        ([3], "A goal is a short text"),
        ([f"wait<{n}" for n in range(1, 32)], "at most 30 goals"),
    ],
)
def test_a_wrong_goal_is_named(want, message):
    with pytest.raises(InputError, match=message):
        WORDS.parse(want)


@pytest.mark.parametrize(("want", "most"), [("fair", 0.01), ("unfinished<20", 0.2), ("unfinished<90", 0.5)])
def test_stalling_is_always_limited(want, most):
    assert min(goal.high for goal in WORDS.parse(want) if goal.measure == "unfinished") == most


@pytest.mark.parametrize(
    ("want", "chances", "lengths"),  # the truth stands on the limit; chances are of each seat, and of no winner
    [
        ("fair", [0.525, 0.475, 0], [1, 0]),
        ("unfinished<=0.3%", [0.5, 0.497, 0.003], [1, 0]),
        ("turns<=10", [0.5, 0.5, 0], [0.5, 0.5]),
        ("turns_mean<=10.3", [0.5, 0.5, 0], [0.7, 0.3]),
    ],
)
def test_a_goal_on_its_limit_is_seldom_settled(want, chances, lengths):
    """Among 25 tests, each side errs once in 1,000. Plain 95% intervals would err 15 times a side in these 600."""
    (goal,), rules, dice, games = asked(want), ruleset("number-bluff", players=2), np.random.default_rng(1), 3000
    bot, found = load("regular", rules), Counter()
    for _ in range(600):
        *wins, unfinished = dice.multinomial(games, chances).tolist()
        turns = Counter(dict(zip((10, 11), dice.multinomial(games, lengths).tolist(), strict=True)))
        tally = Tally({"games": [games, unfinished], "seat wins": wins}, {"turns": turns})
        found[
            goal.evaluate(Case(rules, [bot], 1, 20, tallies={"seats": tally}), Multiplicity(25, 25), last=False).status
        ] += 1
    assert found["met"] <= 3 and found["missed"] <= 3


@pytest.mark.parametrize("name", ["Game", "A", "Last"])
def test_a_players_name_is_not_taken_for_words_about_length(name):
    words = GoalParser("Cheat", list(MEASURES), [name, "Bob"], 0.05)
    assert [words.parse(want)[0].player for want in (f"{name}>=20%", f"{name} 20..30")] == [name, name]
