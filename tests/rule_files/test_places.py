"""Rules that end a game with several winners or with places, and that play on when one player is left."""

import numpy as np
import pytest

import bluffsim
from bluffsim import rl
from bluffsim.analyses import seat_figures
from bluffsim.analyses.seat_figures import Scope
from bluffsim.sim.engine.jobs.moments import exact_moments
from bluffsim.sim.engine.jobs.tally import Tally
from bluffsim.sim.engine.match import Match
from bluffsim.sim.envs.rewards import rewards_for
from bluffsim.sim.errors import RuleError
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.loading.loader import line_up

FORMS = """
    def after_turn(table, form: int = 0):
        if table.turn == 2 and form == 0:
            table.end([seat for seat in table.seats if seat % 2 == 0])
        if table.turn == 2 and form == 1:
            table.end({1: 7, 2: 7, 3: 2, 4: 30})

    def winner(table, form: int = 0):
        if table.turn < 2:
            return NOBODY
        if form == 2:
            return {1: 4, 2: 3, 3: 1, 4: 1}
        return (4, 1) if form == 3 else 3 if form == 4 else DRAW
"""
THREE_ROUNDS = """
    def after_turn(table, rounds: int = 3):
        alive = [seat for seat in table.seats if table.lives(seat) > 0]
        if len(alive) == 1:
            table.counters[alive[0]] += 1
            table.counters[0] += 1
            if table.counters[0] == rounds:
                table.end(max(table.seats, key=lambda seat: table.counters[seat]))
            else:
                for seat in table.seats:
                    table.gain_life(seat, table.starting_lives(seat) - table.lives(seat))
"""


def rows_of(variant, games=1, compile=False, **settings):
    rules = ruleset(variant, settings)
    rules = rules if compile else rules.uncompiled()
    match = Match(rules, line_up("simple", rules))
    rows = match.play(1, range(games))
    assert match.in_python != compile
    return rows


@pytest.mark.parametrize(("game", "compile"), [("cheat", True), ("cheat", False), ("donut", False)])
def test_every_form_of_outcome(write, game, compile):
    variant = write(FORMS, game)
    played = [rows_of(variant, compile=compile, form=form) for form in range(6)]
    places = [[3, 1, 3, 1], [2, 2, 1, 4], [4, 3, 1, 1], [1, 3, 3, 1], [2, 2, 1, 2], [0, 0, 0, 0]]
    assert [rows.places[:, 0].tolist() for rows in played] == places
    assert [rows.winner[0] for rows in played] == [1, 2, 2, 0, 2, -2]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def winner(table): return [1, 1]", "names a winner twice"),
        ("def winner(table): return [1, 5]", "names seat 5, but the seats run from 1 to 4"),
        ("def winner(table): return {1: 1}", "every seat needs a place"),
        ("def after_turn(table): table.end([])", r"ends the game with \[\], which names no winner"),
    ],
)
def test_a_wrong_outcome_is_explained(write, source, message):
    with pytest.raises(RuleError, match=message):
        rows_of(write(source))


def test_a_replay_names_the_winners_and_the_places(write):
    told = str(bluffsim.replay(variant=write(FORMS), settings={"form": 2}, strategy="simple", seed=1, compile=False))
    assert "the game goes to seat 3 and seat 4, ahead of seat 2, then seat 1." in told
    assert "Seat 3 and seat 4 win after 2 turns." in told

    variant = "same-rank:play_until=last-left"
    told = str(bluffsim.replay(variant=variant, strategy="simple", seed=1))
    first, second, third, last = np.argsort(rows_of(variant, compile=True).places[:, 0]) + 1
    lines = [
        f"Seat {seat} is out, in {place} place."
        for seat, place in [(first, "first"), (second, "second"), (third, "third")]
    ]
    assert all(line in told for line in [*lines, f"Seat {first} wins after", f"Seat {last} is last."])


def test_partners_win_when_either_would_have(write):
    alone, together = rows_of("multi-card", 20, compile=True), rows_of("multi-card+partners.py", 20)
    assert (together.won(4) == (np.arange(4)[:, None] % 2 == alone.winner % 2)).all()


@pytest.mark.parametrize(("game", "leave", "come_back", "places"), [
    ("cheat", "table.move(table.hand(seat), seat, OUT)", "table.move(table.out.lowest, OUT, 2)", [1, 4, 2, 3]),
    ("donut", "table.lose_life(seat, 20)", "table.gain_life(2)", [1, 2, 4, 3]),
])  # fmt: skip
def test_places_close_up_when_a_player_comes_back_or_is_named_the_winner(write, game, leave, come_back, places):
    variant = write(f"""
        def after_turn(table):
            for seat in (2, 3):
                {leave}
            {come_back}
            seat = 4
            {leave}
            table.end(1)
    """, game)  # fmt: skip
    settings = {"play_until": "last-left"} if game == "cheat" else {}
    assert rows_of(variant, **settings).places[:, 0].tolist() == places


def test_a_rule_plays_on_when_one_player_is_left(write):
    rules = ruleset(write(THREE_ROUNDS, "donut"), {"players": 3}).uncompiled()
    for deal in range(8):
        rollout = Match(rules, [None] * 3).start(1, range(deal, deal + 1))
        t = rollout.block
        for question in rollout.steps():
            view = question.view
            held = sum(1 << (t.cards[0] >> 8 * seat & 63) for seat in range(3) if t.living[0] >> seat & 1)
            assert held + t.stock[0] + t.discards[0] == t.deck, "cards are conserved"
            question.answer(view.truth if question.decision.name == "claim" else view.claim.answers.pick(view.dice))
        points = list(t.counters[1:4])
        assert sum(points) == 3 and rollout.rows.winner[0] == points.index(max(points))
        assert 18 <= rollout.rows.turns[0] <= 24  # each round costs from six lives to eight


@pytest.mark.parametrize("also", ["pass", "table.gain_life(table.winner)"])
def test_a_time_limit_does_not_undo_a_win_in_the_last_turn(write, also):
    variant = write(f"""
        def after_turn(table):
            if table.winner:
                {also}
                table.lose_life(table.winner, 20)
            if table.turn == 4:
                table.end(DRAW)
    """, "donut")  # fmt: skip
    usual, limited = rows_of("number-bluff", 30, compile=True, players=2), rows_of(variant, 30, players=2)
    assert (usual.turns == 4).any() and (limited.winner == np.where(usual.turns <= 4, usual.winner, -2)).all()


def test_a_file_that_names_the_winner_has_no_after_turn_once_one_player_is_left(write):
    variant = write("""
        def after_turn(table):
            table.counters[0] = table.turn

        def winner(table):
            return table.winner and (1 if table.counters[0] == table.turn - 1 else 2)
    """, "donut")  # fmt: skip
    assert (rows_of(variant, 10).winner == 0).all()


@pytest.mark.parametrize(("variant", "players"), [("donut-round", 4), ("multi-card:play_until=last-left", 10)])
def test_places_are_counted_for_each_seat_and_each_strategy(variant, players):
    rows = rows_of(variant, 200, compile=True, players=players)
    scopes, by_game, by_ranking = {Scope(seat=1): [1], Scope(strategy=0): [0, 2, 3]}, Tally(), Tally()
    seat_figures.observe(by_game, seat_figures.ratios(rows, by_game), scopes)
    seat_figures.observe_games(by_ranking, rows, scopes)
    assert by_ranking == by_game
    for scope, seats in scopes.items():
        last = (rows.places[seats] == players).astype(int)
        assert by_ranking.moments(scope.key("last")) == exact_moments([last], [np.ones_like(last)])


def test_a_measure_whose_mean_is_just_under_one_is_not_taken_for_a_flag(write):
    variant = write("""
        def after_turn(table):
            table.measure("pips", table.dice.below(3))
    """, "donut")  # fmt: skip
    result = bluffsim.run(variant, strategy="simple", games=30, seed=1, compile=False, progress=False)
    pips = result.measures.iloc[0]
    assert pips["mean"] < 1 < pips["high"]


def test_rewards():
    places, winners = np.array([[1, 3, 1, 3], [2, 1, 4, 3], [0, 0, 0, 0]]).T, np.array([0, 1, -2])
    to_win = rewards_for(ruleset("classic").rules, winners, places)
    assert (3 * to_win.T).tolist() == [[2, -2, 2, -2], [-1, 3, -1, -1], [0, 0, 0, 0]]
    for_place = rewards_for(ruleset("classic:play_until=last-left").rules, winners, places)
    assert (3 * for_place.T).tolist() == [[2, -2, 2, -2], [1, 3, -3, -1], [0, 0, 0, 0]]


LAST_LEFT = {"variant": "same-rank:play_until=last-left,lowest_rank=10", "players": 3}


def test_the_agents_of_an_environment_are_rewarded_by_place():
    env, random, rewards = rl.env(**LAST_LEFT), np.random.default_rng(1), {}
    env.reset(seed=1)
    for agent in env.agent_iter():
        seen, rewards[agent], terminated, truncated, _ = env.last()
        env.step(None if terminated or truncated else random.choice(np.flatnonzero(seen["action_mask"])))
    places = env.unwrapped._rollout.rows.places[:, 0]
    assert sorted(places) == [1, 2, 3] and [rewards[f"seat_{seat}"] for seat in (1, 2, 3)] == list(2 - places)


def test_a_vector_environment_rewards_by_place():
    envs, random, earned = rl.vector_env(**LAST_LEFT, num_envs=32, against="random"), np.random.default_rng(1), []
    _, info = envs.reset(seed=1)
    for _ in range(600):
        _, rewards, terminated, _, info = envs.step(
            (random.random(info["action_mask"].shape) * info["action_mask"]).argmax(1)
        )
        assert not rewards[~terminated].any()
        earned += rewards[terminated].tolist()
    assert set(earned) == {-1, 0, 1}
