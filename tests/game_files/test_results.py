"""Run, compare, sweep, goals and tune on game files: shared wins, teams, places and the user's own measures."""

import io
import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import bluffsim
from bluffsim.analyses.rule_search.goal_parser import GoalParser
from bluffsim.analyses.stats import intervals
from bluffsim.analyses.stats.verdicts import Evidence, verdicts
from bluffsim.analyses.stats.wins import Wins
from bluffsim.sim.engine.jobs.moments import exact_moments
from bluffsim.sim.errors import InputError

GAMES = Path(__file__).parents[1] / "reference" / "games"
PLAIN = {"seed": 1, "compile": False, "progress": False}
ODD_NAME = '=pot, "$a$" <b>'

RACE = f"""
    from bluffsim.game import DRAW

    PLAYERS = range(3, 6)

    def game(table, head=1):
        score = dict()
        for seat in table.seats:
            score[seat] = table.dice.below(6) + table.ask(seat, "push", [0, 1]) + (head if seat == 1 else 0)
            table.measure("turns", score[seat], seat)
        table.measure({ODD_NAME!r}, score[2] * 0.25 - 2)
        table.ask(1, "wave", [0, 1, 2, 3, 4, 5, 6])
        return DRAW if table.dice.chance(0.1) else {{seat: 20 - score[seat] for seat in table.seats}}
"""
PARTNERS = """
    PLAYERS = [4]

    def game(table, edge=0.6, hidden=False):
        table.ask(1, "push", [0, 1])
        seats = table.shuffled(table.seats) if hidden else [1, 3, 2, 4]
        return seats[:2] if table.dice.chance(edge) else seats[2:]
"""
PUSHER = """
    def push(view, nerve: float = 0.5):
        return 1 if view.luck < nerve else 0
"""


@pytest.fixture
def race(write):
    write(PUSHER, "pusher.py")
    return write(RACE, "race.py")


def words(result):
    return " ".join(str(result).split())


# From a separate implementation's 40,000 games, with every choice made evenly.
@pytest.mark.parametrize(
    ("variant", "seats", "mean", "deviation"),
    [
        ("liars_dice.py", [0.479475, 0.520525], 3.371, 1.148),
        ("liars_dice.py:dice=3", [0.252425, 0.250125, 0.2451, 0.25235], 45.641, 5.613),
        ("smugglers.py", [0.281425, 0.283175, 0.279625, 0.28205], 12.0, 0.0),
    ],
)
def test_random_play_gives_the_known_figures(variant, seats, mean, deviation, write):
    shutil.copy(GAMES / variant.partition(":")[0], ".")
    result = bluffsim.run(variant, players=len(seats), games=40_000, seed=1, require_compile=True)
    within = 4 * (2 / 40_000) ** 0.5  # four standard errors of a difference, for a standard deviation of 1
    for rate, known in zip(result.seats["win_rate"], seats, strict=True):
        assert rate == pytest.approx(known, abs=within * (known * (1 - known)) ** 0.5)
    assert result.turns["mean"] == pytest.approx(mean, abs=within * deviation)
    assert result.turns["sd"] == pytest.approx(deviation, rel=0.03)
    assert result.unfinished == result.drawn == 0
    assert result.fair_share == pytest.approx(result.seats["win_rate"].mean())


def test_a_runs_figures_are_those_of_its_rows(race):
    result = bluffsim.run(race, strategy=["pusher.py:nerve=1", "random"], games=600, rows=True, **PLAIN)
    rows, seats = result.rows, range(1, 5)
    places = rows[[f"place_{seat}" for seat in seats]].astype(float)
    scores = rows[[f"measure_turns_{seat}" for seat in seats]]
    assert places.notna().all(axis=1).equals(~rows["drawn"])
    assert (
        (places.dropna().to_numpy() == scores[~rows["drawn"]].rank(axis=1, method="min", ascending=False)).all().all()
    )
    won, mid_places = (places == 1).to_numpy(), places.rank(axis=1).to_numpy()
    last = mid_places == 4
    assert rows["winners"].tolist() == won.sum(axis=1).tolist()
    assert rows["winner"].notna().equals(rows["winners"] == 1)
    assert result.fair_share == pytest.approx(won.mean())
    assert result.seats["wins"].tolist() == won.sum(axis=0).tolist()
    assert result.seats["last"].tolist() == last.sum(axis=0).tolist()
    assert result.seats["mean_place"].tolist() == pytest.approx(np.nanmean(mid_places, axis=0))

    is_random = (rows[[f"seat_{seat}" for seat in seats]] == "random").to_numpy()
    random = result.strategies.set_index("strategy").loc["random"]
    assert (random["wins"], random["last"]) == (won[is_random].sum(), last[is_random].sum())
    assert random["mean_place"] == pytest.approx(np.nanmean(mid_places[is_random]))
    error = ((won & is_random).sum(axis=1) / 3).std() / 600**0.5
    assert random["high"] - random["low"] == pytest.approx(2 * 1.96 * error, rel=0.02)
    by_seat = result.by_seat[result.by_seat["strategy"] == "random"]
    assert by_seat["wins"].tolist() == (won & is_random).sum(axis=0).tolist()
    assert by_seat["games"].tolist() == is_random.sum(axis=0).tolist()

    turns = result.measures[result.measures["measure"] == "turns"]
    assert turns["mean"].tolist()[:5] == pytest.approx([scores.mean().mean(), *scores.mean()])
    assert turns["mean"].iloc[-1] == pytest.approx(scores.to_numpy()[is_random].mean())
    (pot,) = result.measures[result.measures["measure"] == ODD_NAME].itertuples()
    pots = rows[f"measure_{ODD_NAME}_all"]
    assert (pot.mean, pot.high - pot.mean) == pytest.approx((pots.mean(), 1.96 * pots.sem()), rel=1e-3)
    assert result.options.value == 3  # four choices of two options, and one of seven


def test_a_run_shows_only_what_the_game_has_and_keeps_names_as_text(race):
    result = bluffsim.run(race, strategy=["pusher.py", "random"], games=100, rows="rows.csv", **PLAIN)
    assert "pusher.py has no function for 'wave', and so chooses evenly" in words(result)
    assert result.to_dict()["chooses_evenly"] == {"pusher.py": ["wave"]}
    assert "how they play" not in words(result)
    assert words(result).endswith("confidence intervals.")
    assert f"measure_{ODD_NAME}_all" in pd.read_csv("rows.csv")
    assert {f"measure_{ODD_NAME}", "measure_turns", "last", "mean_place", "win_rate_by_seat", "options"} < set(
        pd.read_csv(io.StringIO(result.to_csv()))["measure"]
    )
    assert "<b>" not in result._repr_html_()


def test_a_saved_run_opens_resumes_and_replays(race):
    played = {"strategy": ["pusher.py", "random"], **PLAIN}
    whole = bluffsim.run(race, games=200, rows=True, **played)
    bluffsim.run(race, games=70, out="run.json", **played)
    bluffsim.run(race, games=200, out="run.json", resume=True, **played)
    assert bluffsim.load("run.json").to_dict() == whole.to_dict() == json.loads(Path("run.json").read_text())
    with pytest.raises(InputError, match=r"used the game file 'race\.py'"):
        bluffsim.replay("run.json")
    shared = whole.rows[whole.rows["winners"] > 1].iloc[0]
    told = bluffsim.replay(whole, strategy="pusher.py", game=int(shared["deal"]), compile=False)
    assert told.places == [shared[f"place_{seat}"] for seat in range(1, 5)]
    assert (told.winner, len(told.winners), told.warnings) == (None, shared["winners"], [])


def test_fixed_teams_are_reported_as_teams_and_dealt_ones_are_not(write):
    fixed, dealt = (bluffsim.run(f"{write(PARTNERS)}:hidden={flag}", games=800, **PLAIN) for flag in (False, True))
    assert (fixed.teams, dealt.teams) == ([[1, 3], [2, 4]], [])
    assert fixed.fair_share == dealt.fair_share == 0.5
    assert "Seats 1 and 3 win more than seats 2 and 4" in words(fixed)
    assert "no seat to be better" in words(dealt)
    assert "mean place" not in words(fixed)


def test_a_rule_that_names_partners_marks_both_as_winners_in_the_rows_of_decisions(write):
    rule = write("def winner(table):\n    return [1, 3]\n", "pair.py")
    result = bluffsim.run(f"number-bluff+{rule}", games=40, decisions=5, **PLAIN)
    assert result.teams == [[1, 3]]
    assert result.decisions["won"].tolist() == result.decisions["seat"].isin([1, 3]).tolist()


def test_compare_takes_its_fair_shares_and_places_from_every_winner(race):
    result = bluffsim.compare("pusher.py:nerve=1", "pusher.py:nerve=0", variant=race, games=720, rows=True, **PLAIN)
    places = result.rows[[f"place_{seat}" for seat in range(1, 5)]].astype(float)
    is_bold = (result.rows[[f"seat_{seat}" for seat in range(1, 5)]] == "pusher.py:nerve=1").to_numpy()
    won, best = (places == 1).to_numpy(), result.ranking.iloc[0]
    assert result.fair_share == pytest.approx(won.mean())
    assert (best["strategy"], best["wins"]) == ("pusher.py:nerve=1", won[is_bold].sum())
    assert best["mean_place"] == pytest.approx(np.nanmean(places.rank(axis=1).to_numpy()[is_bold]))
    assert result.by_seat["wins"].tolist()[:4] == (won & is_bold).sum(axis=0).tolist()
    assert result.matchups["verdict"].tolist() == ["gains", "loses"]
    assert "how they play" not in words(result)
    assert "mean_place_by_seat" in result.to_csv()


def test_equal_strategies_neither_gain_nor_lose_when_half_the_table_wins(write):
    result = bluffsim.compare("random", "random", variant=write(PARTNERS), games=400, **PLAIN)
    assert result.matchups["fair_share"].tolist() == [0.5, 0.5]
    assert result.matchups["verdict"].tolist() == ["unclear", "unclear"]


def test_a_sweep_gives_places_and_the_users_measures(race):
    result = bluffsim.sweep(race, vary={"head": [0, 3]}, games=300, measure=ODD_NAME, **PLAIN)
    run, table = bluffsim.run(f"{race}:head=3", games=300, **PLAIN), result.table.query("head == 3")
    for name, expected in (("last", run.seats["last_rate"]), ("mean_place", run.seats["mean_place"])):
        assert table[(table["measure"] == name) & table["seat"].notna()]["value"].tolist() == expected.tolist()
    assert table[table["measure"] == f"measure_{ODD_NAME}"]["value"].item() == run.measures["mean"].iloc[-1]
    assert table["verdict"].dropna().tolist() == ["unfair"]
    assert not {"skill", "bluffing", "comebacks"} & set(table["measure"])
    assert "expert" not in words(result)
    result.chart("sweep.svg")


def test_goals_can_limit_places_and_the_users_measures(race):
    want = ["seat 1.turns>4", "seat 1's mean place<2.2", "last<40%", f"{ODD_NAME}<-1"]
    result = bluffsim.sweep(race, vary={"head": [0, 2]}, want=want, games=500, **PLAIN)
    assert dict(zip(result.table["head"], result.table["verdict"], strict=True)) == {2: "pass", 0: "fail"}
    assert "among random players, and for no other" in words(result)
    for goal, message in (("skill>3", "do not have"), ("seat 5.last<9%", "seats at the smallest table are 1 to 4")):
        with pytest.raises(InputError, match=message):
            bluffsim.sweep(race, want=goal, **PLAIN)


@pytest.mark.parametrize(
    "text", ["Ann.last<20%", "everyone's mean place<3", "seat 2=20..30%", "lies under 50%", "measure_turns>-2"]
)
def test_a_goal_on_places_or_a_users_measure_reads_back_as_itself(text):
    parser = GoalParser("Race", ["last_lead", "measure_lies", "measure_turns"], ["Ann", "Bob"], 0.05, 4)
    goals = [goal for goal in parser.parse(text) if not goal.implied]
    assert goals
    assert [parser.parse(goal.text)[0] for goal in goals] == goals


def test_tune_plays_against_random_and_solve_refuses(race):
    result = bluffsim.tune("pusher.py:nerve=0.1", variant=race, parameters={"nerve": (0, 1)}, games=4000, **PLAIN)
    assert result.to_dict()["against"] == ["random"]
    assert result.values["nerve"] > 0.5
    with pytest.raises(InputError, match="A game file cannot be solved"):
        bluffsim.solve(race)


def test_seats_that_mostly_win_together_are_compared_on_the_other_games():
    wins = Wins([9200, 9100], 10_000, {0b11: 9050})
    assert (wins.games_won, wins.teams) == (9250, [])
    assert wins.widest_gap() == pytest.approx((0.01, 0.0072, 0.0128), abs=1e-4)
    assert Wins([3, 3, 5], 8, {0b11: 3}).teams == []  # too few wins to tell


def test_a_verdict_counts_games_and_not_winners():
    stalling, close = Evidence(0.05), Evidence(0.05)
    stalling.look([4000] * 4, 10_000, shared={0b1111: 4000})
    close.look([950, 940], 1000, shared={0b11: 890})
    assert verdicts([stalling, close]) == ["mostly unfinished", "fair"]


def test_fairness_can_look_at_last_place_too():
    first_only, both = Evidence(0.05), Evidence(0.05)
    first_only.look([2500] * 4, 10_000)
    both.look([2500] * 4, 10_000, last=[1500, 2500, 2500, 3500])
    assert verdicts([first_only, both]) == ["fair", "unfair"]


def test_the_moments_of_huge_measures_are_exact():
    sums, counts = np.random.default_rng(1).integers(-(10**17), 10**17, (2, 3, 50))
    a, b = (side.astype(object).sum(axis=0) for side in (sums, counts))
    assert exact_moments([sums], [counts]) == (50, sum(a), sum(b), sum(a * a), sum(a * b), sum(b * b))


def test_a_flag_that_never_came_true_still_has_an_interval():
    value, low, high = intervals.ratio(exact_moments([np.zeros(1000, int)], [np.ones(1000, int)]), 10**6)
    assert (value, low, high) == pytest.approx((0, 0, 0.0038), abs=1e-4)
