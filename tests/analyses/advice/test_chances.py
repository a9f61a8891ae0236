"""A strategy that is asked about a view gives the chances with which it really plays."""

import random
from collections import Counter
from copy import deepcopy
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

import bluffsim
from bluffsim import cheat, donut, rl
from bluffsim.analyses.advice import adviser as advisers
from bluffsim.analyses.advice.adviser import Adviser, best_adviser
from bluffsim.analyses.advice.coach import Coach
from bluffsim.analyses.training.ppo import initial_state
from bluffsim.analyses.training.trainer import Trainer, TrainingBudget
from bluffsim.sim.engine.choices.question import ChoiceQuestion
from bluffsim.sim.engine.jobs.runner import Progress
from bluffsim.sim.engine.match import Match
from bluffsim.sim.engine.policy.policy_net import PolicyNet
from bluffsim.sim.engine.policy.python_actor import NetworkActor
from bluffsim.sim.engine.rollout_modes import StepMode
from bluffsim.sim.games.donut.deck import ASSUMED
from bluffsim.sim.interactive.narration import narrate
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.learned import model_store
from bluffsim.strategies.learned.player import LearnedPlayer
from bluffsim.strategies.loading.loader import load
from tests.rule_files.test_learned_choices import QUIZ

SMALL_DUEL = {"variant": "number-bluff", "players": 2, "settings": {"lives": 2}}


def questions(rules, bots, games):
    """Each question of some games, with its bot's answer, and with the dice that the bot had."""
    match = Match(rules, bots)
    for question in match.start(1, range(games), StepMode(match.decision_fns, pauses=False)).steps():
        dice = deepcopy(question.view.dice)
        answer = question.ask_bot()
        question.view = replace(question.view, dice=dice)
        yield question, answer
        question.answer(answer)


@pytest.mark.parametrize(
    "variant", ["multi-card", "miscount", "up-down", "passing", "alternating", "donut-round", "open-season", "judge"]
)
def test_a_learned_player_answers_in_python_as_it_does_compiled(variant):
    rules = ruleset(variant)
    answers = set()
    for question, answer in questions(rules, [load("learned", rules)] * 4, 2 if rules.game.name == "cheat" else 15):
        fn, view = question.decision_fn, question.view
        assert NetworkActor(fn.program.function, view, PolicyNet(fn.net)).decide(view) == answer
        answers.add(answer)
    assert len(answers) > 5


def test_a_learned_players_chances_are_those_of_real_games():
    games = bluffsim.run("number-bluff", strategy="learned", games=4000, decisions=4000, seed=1).decisions
    first = games[(games["turn"] == 1) & (games["decision"] == "claim") & games["card"].str.startswith("5 ")]
    advice = bluffsim.advise(donut.make_view("claim", card=5), strategy="learned")
    assert advice.exact and sum(advice.chances.values()) == pytest.approx(1)
    for claim, chance in advice.chances.items():  # within four standard errors
        error = max(chance * (1 - chance), 0.01) ** 0.5 / len(first) ** 0.5
        assert (first["chose"] == str(claim)).mean() == pytest.approx(chance, abs=4 * error)


def test_the_baselines_chances_are_exact():
    call = bluffsim.advise(view=cheat.make_view("doubt", hand="2 2 K", rank=7), strategy="simple:doubt=0.3")
    assert call.exact and call.chances == pytest.approx({True: 0.3, False: 0.7})
    play = bluffsim.advise(cheat.make_view("play", hand="2 2 2 K", allowed="7"), strategy="simple:random_lie=1")
    lay = {card: cheat.lay(cheat.make_cards(card), 7) for card in "2K"}
    assert play.chances == pytest.approx({lay["2"]: 0.75, lay["K"]: 0.25}) and play.lying.value == pytest.approx(1)


def squares_its_luck(view):
    return view.luck**2 < 0.25


def draws_its_own(view):
    return random.random() < 0.5


class CountsItsCalls:
    asked = 0

    def doubt(self, view):
        self.asked += 1
        view.memory[0] += 1
        return self.asked == view.memory[0] == 1 and view.luck**2 < 0.25


@pytest.mark.parametrize(
    "strategy", [bluffsim.Strategy(doubt=squares_its_luck), bluffsim.Strategy(doubt=draws_its_own), CountsItsCalls]
)
def test_chances_that_cannot_be_exact_are_sampled_with_an_interval(strategy):
    view = cheat.make_view("doubt")
    advice = bluffsim.advise(view, strategy=strategy)
    call = advice.options.set_index("option").loc["call"]
    assert not advice.exact and call["chance"] == pytest.approx(0.5, abs=0.045)  # four standard errors
    assert call["high"] - call["low"] == pytest.approx(0.044, abs=0.001) and "asked 2,000 times" in str(advice)
    assert not view.memory.any()


def test_an_external_policy_is_shown_what_it_sees_in_a_game():
    seen = []

    def last_action(observations, masks):
        seen.append(observations[0].tobytes() + masks[0].tobytes())
        return masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)

    rules = ruleset("up-down", {"max_turns": 6})
    adviser = Adviser(rules, load(rl.Policy(last_action), rules))
    for question, answer in questions(rules, [adviser.bot] * 4, 1):
        in_the_game, seen[:] = list(seen), []
        chances = adviser.chances(question.decision.name, question.view, 1, np.random.default_rng(0))
        assert chances.by_answer == {answer: 1} and seen == in_the_game != []
        seen.clear()


@pytest.mark.parametrize(("doubt", "told"), [(lambda view: 1 / 0, "ZeroDivisionError"), (lambda view: "no", "True or")])
def test_a_strategys_mistake_is_reported(doubt, told):
    with pytest.raises(bluffsim.StrategyError, match=told):
        bluffsim.advise(cheat.make_view("doubt"), strategy=bluffsim.Strategy(doubt=doubt))


def test_a_view_must_stand_alone_and_come_from_make_view():
    view = cheat.make_view("doubt")
    with pytest.raises(bluffsim.InputError, match="already holds"):
        bluffsim.advise(view, pile=3)
    with pytest.raises(bluffsim.InputError, match="make_view returned"):
        bluffsim.advise(view=replace(view))


@pytest.mark.parametrize(("holds", "name"), [(True, "learned"), (False, "champion")])
def test_a_learned_player_advises_only_if_it_holds(monkeypatch, holds, name):
    monkeypatch.setattr(LearnedPlayer, "holds", holds)
    assert bluffsim.advise(donut.make_view("guess")).player == name


def test_no_player_is_trained_unasked(monkeypatch):
    monkeypatch.setattr(model_store, "learned_for", None)
    advice = bluffsim.advise(donut.make_view("guess", players=5))
    assert advice.player == "champion" and "none has learned these rules" in " ".join(str(advice).split())


@pytest.fixture(scope="module")
def solved():
    return best_adviser(ruleset(*map(SMALL_DUEL.get, ("variant", "settings", "players"))), lambda: None)


def test_two_players_get_a_solved_policy_which_is_kept(solved):
    assert solved.bot.label == "solved" and solved.bot.policy
    assert best_adviser(solved.ruleset, on_solving=pytest.fail).bot.policy


def test_rules_that_take_minutes_to_solve_are_not_solved(monkeypatch):
    monkeypatch.setattr(advisers, "_solved_bot", None)
    adviser = best_adviser(ruleset("donut-round", None, 2), pytest.fail)
    assert adviser.bot.label == "champion" and "bluffsim solve" in adviser.reason


@pytest.mark.parametrize(
    ("variant", "settings"),
    [
        ("number-bluff", {"lives": 2}),
        ("number-bluff", {"deck": ASSUMED[:4]}),  # the discards are shuffled
        ("alternating+donut-round", {"deck": ASSUMED[:4], "lives": 2}),
    ],
)
def test_a_solved_policy_picks_up_a_game_from_its_history(variant, settings):
    """Given a view's history and no memory, it answers as it did in the game, with the same dice."""
    solved, turns = best_adviser(ruleset(variant, settings, 2), lambda: None), Counter()
    for question, answer in questions(solved.ruleset, [solved.bot.uncompiled()] * 2, 60):
        view = solved._with_memory(replace(question.view, memory=np.zeros(128)))
        assert question.decision_fn.function(view) == answer
        turns[view.turn] += 1
    assert turns[3] > 5
    # It can also advise in a game that it would not have played.
    for question, _ in questions(solved.ruleset, [load("random", solved.ruleset)] * 2, 100):
        assert solved.chances(question.decision.name, question.view, 1, np.random.default_rng(0)).by_answer


def test_a_solved_policy_refuses_a_view_without_its_past(solved):
    assert bluffsim.advise(donut.make_view("claim", card=4, **SMALL_DUEL)).player == "solved"
    with pytest.raises(bluffsim.InputError, match="history must lead"):
        bluffsim.advise(donut.make_view("claim", card=4, discards="1 2", **SMALL_DUEL))


def test_at_a_rule_files_choice_a_learned_player_is_shown_the_seats_view(tmp_path):
    """It has learned to answer two questions rightly: about its own card, and about one that it was shown."""
    (path := tmp_path / "quiz.py").write_text(QUIZ)
    rules, right = ruleset(f"number-bluff+{path}", players=2), []
    bot = Trainer(rules, initial_state(rules), [], 1, TrainingBudget(rounds=30)).train(None, Progress()).player.bot
    for deal in range(10):
        narration = narrate(Match(rules, [None, bot]), 1, deal, 0)
        coach = Coach(narration, Adviser(rules, bot), print, print)
        for question in islice((step for step in narration.steps() if isinstance(step, ChoiceQuestion)), 2):
            coach.note(question)
            view, question.place = question.usual_view(), 0
            card = view.card if question.name == "own" else view.seen.of(view.opponents[0])
            right += [option.chance.value for option in coach.hint()[1] if option.answer == card.donut]
    assert len(right) == 20 and np.mean(right) > 0.75
