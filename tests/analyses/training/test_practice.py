"""When practice stops, what its challengers find, and where it starts."""

from dataclasses import replace

import numpy as np
import pytest

import bluffsim
from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.analyses.training import challengers, practice, trainer
from bluffsim.analyses.training.challengers import COPY, OUTSIDER, Challenger
from bluffsim.analyses.training.evaluation import trained_to_hold
from bluffsim.analyses.training.matchups import play_matchups, self_play_run
from bluffsim.analyses.training.ppo import PPO, initial_state
from bluffsim.analyses.training.practice import Practice
from bluffsim.analyses.training.trainer import TrainingBudget
from bluffsim.sim.engine.jobs.runner import Runner
from bluffsim.sim.engine.match import Match
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.learned import model_store
from bluffsim.strategies.learned.evidence import Evidence
from bluffsim.strategies.learned.transfer import transferred
from bluffsim.strategies.loading.loader import load

ONE_LIFE = "number-bluff:players=2,lives=1"
RARELY_ASKS = """
def game(table):
    if table.dice.chance(1e-6):
        table.ask(1, "pick", [0, 1])
    return 1
"""

pytestmark = pytest.mark.usefixtures("own_model_store")


@pytest.fixture
def runner():
    with Runner() as runner:
        yield runner


def finished(runner, *arguments, **options):
    run = Practice(initial_state(ruleset(ONE_LIFE)), 1, *arguments, **options)
    list(run.steps(None, runner))
    return run


@pytest.mark.parametrize(
    ("settles_at", "beaten_until", "rounds", "reason"),
    [(2, 0, 2, "evidence"), (4, 0, 4, "evidence"), (2, 2, 4, "evidence"), (99, 0, 8, "cap"), (2, 99, 8, "cap")],
)
def test_it_doubles_until_it_has_settled_and_is_not_beaten(
    runner, monkeypatch, settles_at, beaten_until, rounds, reason
):
    def challenge(state, *_):
        return Challenger(1, Estimate(*[0.2 if state.rounds <= beaten_until else 0.01] * 3))

    monkeypatch.setattr(Evidence, "has_settled", property(lambda evidence: evidence.rounds >= settles_at))
    monkeypatch.setattr(practice, "challenge", challenge)
    run = finished(runner, cap=8)
    assert (run.state.rounds, run.stopped_by, len(run.stages)) == (rounds, reason, rounds.bit_length())


def test_a_limit_is_cut_in_two_so_that_the_last_doubling_is_measured(runner):
    run = finished(runner, TrainingBudget(rounds=20))
    assert run.state.rounds == 20 and [stage.improvement is None for stage in run.stages] == [True, False]
    assert run.evidence.improvement.value == run.stages[1].improvement.value


def test_a_little_more_practice_is_not_taken_for_a_doubling(runner):
    resumed = Practice(finished(runner, TrainingBudget(rounds=20)).state, 1, TrainingBudget(rounds=4))
    list(resumed.steps(None, runner))
    assert resumed.state.rounds == 24 and resumed.evidence.improvement is None


@pytest.mark.parametrize(("stage", "lengths"), [(0.7, [6, 12]), (1, [10])])
def test_a_resume_that_reaches_the_cap_ends_with_a_comparison(runner, monkeypatch, stage, lengths):
    monkeypatch.setattr(Evidence, "has_settled", False)
    run = Practice(replace(initial_state(ruleset(ONE_LIFE)), rounds=5, stage=stage), 1, cap=8)
    assert [run.state.rounds for is_measured in run.steps(None, runner) if is_measured] == lengths
    assert run.stopped_by == "cap" and run.evidence.improvement


def test_a_resume_of_brief_practice_does_not_stop_before_the_player_could_hold(runner, monkeypatch):
    monkeypatch.setattr(trainer, "first_rounds", lambda rules: 3)
    monkeypatch.setattr(Evidence, "has_settled", True)
    monkeypatch.setattr(practice, "challenge", lambda *_: Challenger(1, Estimate(0, 0, 0)))
    run = Practice(replace(initial_state(ruleset(ONE_LIFE)), rounds=1, stage=1), 1, cap=8)
    list(run.steps(None, runner))
    assert (run.stopped_by, run.state.rounds) == ("evidence", 8)


def test_ctrl_c_at_the_end_of_a_round_leaves_no_measurement_of_an_earlier_player(runner, monkeypatch):
    train_round = PPO.train_round

    def interrupted(ppo, *arguments):
        train_round(ppo, *arguments)
        if ppo.state.rounds == 3:
            raise KeyboardInterrupt

    monkeypatch.setattr(PPO, "train_round", interrupted)
    monkeypatch.setattr(Evidence, "has_settled", False)
    run = Practice(initial_state(ruleset(ONE_LIFE)), 1, cap=8)
    with pytest.raises(KeyboardInterrupt):
        list(run.steps(None, runner))
    assert run.state.rounds == 3 and run.table is None and run.evidence.improvement is None


def test_games_that_end_before_their_first_turn_can_be_measured(runner, tmp_path):
    (file := tmp_path / "rare.py").write_text(RARELY_ASKS)
    rules = ruleset(str(file), players=2, compile=False)
    bot = load("random", rules)
    [matchup] = play_matchups(rules, [(bot, bot)], 1, 100, runner)
    assert matchup.gain(self_play_run(rules, bot, 1, 100, runner)).value == 0


def test_a_small_game_is_learned_until_it_holds(runner, monkeypatch):
    """Under perfect play seat 1 wins 211/330. The run has some 400,000 games, and four seeds were within 0.005."""
    monkeypatch.setattr(trainer, "first_rounds", lambda rules: 60)
    run = Practice(initial_state(ruleset(ONE_LIFE)), 1, cap=8)
    player = trained_to_hold(run, None, runner)
    assert run.stopped_by == "evidence" and player.holds and not player.bot.decision_fns["claim"].caveat
    assert {COPY, OUTSIDER, "champion"} < player.evidence.challengers.keys()
    assert run.table.seats["win_rate"][0] == pytest.approx(211 / 330, abs=0.015)


@pytest.mark.parametrize("name", [COPY, OUTSIDER])
def test_each_challenger_beats_an_untrained_player(runner, monkeypatch, name):
    monkeypatch.setattr(trainer, "first_rounds", lambda rules: 50)
    state = replace(initial_state(rules := ruleset(ONE_LIFE)), rounds=100)
    table = self_play_run(rules, state.player.bot, 1, 20_000, runner)
    assert challengers.challenge(state, table, name, 1, None, runner).gain.low > 0.1  # it gains about 0.2


class Ruinous(trainer.Trainer):
    """Learns at far too high a rate."""

    def __init__(self, *given):
        super().__init__(*given[:5], rate=1000)


def test_a_challenger_that_training_ruins_ends_where_it_began(runner, monkeypatch):
    rules, rates = ruleset("animal-bluff"), []
    start = trainer.state_from(model_store.shipped(rules), rules)
    monkeypatch.setattr(challengers, "Trainer", lambda *given: rates.append(given[-1]) or Ruinous(*given))
    best = challengers.best_response(start, start.player.bot, 1, 30, None, runner)
    assert best.player.name == start.player.name and rates[0] > rates[1]


@pytest.mark.parametrize(
    ("variant", "nearest"),
    [("multi-card:players=5", "multi-card"), ("judge:lives=5", "judge"), ("classic", None), (ONE_LIFE, "number-bluff")],
)
def test_it_starts_from_the_nearest_shipped_player_unless_these_rules_have_one(variant, nearest):
    rules = ruleset(variant)
    players = 2 if variant == ONE_LIFE else 4
    expected = model_store.shipped(ruleset(nearest, players=players)).name if nearest else ""
    assert trainer.starting_state(rules).origin == expected


def test_learn_says_where_it_started_and_can_start_from_scratch(tmp_path):
    given = {"games": 1, "seed": 1, "progress": False}
    warm, cold = (bluffsim.learn("judge:lives=2", from_scratch=flag, **given) for flag in (False, True))
    assert warm.started_from in str(warm) and cold.started_from is None
    warm.save(file := tmp_path / "player.json")
    with pytest.raises(bluffsim.InputError, match="not from scratch"):
        bluffsim.learn("judge:lives=2", from_scratch=True, out=file, resume=True, **given)


@pytest.mark.parametrize("variant", ["multi-card", "open-season"])
def test_carried_over_weights_play_the_same_under_a_rule_that_changes_nothing(variant, tmp_path):
    (file := tmp_path / "count.py").write_text("def after_turn(table):\n    table.counters[1] += 1\n")
    plain, counting = ruleset(variant), ruleset(f"{variant}+{file}")
    player = model_store.shipped(plain)
    moved = transferred(player, initial_state(counting).player)
    assert len(moved.networks[0][0][0]) > len(player.networks[0][0][0])
    before, after = (Match(r, [p.bot] * 4).play(1, range(200)) for r, p in ((plain, player), (counting, moved)))
    assert np.array_equal(before.turns, after.turns) and np.array_equal(before.winner, after.winner)


def test_dog_hat_donuts_player_reads_the_turns_before_the_last():
    rules = ruleset("open-season")
    player = transferred(model_store.shipped(rules), initial_state(rules).player)

    def winners(weight):
        networks = [[(first[0].copy(), first[1]), *rest] for first, *rest in player.networks]
        for layers in networks:
            layers[0][0][-48:] = weight
        return Match(rules, [replace(player, networks=networks).bot] * 4).play(1, range(200)).winner

    assert not np.array_equal(winners(0), winners(2000))


def test_exploit_keeps_its_start_if_training_ruins_it(monkeypatch):
    monkeypatch.setattr("bluffsim.analyses.training.exploit.Trainer", Ruinous)
    monkeypatch.setattr("bluffsim.analyses.training.exploit.first_rounds", lambda rules: 30)
    found = bluffsim.exploit("learned", variant="number-bluff", learn=True, games=200_000, seed=1, progress=False)
    assert found.to_dict()["learned"] == model_store.shipped(ruleset("number-bluff")).name
