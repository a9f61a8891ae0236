"""A learned player makes a rule's choices, uses what a rule shows it, and plays for what the rules reward.

Another CPU learns another player from the same seed, so each bound is well clear of what was measured.
"""

from pathlib import Path

import numpy as np
import pytest

from bluffsim.analyses.scheduling.tournament import Challenge
from bluffsim.analyses.training.evaluation import play_matchups, self_play_run
from bluffsim.analyses.training.ppo import initial_state
from bluffsim.analyses.training.rewards import Rewards
from bluffsim.analyses.training.trainer import Trainer, TrainingBudget
from bluffsim.cheat import lay
from bluffsim.sim.engine.batch.block import NOBODY
from bluffsim.sim.engine.batch.rows import GameRows
from bluffsim.sim.engine.jobs.runner import Progress, Runner, ThreadPool
from bluffsim.sim.engine.match import Match
from bluffsim.sim.games.cheat.critic_features import RankCycle, rotated_counts
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.cheat.trainable.learner import write_play_features
from bluffsim.strategies.learned import model_store
from bluffsim.strategies.loading.loader import load

SHIELD = Path(__file__).parents[2] / "examples" / "rules" / "shield.py"
# The first question can be answered only from the seat's own card, and the second only from the card shown to it.
QUIZ = """
from bluffsim.donut import Table

def after_deal(table: Table) -> None:
    table.show(2, to=1)
    own = table.ask(1, "own", [False, True]) == table.card(1).donut
    other = table.ask(1, "other", [False, True]) == table.card(2).donut
    table.measure("own", own)
    table.measure("other", other)
    table.counters[0] = int(own) + int(other)

def after_turn(table: Table) -> None:
    table.end(1 if table.counters[0] == 2 else 2)
"""


def learned(rules, rounds):
    return Trainer(rules, initial_state(rules), [], 1, TrainingBudget(rounds=rounds)).train(None, Progress()).player


def test_it_chooses_by_its_usual_view_and_by_a_card_that_it_was_shown(tmp_path):
    (path := tmp_path / "quiz.py").write_text(QUIZ)
    rules = ruleset(f"number-bluff+{path}", players=2)
    bot = learned(rules, 30).bot
    rows = Match(rules, [bot, bot]).play(1, range(2000))
    assert all(sums.sum() / counts.sum() / 1e6 > 0.85 for sums, counts in rows.measures.values())
    plain = Match(rules.uncompiled(), [bot, bot]).play(1, range(50))
    assert plain.winner.tolist() == rows.winner[:50].tolist()


def test_one_that_must_spend_its_shield_at_the_first_chance_does_worse(tmp_path):
    rules = ruleset(f"multi-card+{SHIELD}")
    player = learned(rules, 120)
    model_store.write_player(player, tmp_path / "player.json")
    (tmp_path / "hasty.py").write_text('BASE = "player.json"\n\ndef shield(view):\n    return True\n')
    hasty, deals = load(str(tmp_path / "hasty.py"), rules), range(10_000)
    wins = Challenge.of(rules, hasty, [player.bot], 1, deals).outcomes(deals)[0]["wins"].mean() / 4
    assert wins < 0.245  # over two standard errors below a fair share
    together, alone = (Match(each, [player.bot] * 4).play(1, range(300)) for each in (rules, rules.uncompiled()))
    assert together.turns.tolist() == alone.turns.tolist()


@pytest.mark.parametrize(
    ("play_until", "rewards"), [("last-left", [1 / 3, 5 / 6, 0, 5 / 6, 0]), ("first-out", [0, 1, 0, 1, 0])]
)
def test_the_reward_is_for_the_place_under_last_left_and_otherwise_for_a_win(play_until, rewards):
    places, none = np.int32([[3, 1, 4, 1], [0, 0, 0, 0]]).T, np.zeros(2, np.int32)
    rows = GameRows(np.int32([1, NOBODY]), none, {}, none, none, none, none, places)
    found = Rewards(ruleset("multi-card", {"play_until": play_until}).rules).of_games(rows)
    assert found == pytest.approx(np.array([rewards, [0, 0, 0, 0, 1]]))


def test_under_last_left_it_plans_its_next_turn_by_the_players_who_are_in():
    rules = ruleset("multi-card", {"play_until": "last-left"}).uncompiled()
    checked = 0
    for question in Match(rules, [None] * 4).start(1, range(1)).steps():
        view = question.view
        if question.decision.name == "doubt":
            question.answer(False)
            continue
        rank, laid, row = view.allowed.lowest, view.hand.lowest, [0] * 32
        write_play_features(view, rank, laid, row)
        counts, turns = rotated_counts(view.hand - laid, rank, view.in_play), max(len(view.hand) - 2, 1)
        assert row[13] == RankCycle(13, 1, view.players_in).finishes(counts, view.players_in, turns)
        checked += view.players_in < 4
        question.answer(lay(view.hand.sample(view.dice, view.me.seat), rank))
    assert checked > 5


def test_under_last_left_it_learns_to_finish_ahead():
    rules = ruleset("multi-card", {"play_until": "last-left"})
    before, after = initial_state(rules).player.bot, learned(rules, 15).bot
    with Runner(ThreadPool(1), Progress()) as runner:
        table = self_play_run(rules, before, 1, 100_000, runner)
        same, better = play_matchups(rules, [(before, before), (after, before)], 1, 100_000, runner)
    assert abs(same.gain(table).value) < 0.03 and better.gain(table).low > 0.1
