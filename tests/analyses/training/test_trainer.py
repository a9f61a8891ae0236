"""Small games, learned in seconds, against their exact answers.

Another CPU learns another player from the same seed, so each bound is well clear of what eight seeds gave.
"""

from random import Random

import numpy as np
import pytest

import bluffsim
from bluffsim.analyses.scheduling.tournament import Challenge
from bluffsim.analyses.training.ppo import TrainState, initial_state
from bluffsim.analyses.training.trainer import Trainer, TrainingBudget
from bluffsim.sim.engine.jobs.runner import Progress
from bluffsim.sim.engine.match import Match
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.loading.loader import load
from tests.reference.samples import RULES

ONE_LIFE = "number-bluff:players=2,lives=1"
GAMES = 40_000  # a win rate is then within half a point


def learned(rules, rounds, against=(), start=None, seed=1, threads=None):
    trainer = Trainer(rules, start or initial_state(rules), against, seed, TrainingBudget(rounds=rounds))
    return trainer.train(threads, Progress())


def wins(rules, bot, others, games=GAMES):
    deals = range(games // rules.rules.players)
    return Challenge.of(rules, bot, [others], 1, deals).outcomes(deals)[0]["wins"].sum() / games


def test_self_play_finds_the_value_of_one_life_and_leaves_little_to_gain():
    """Seat 1 wins 211/330 under perfect play, and 2/3 between beginners. A challenger gains 20 points from those."""
    rules = ruleset(ONE_LIFE)
    state = learned(rules, 60)
    bot = state.player.bot
    first_seat = np.mean(Match(rules, [bot, bot]).play(1, range(GAMES)).winner == 0)
    assert first_seat == pytest.approx(211 / 330, abs=0.015)
    challenger = learned(rules, 25, [bot], TrainState(state.player, state.critic, stage=1))
    assert wins(rules, challenger.player.bot, bot) < 0.56  # 0.534 to 0.543


def test_against_a_table_it_nears_the_exact_best_response():
    rules = ruleset(ONE_LIFE)
    exact, regular = bluffsim.exploit("regular", variant=ONE_LIFE).win_rate.value, load("regular", rules)
    assert exact > 0.6
    assert exact - 0.025 < wins(rules, learned(rules, 25, [regular]).player.bot, regular) < exact + 0.01


def test_in_cheat_it_learns_to_lie_to_those_who_never_call():
    rules = ruleset("multi-card")
    trusting = load("trusting", rules)
    bot = learned(rules, 20, [trusting]).player.bot
    assert wins(rules, initial_state(rules).player.bot, trusting, 2000) < 0.5 < 0.9 < wins(rules, bot, trusting, 2000)
    counts = Match(rules, [bot, trusting, trusting, trusting]).play(1, range(500)).counts
    assert counts["lies"][0].sum() / counts["plays"][0].sum() > 0.6


def test_a_seed_gives_one_player_whatever_the_threads():
    rules = ruleset("multi-card")
    one, same, other = (learned(rules, 2, seed=seed, threads=threads) for seed, threads in [(1, 1), (1, 3), (2, 1)])
    assert one.player.name == same.player.name != other.player.name


@pytest.mark.parametrize("game", RULES)
def test_it_learns_every_decision_under_any_rules_and_plays_legally(game):
    random, asked = Random(1), set()
    for _ in range(10):
        rules = RULES[game](random, **({"max_turns": 60} if game == "cheat" else {}))
        start, state = initial_state(rules), learned(rules, 1)
        for before, after in zip(start.player.networks, state.player.networks, strict=True):
            assert not np.array_equal(before[-1][1], after[-1][1])
        bot = state.player.bot
        assert Match(rules, [bot] * rules.rules.players).play(1, range(100)).turns.min() > 0
        asked |= set(rules.rules.decisions())
    assert asked == bot.decision_fns.keys()


def test_it_can_hear_a_sound_when_it_has_seen_every_card():
    assert learned(ruleset("animal-activity"), 3).rounds == 3
