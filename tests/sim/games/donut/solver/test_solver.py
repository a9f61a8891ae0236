import json

import pytest

from bluffsim.analyses.solve import exact_response
from bluffsim.sim.engine.match import Match
from bluffsim.sim.engine.solver_protocol import NotSolvableError
from bluffsim.sim.games.donut import solver
from bluffsim.sim.games.donut.deck import ASSUMED, Face
from bluffsim.sim.games.donut.solver import search
from bluffsim.sim.games.donut.solver.scope import two_player_game
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.loading.loader import load
from bluffsim.strategies.loading.strategy_like import Strategy
from tests.sim.games.donut.solver.whole_tree import brute_force_response, exact_value, small

ODD_DECK = (
    Face(2, "dog", "hat", True),
    Face(3, "cat", "", False),
    Face(7, "owl", "hat", False),
    Face(9, "pig", "glasses", False),
)

# Between them: each style, discarded numbers with and without rows of their own, reshuffles and uneven lives.
TINY = {
    "numbers": small("number-bluff", 4, 2),
    "numbers, donut": small("donut-round", 4, 2),
    "bare card, donut": small("clothing-bluff+donut-round", ODD_DECK, 2),
    "animals, reshuffled": small("animal-bluff", 3, "2/3"),
    "alternating, reshuffled": small("alternating", 3, "3/2"),
    "alternating": small("alternating", 4, 2),
    "by lap": small("alternating", ODD_DECK, 2, alternate_every="lap"),
    "one life, donut": small("animal-bluff+donut-round", 5, "1/2"),
}


def solved(rules, target=0.001, threads=1):
    return solver.solve(rules.rules, target, 60, threads, lambda exploitability: None)


def seated(solution, rules, folder):
    (path := folder / "policy.json").write_text(json.dumps({"policy": solution.policy()}))
    return load(path, rules)


@pytest.mark.parametrize(
    ("style", "cards", "lives", "value"),
    [
        *[("number", 12, 1, 211 / 330), ("clothing", 12, 1, 7 / 15), ("animal", 12, 1, 10 / 21)],
        *[("number", 4, 2, 1 / 3), ("clothing", 4, 2, 1 / 3), ("animal", 4, 2, 2 / 7)],
    ],
)
def test_known_values(style, cards, lives, value):
    solution = solved(small(f"{style}-bluff", cards, lives), target=None)
    assert solution.low - 1e-5 <= value <= solution.high + 1e-5
    assert solution.low - 1e-5 <= solution.value <= solution.high + 1e-5
    assert solution.high - solution.low < 0.001


@pytest.mark.parametrize("name", TINY)
def test_the_value_is_that_of_the_whole_tree(name):
    solution, value = solved(TINY[name]), exact_value(TINY[name].rules)
    assert solution.low - 1e-5 <= value <= solution.high + 1e-5
    assert solution.value == pytest.approx(value, abs=0.002)


@pytest.mark.parametrize("name", TINY)
def test_brute_force_finds_the_same_best_response_to_a_seated_policy(name, tmp_path, monkeypatch):
    monkeypatch.setattr(search, "STEPS", 6)  # a rough policy, so that there is something to exploit
    rules = TINY[name]
    solution = solved(rules, target=0.03)
    bot = seated(solution, rules, tmp_path)
    brute = [brute_force_response(rules.rules, bot, seat) for seat in range(2)]
    assert sum(brute) > 1.002
    assert brute == pytest.approx([solution.high, 1 - solution.low], abs=1e-5)
    assert brute == pytest.approx(exact_response(rules, bot).by_seat, abs=1e-5)


@pytest.mark.parametrize(
    ("name", "strategy"),
    [("numbers, donut", "simple"), ("bare card, donut", "regular"), ("alternating, reshuffled", "simple:truth=0.8")],
)
def test_brute_force_finds_the_same_best_response_to_a_strategy(name, strategy):
    rules = TINY[name]
    bot = load(strategy, rules)
    brute = [brute_force_response(rules.rules, bot, seat) for seat in range(2)]
    assert exact_response(rules, bot).by_seat == pytest.approx(brute, abs=1e-5)


def test_on_the_engine_a_policy_wins_what_the_solver_says(tmp_path):
    rules, games = small("alternating+donut-round", 6, 3, open_season=True), 400_000
    solution = solved(rules, target=0.02)
    bot = seated(solution, rules, tmp_path)
    rows = Match(rules, [bot, bot]).play(1, range(games))
    assert (rows.winner == 0).mean() == pytest.approx(solution.value, abs=0.003)  # 3.8 standard errors
    stages = solution.advice.stages
    assert rows.turns.mean() == pytest.approx(sum(stage["reached"] for stage in stages), abs=0.008)
    declared = sum(stage["reached"] * stage.get("declares", 0) for stage in stages)
    assert rows.counts["donuts"].sum() / games == pytest.approx(declared, abs=0.004)


def test_the_response_to_an_honest_player_believes_them():
    rules = small("clothing-bluff", 6, 1)
    response = exact_response(rules, load("simple:truth=1", rules))
    assert response.by_seat[1] == pytest.approx(1)
    guesses = [row for row in response.advice.choices if row["topic"] == "Answering clothing" and row["chance"]]
    assert {row["choice"] for row in guesses} == {"true"}


@pytest.mark.parametrize(
    ("guess", "why"),
    [
        (lambda view: view.claim.believed + int(view.memory[0]), "view.memory"),
        (lambda view: view.last_turn.guess or view.claim.believed, "view.last_turn"),
        (lambda view: view.claim.believed + view.opponents[0].lies, "record of lies"),
        (lambda view: view.claim.believed - (view.luck**2 < 0.5), "random number"),
        (lambda view: 9, "illegal guess"),
        (lambda view: 1 // 0, "ZeroDivisionError"),
    ],
)
def test_a_strategy_that_cannot_be_tabulated_gets_no_exact_answer(guess, why):
    with pytest.raises(NotSolvableError, match=why):
        exact_response(TINY["numbers"], load(Strategy(guess=guess), TINY["numbers"]))


def test_threads_change_nothing():
    rules = small("clothing-bluff", 6, 2)
    assert solved(rules, threads=1).policy() == solved(rules, threads=2).policy()


def test_new_plans_close_the_gap_that_one_plan_leaves():
    solution = solved(ruleset("clothing-bluff", players=2), target=0.005)  # with one plan it stays above 0.02
    assert solution.high - solution.low <= 0.01
    assert not solution.out_of_time


def test_settings_that_need_a_third_player_change_nothing():
    idle = {"judge": True, "open_season": True, "responses": "simultaneous", "speaker_loses": "each"}
    assert two_player_game(small("donut-round", ASSUMED, 3, donut_when="last-two", **idle).rules) == two_player_game(
        ruleset("donut-round", players=2).rules
    )
